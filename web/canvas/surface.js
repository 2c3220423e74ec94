// A canvas of rows in a scrolling box, with an axis of time that zooms and pans.
/** @import { Viewport } from './easel.js' */
import { html } from '../dom.js';
import { remember } from '../state.js';
import { AXIS_HEIGHT, ROW_HEIGHT } from './measures.js';

export const SHORTEST_PERIOD = 10;

const WIDEST_LABELS = 300;
const SHARE_FOR_LABELS = 0.45;

/** @typedef {[number, number]} Period */
/** @typedef {{ whole: Period, period: Period | null, setPeriod(period: Period | null): void }} Zoomable */

/**
 * @param {Period} period
 * @param {Period} whole
 * @returns {Period} as long if it can be, with some of the whole in it
 */
export function bounded([from, to], [first, last]) {
    const length = Math.min(Math.max(to - from, SHORTEST_PERIOD), last - first);
    const start = Math.min(Math.max(from, first - length / 2), last - length / 2);

    return [start, start + length];
}

export class Surface {
    /**
     * @param {Zoomable} model
     * @param {string} description for those who cannot see it
     * @param {(canvas: HTMLCanvasElement) => { paint(view: Viewport): void }} createPainter
     */
    constructor(model, description, createPainter) {
        this.model = model;
        this.canvas = html('canvas');
        this.spacer = html('div');
        this.element = html('div', {
            'class': 'stage',
            'tabindex': 0,
            'role': 'application',
            'aria-label': description,
            'scroll': () => this.onScroll(),
        }, html('div', { class: 'pinned' }, this.canvas), this.spacer);
        this.painter = createPainter(this.canvas);
        this.isPaintDue = false;
        /** @type {(() => void)[]} */
        this.afterPaint = [];

        new ResizeObserver(() => this.onResize()).observe(this.element);
    }

    get left() {
        return Math.round(Math.min(this.element.clientWidth * SHARE_FOR_LABELS, WIDEST_LABELS));
    }

    get firstRow() {
        return Math.floor(this.element.scrollTop / ROW_HEIGHT);
    }

    get rowsInView() {
        return Math.floor((this.element.clientHeight - AXIS_HEIGHT) / ROW_HEIGHT);
    }

    /** @returns {Period} */
    get period() {
        return this.model.period ?? this.model.whole;
    }

    get timeInAPixel() {
        const [from, to] = this.period;

        return (to - from) / (this.element.clientWidth - this.left);
    }

    /** @param {number} x */
    timeAt(x) {
        return this.period[0] + (x - this.left) * this.timeInAPixel;
    }

    onScroll() {
        remember({ row: Math.round(this.element.scrollTop / ROW_HEIGHT) || null });
        this.requestPaint();
    }

    onResize() {
        this.paint();
    }

    /**
     * @param {number} y
     * @returns {number} -1 on the axis
     */
    rowAt(y) {
        return y < AXIS_HEIGHT ? -1 : Math.floor((y - AXIS_HEIGHT + this.element.scrollTop) / ROW_HEIGHT);
    }

    /**
     * A row just out of view comes in at the edge, and one far away in the middle.
     * @param {number} row or -1
     */
    scrollToRow(row) {
        const first = this.element.scrollTop / ROW_HEIGHT;
        const beyond = row < first ? row - first : Math.max(row - (first + this.rowsInView - 1), 0);

        if (row >= 0 && beyond) {
            this.element.scrollTop = (Math.abs(beyond) < 2 ? first + beyond : row - Math.floor(this.rowsInView * 0.6)) * ROW_HEIGHT;
        }
    }

    requestPaint() {
        if (!this.isPaintDue) {
            this.isPaintDue = true;
            requestAnimationFrame(() => this.paint());
        }
    }

    paint() {
        const { clientWidth: width, clientHeight: height, scrollTop: scroll } = this.element;

        this.isPaintDue = false;
        if (width) {
            this.painter.paint({ width, height, scroll, left: this.left, period: this.period });
            this.afterPaint.forEach((listener) => listener());
        }
    }

    /**
     * @param {number} factor above 1 to zoom out
     * @param {number} centre the time that stays where it is
     */
    zoom(factor, centre = d3.mean(this.period) ?? 0) {
        const [from, to] = this.period;

        this.model.setPeriod([centre + (from - centre) * factor, centre + (to - centre) * factor]);
    }

    /** @param {number} pixels */
    pan(pixels) {
        const [from, to] = this.period;
        const shift = pixels * this.timeInAPixel;

        this.model.setPeriod([from + shift, to + shift]);
    }
}
