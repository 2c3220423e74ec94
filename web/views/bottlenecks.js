// What the critical paths of one run go through. Its parts are in bottlenecks/.
/** @import { Dataflow, Report, Run, View } from '../data/types' */
import { swatch } from '../bottlenecks/heat.js';
import { showMatrix } from '../bottlenecks/matrix.js';
import { Workers } from '../bottlenecks/model.js';
import { nameOfWindow, showSummaries } from '../bottlenecks/summaries.js';
import { showWorkers } from '../bottlenecks/workers.js';
import { readLanes } from '../data/dataflow.js';
import { html, panel } from '../dom.js';
import { amount, count, duration, percent, SECOND } from '../format.js';
import { explainNoDataflow } from '../parts/dataflow.js';
import { explainEmptyRun, picker, runPicker } from '../parts/pickers.js';
import { currentRun, getNumber, remember } from '../state.js';

const MOST_PATH_BITS_SPELT = 30;
const MOST_UNKNOWN = 0.5;

/** @param {Dataflow} dataflow */
function describePaths({ start, end, hasPath, pathsLog2 }) {
    const paths = pathsLog2 < MOST_PATH_BITS_SPELT
        ? amount(Math.round(2 ** pathsLog2), 'critical path')
        : `About 10^${Math.round(pathsLog2 * Math.log10(2))} critical paths`;

    return hasPath ? `${paths} through ${duration(end - start)}` : `No path leads through all ${duration(end - start)}`;
}

/**
 * Where the figures would mislead.
 * @param {Run} run
 * @param {Dataflow} dataflow
 */
function listCaveats({ tick, isStated }, { summaries }) {
    const unknown = summaries.activity.find(({ name }) => name === 'unknown')?.critical ?? 0;

    return [
        !isStated && tick >= SECOND && 'These logs count whole seconds, so the order of the work within a second is a guess.',
        unknown > MOST_UNKNOWN && `${percent(unknown)} of the whole run's paths lie in time that the input does not explain. The windows may say more.`,
    ].map((caveat) => caveat && html('p', { class: 'caveat' }, `▲ ${caveat}`));
}

/**
 * @param {Run} run
 * @param {Dataflow} dataflow
 * @param {(HTMLElement | false)[]} pickers
 */
function introduce(run, dataflow, pickers) {
    const { windows, width, hasPath } = dataflow;
    const pathless = windows.filter((own) => !own.hasPath).length;
    const hints = [
        '“Critical” is the share of the paths\' length, and “of time” the share of all time but waiting.',
        `Each of the ${amount(windows.length, 'window')} of ${duration(width)} is analysed alone; click one for its figures.`,
        (pathless > 0 || !hasPath) && 'There is no path where at some moment all workers wait, or are silent.',
    ];

    return panel(describePaths(dataflow), hints.filter(Boolean).join(' '), listCaveats(run, dataflow), html('div', { class: 'toolbar' }, pickers,
        html('p', { class: 'legend' },
            swatch('critical', 'critical'),
            swatch('of-time', 'of time'),
            pathless > 0 && swatch('pathless', `no path (${count(pathless)} of ${amount(windows.length, 'window')})`))));
}

/** @param {Report} report */
function render(report) {
    const run = currentRun(report, (own) => own.dataflow);
    const dataflow = run.dataflow;

    if (!dataflow) {
        return explainEmptyRun(report, run, 'bottlenecks', explainNoDataflow(report, run));
    }

    const lanes = readLanes(run);
    const workers = lanes && new Workers(dataflow, lanes);
    const summaries = html('div', { class: 'columns summaries' });
    /** @type {[string, string][]} */
    const choices = dataflow.windows.map((_, index) => [nameOfWindow(dataflow, index), String(index)]);
    const windows = picker('Figures of', [['the whole run', ''], ...choices], '', (value) => choose(Number.parseInt(value)));

    /** @param {number} index */
    function choose(index) {
        const chosen = dataflow?.windows[index] ? index : NaN;

        remember({ window: chosen });
        /** @type {HTMLSelectElement} */ (windows.control).selectedIndex = (chosen + 1) || 0;
        summaries.replaceChildren(...showSummaries(/** @type {Dataflow} */ (dataflow), { chosen, choose }));
        workers?.announce('view');
    }

    choose(getNumber('window'));
    return html('div', { class: 'stack' },
        introduce(run, dataflow, [runPicker(report, run, 'bottlenecks'), windows]),
        summaries,
        workers ? showWorkers(run, workers) : panel('Worker timeline', 'This file had no room for it; --max-html keeps more.'),
        showMatrix(dataflow));
}

/** @type {View} */
export const bottlenecksView = {
    name: 'bottlenecks',
    title: 'Bottlenecks',
    applies: (report) => report.runs.some((run) => run.dataflow),
    render,
};
