// Draws the lanes that are in view, shaded by the share of the critical paths that run through each stretch.
/** @import { Viewport } from '../canvas/easel.js' */
/** @import { Period } from '../canvas/surface.js' */
/** @import { Lane, Stretch } from '../data/types' */
/** @import { Row, Workers } from './model.js' */
import { Easel, prepare } from '../canvas/easel.js';
import { AXIS_HEIGHT, BAR_TOP, GAP, ROW_HEIGHT, TICK_SPACING } from '../canvas/measures.js';
import { fit, widthOf } from '../charts/text.js';
import { timeTicks } from '../charts/ticks.js';
import { finePercent } from '../format.js';
import { FIRST_STRONG, heatOf } from './heat.js';
import { indexAt, stretchOf, weightOf } from './model.js';

const BAR_HEIGHT = ROW_HEIGHT - 2 * BAR_TOP;
const HATCH_SPACING = 6;
const LEAST_WIDTH_FOR_A_GAP = 4;
const LEAST_WIDTH_FOR_TEXT = 40;
const ARRIVAL_SIZE = 3;
const FAINTEST_MESSAGE = 0.25;

/** More would hide the lanes. */
export const MOST_MESSAGES_DRAWN = 100;

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {string} colour
 */
function createHatching(pen, colour) {
    const tile = Object.assign(document.createElement('canvas'), { width: HATCH_SPACING, height: HATCH_SPACING });
    const own = /** @type {CanvasRenderingContext2D} */ (tile.getContext('2d'));

    own.strokeStyle = colour;
    own.moveTo(0, HATCH_SPACING);
    own.lineTo(HATCH_SPACING, 0);
    own.stroke();
    return /** @type {CanvasPattern} */ (pen.createPattern(tile, 'repeat'));
}

/**
 * What several stretches look like in one pixel: their mean score, and the kind that fills most of it.
 * @param {Stretch[]} stretches
 * @returns {Stretch}
 */
function blend(stretches) {
    const lengths = { work: 0, waiting: 0, unknown: 0 };
    const [start, end] = [stretches[0].start, stretches[stretches.length - 1].end];
    let { kind } = stretches[0];
    let weight = 0;

    for (const stretch of stretches) {
        lengths[stretch.kind] += stretch.end - stretch.start;
        kind = lengths[stretch.kind] > lengths[kind] ? stretch.kind : kind;
        weight += weightOf(stretch);
    }
    return { start, end, kind, type: '', operator: null, score: weight / (end - start || 1), count: stretches.length };
}

/**
 * The stretches in the period. Slivers that look alike become one without a name, which is far quicker to draw.
 * @param {Lane} lane
 * @param {Period} period
 * @param {number} pixel the time in one
 */
function listAsSeen(lane, [from, to], pixel) {
    const { stretches } = lane;
    /** @type {Stretch[]} */
    const seen = [];

    for (let first = indexAt(lane, from), next; stretches[first]?.start < to; first = next) {
        const isSliver = stretches[first].end - stretches[first].start < pixel * LEAST_WIDTH_FOR_A_GAP;
        const last = seen.at(-1);

        next = first + 1;
        while (stretches[next]?.end <= stretches[first].start + pixel) {
            next++;
        }

        const stretch = isSliver ? blend(stretches.slice(first, next)) : stretches[first];
        if (isSliver && last && !last.type && last.kind === stretch.kind && heatOf(last.score) === heatOf(stretch.score)) {
            last.end = stretch.end;
        } else {
            seen.push(stretch);
        }
    }
    return seen;
}

export class LanePainter extends Easel {
    /**
     * @param {HTMLCanvasElement} canvas
     * @param {Workers} workers
     */
    constructor(canvas, workers) {
        super(canvas);
        this.workers = workers;
        this.hatching = createHatching(this.pen, this.colours.faint);
    }

    /** @param {number} row */
    topOf(row) {
        return AXIS_HEIGHT + row * ROW_HEIGHT - this.view.scroll;
    }

    /**
     * @param {Stretch} stretch
     * @param {number} top
     */
    paintStretch({ start, end, kind, type, operator, score, count }, top) {
        const [from, to] = [Math.max(this.x(start), this.view.left), Math.min(this.x(end), this.view.width)];
        const heat = heatOf(score);

        // Merged waiting may hide critical work, which must still show.
        if (kind === 'waiting' && !heat) {
            this.fill('faint', from, to, top + ROW_HEIGHT / 2, 1);
            return;
        }

        const gap = type ? 1 : 0;
        this.fill(`heat-${heat}`, Math.round(from), Math.round(to) - gap, top + BAR_TOP, BAR_HEIGHT);
        if (kind === 'unknown') {
            this.pen.fillStyle = this.hatching;
            this.pen.fillRect(from, top + BAR_TOP, to - from, BAR_HEIGHT);
        } else if (type && to - from >= LEAST_WIDTH_FOR_TEXT) {
            const label = count > 1 ? `${count} merged` : [operator, type].filter(Boolean).join(' · ');
            const room = to - from - GAP;

            this.write(heat < FIRST_STRONG ? 'ink' : 'surface',
                widthOf(label) <= room || count > 1 ? fit(label, room) : fit(operator ?? type, room), from + GAP / 2, top);
        }
    }

    /**
     * @param {Lane} lane
     * @param {number} top
     */
    paintLane(lane, top) {
        for (const stretch of listAsSeen(lane, this.view.period, this.timeInAPixel)) {
            this.paintStretch(stretch, top);
        }
    }

    paintMessages() {
        const { rows, data } = this.workers;
        const { pen, view: { period: [from, to], height } } = this;
        const middles = new Map(rows.map(({ lane }, row) => [lane, this.topOf(row) + ROW_HEIGHT / 2]));
        const middleOf = (/** @type {Lane} */ lane) => middles.get(lane) ?? 0;
        const isInView = (/** @type {Lane} */ lane) => middleOf(lane) > AXIS_HEIGHT && middleOf(lane) < height;
        const shown = data.messages.filter((own) => own.end >= from && own.start <= to && (isInView(own.from) || isInView(own.to)));

        pen.strokeStyle = this.colours.accent;
        pen.fillStyle = this.colours.accent;
        for (const message of shown.length <= MOST_MESSAGES_DRAWN ? shown : []) {
            const [x, y] = [this.x(message.end), middleOf(message.to)];

            pen.globalAlpha = FAINTEST_MESSAGE + (1 - FAINTEST_MESSAGE) * message.score;
            pen.beginPath();
            pen.moveTo(this.x(message.start), middleOf(message.from));
            pen.lineTo(x, y);
            pen.stroke();
            pen.fillRect(x - ARRIVAL_SIZE / 2, y - ARRIVAL_SIZE / 2, ARRIVAL_SIZE, ARRIVAL_SIZE);
        }
        pen.globalAlpha = 1;
    }

    paintSelection() {
        const { selected, selectedRow } = this.workers;

        if (selected) {
            const { start, end } = stretchOf(selected);
            const [from, to] = [Math.max(this.x(start), 0), Math.min(this.x(end), this.view.width + GAP)];

            this.pen.strokeStyle = this.colours.accent;
            this.pen.lineWidth = 2;
            this.pen.strokeRect(from - 1, this.topOf(selectedRow) + BAR_TOP - 1, Math.max(to - from, 0) + 2, BAR_HEIGHT + 2);
            this.pen.lineWidth = 1;
        }
    }

    /**
     * @param {Row} row
     * @param {number} top
     * @param {boolean} isTopmost the worker is named again, as its first lane may have scrolled away
     */
    paintLabel({ lane, number, workerShare, isFirst }, top, isTopmost) {
        const { left, width } = this.view;
        const share = this.workers.dataflow.hasPath ? finePercent(workerShare) : '';

        this.fill(lane === this.workers.selected?.lane ? 'selection' : 'surface', 0, left, top, ROW_HEIGHT);
        if (isFirst) {
            this.fill('rule', 0, width, top, 1);
        }
        if (isFirst || isTopmost) {
            this.write('ink', fit(lane.worker, left - widthOf(share) - 3 * GAP), GAP, top);
            this.write('faint', share, left - GAP, top, 'right');
        } else {
            this.write('faint', `lane ${number}`, 3 * GAP, top);
        }
    }

    /** @param {Viewport} view */
    paint(view) {
        const { width, height, left, scroll, period } = view;
        const first = Math.floor(scroll / ROW_HEIGHT);
        const rows = this.workers.rows.slice(first, first + Math.ceil(height / ROW_HEIGHT) + 1);
        const ticks = timeTicks(...period, (width - left) / TICK_SPACING + 0.5);
        const chosen = this.workers.window;

        this.view = view;
        this.pen = prepare(this.canvas, width, height);
        ticks.forEach(({ value }) => this.fill('rule', this.x(value), this.x(value), 0, height));
        if (chosen) {
            this.fill('selection', this.x(chosen.start), this.x(chosen.end), 0, height);
        }
        rows.forEach(({ lane }, index) => this.paintLane(lane, this.topOf(first + index)));
        this.paintMessages();
        this.paintSelection();

        this.fill('surface', 0, left, 0, height);
        rows.forEach((row, index) => this.paintLabel(row, this.topOf(first + index), index === Math.round(scroll / ROW_HEIGHT) - first));
        this.paintAxis(ticks, 'Worker');
        this.write('faint', 'Critical', left - GAP, 2, 'right');
        this.fill('rule', left - 1, left, 0, height);
    }
}
