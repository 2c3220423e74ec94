// Reads the bottlenecks and predictions of each run. Their times come as nanoseconds.
/** @import { Dataflow, Lane, Lanes, Participant, Run, Stretch } from './types' */
import { readPart } from './parts.js';

const NANOSECONDS = 1000;
const PARTS_OF_A_SHARE = 10000;
const CELLS_OF_A_STRETCH = 5;

/** @type {Map<number, Stretch['kind']>} */
const KINDS = new Map([[-1, 'waiting'], [-2, 'unknown']]);

/** @type {Map<Run, Lanes | null>} */
const lanesRead = new Map();

/**
 * @param {any} row
 * @returns {Participant}
 */
function participantOf(row) {
    const windows = d3.range(0, row.windows.length, 2)
        .map((at) => ({ critical: row.windows[at] / PARTS_OF_A_SHARE, time: row.windows[at + 1] / PARTS_OF_A_SHARE }));

    return { ...row, windows };
}

/**
 * @param {any} item
 * @returns {Dataflow}
 */
function dataflowOf(item) {
    const start = item.start / NANOSECONDS;
    /** @type {[number, number][]} */
    const marks = item.windows;
    const ends = marks.map(([end]) => start + end / NANOSECONDS);
    const cells = item.matrix.cells.map((/** @type {number[]} */ [from, to, critical, time]) => ({ from, to, critical, time }));

    return {
        ...item,
        start,
        end: ends.at(-1),
        width: item.width / NANOSECONDS,
        windows: marks.map(([, hasPath], index) => ({ start: ends[index - 1] ?? start, end: ends[index], hasPath: Boolean(hasPath) })),
        summaries: Object.fromEntries(Object.entries(item.summaries).map(([aspect, rows]) => [aspect, rows.map(participantOf)])),
        matrix: { ...item.matrix, cells },
    };
}

/** @param {Run[]} runs */
export function readDataflows(runs) {
    for (const item of readPart('bottlenecks')) {
        runs[item.run].dataflow = dataflowOf(item);
    }
    for (const item of readPart('predictions')) {
        runs[item.run].prediction = item;
    }
}

/**
 * @param {any} lane
 * @param {string[]} names
 * @param {number} origin
 * @returns {Lane}
 */
function laneOf(lane, names, origin) {
    let offset = lane.start;
    const stretches = d3.range(0, lane.stretches.length, CELLS_OF_A_STRETCH).map((at) => {
        const [length, type, operator, score, count] = lane.stretches.slice(at, at + CELLS_OF_A_STRETCH);
        const kind = KINDS.get(type) ?? 'work';
        const start = origin + offset / NANOSECONDS;

        offset += length;
        return {
            start,
            end: origin + offset / NANOSECONDS,
            kind,
            type: names[type] ?? kind,
            operator: names[operator] ?? null,
            score: score / PARTS_OF_A_SHARE,
            count,
        };
    });

    return { ...lane, workerId: lane.worker, worker: names[lane.worker], stretches };
}

/**
 * @param {any} item
 * @param {number} origin
 * @returns {Lanes}
 */
function lanesOf(item, origin) {
    const lanes = item.lanes.map((/** @type {any} */ lane) => laneOf(lane, item.names, origin));
    const messages = item.messages.map((/** @type {number[]} */ [from, to, start, length, score]) => ({
        from: lanes[from],
        to: lanes[to],
        start: origin + start / NANOSECONDS,
        end: origin + (start + length) / NANOSECONDS,
        score: score / PARTS_OF_A_SHARE,
    }));

    return { ...item, lanes, messages };
}

/**
 * They are large, and so are read only when they are looked at. Null if the file had no room.
 * @param {Run} run
 */
export function readLanes(run) {
    if (!lanesRead.has(run)) {
        const item = readPart('lanes').find((own) => own.run === run.index);

        lanesRead.set(run, item && run.dataflow ? lanesOf(item, run.dataflow.start) : null);
    }
    return lanesRead.get(run) ?? null;
}
