// The canvas in its scrolling box: what is in view, and what lies under a point.
/** @import { Line, Span } from '../data/types' */
/** @import { Change, Period, Timeline } from './model.js' */
/** @import { Row } from './rows.js' */
import { html } from '../dom.js';
import { getNumber, remember } from '../state.js';
import { currentQuery } from './filter.js';
import { AXIS_HEIGHT, ROW_HEIGHT } from './measures.js';
import { padded } from './model.js';
import { Painter } from './painter.js';

const WIDEST_LABELS = 300;
const SHARE_FOR_LABELS = 0.45;

/** In pixels, by which a click may miss. */
const REACH = 4;

/** @typedef {{ row: Row | undefined, span: Span | null, line: Line | null, isOnLabel: boolean }} Hit */

export class Stage {
    /** @param {Timeline} timeline */
    constructor(timeline) {
        this.timeline = timeline;
        this.canvas = html('canvas');
        this.spacer = html('div');
        this.element = html('div', {
            'class': 'stage',
            'tabindex': 0,
            'role': 'application',
            'aria-label': 'Timeline. The arrow keys select and fold spans, and the panel beside it describes them.',
            'scroll': () => this.onScroll(),
        }, html('div', { class: 'pinned' }, this.canvas), this.spacer);
        this.painter = new Painter(this.canvas, timeline);
        this.isPaintDue = false;
        this.isPlaced = false;
        /** @type {(() => void)[]} */
        this.afterPaint = [];

        timeline.listeners.push((change) => this.onChange(change));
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

    /**
     * Until the user zooms, it is that of the traces in view, since each is a sliver of the run.
     * @returns {Period}
     */
    get period() {
        const { period, run, rows, isByResource, whole } = this.timeline;

        if (period || isByResource || (!run.isTraced && rows[0]?.span?.kind !== 'work')) {
            return period ?? whole;
        }

        const spans = rows.slice(this.firstRow, this.firstRow + this.rowsInView + 1).flatMap((row) => row.span ?? []);
        const [from, to] = [d3.min(spans, (span) => span.start), d3.max(spans, (span) => span.end)];
        return from === undefined || to === undefined ? whole : padded(from, to);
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
        if (!this.element.clientHeight) {
            return;
        }
        this.fitSpacer();
        if (!this.isPlaced && getNumber('row') > 0) {
            this.element.scrollTop = getNumber('row') * ROW_HEIGHT;
        } else if (!this.isPlaced) {
            this.scrollToSelection();
        }
        this.isPlaced = true;
        this.paint();
    }

    /** @param {Change} change */
    onChange(change) {
        if (change === 'rows') {
            this.fitSpacer();
        } else if (change === 'selection') {
            this.scrollToSelection();
        } else if (change === 'arrangement') {
            this.findPlace();
        }
        this.requestPaint();
    }

    fitSpacer() {
        this.spacer.style.height = `${AXIS_HEIGHT + (this.timeline.rows.length + 1) * ROW_HEIGHT}px`;
    }

    /** The answers to a search are read from the first. */
    findPlace() {
        if (currentQuery()) {
            this.element.scrollTop = 0;
        }
        if (!currentQuery() || this.timeline.rowOf(this.timeline.selected) >= 0) {
            this.scrollToSelection();
        }
    }

    /** A row just out of view comes in at the edge, and one far away in the middle. */
    scrollToSelection() {
        const row = this.timeline.rowNearSelection();
        const first = this.element.scrollTop / ROW_HEIGHT;
        const beyond = row < first ? row - first : Math.max(row - (first + this.rowsInView - 1), 0);

        if (row >= 0 && beyond) {
            this.element.scrollTop = (Math.abs(beyond) < 2 ? first + beyond : row - Math.floor(this.rowsInView * 0.6)) * ROW_HEIGHT;
        }
    }

    /** To the first piece of work in the stretch of time, so that it is not looked at in empty rows. */
    scrollToPeriod() {
        const [from, to] = this.period;
        const row = this.timeline.rows.findIndex(({ span, isOpen }) =>
            span && !(isOpen && !span.process) && span.end >= from && span.start <= to);

        if (row >= 0 && !this.timeline.isByResource) {
            this.element.scrollTop = (row - 1) * ROW_HEIGHT;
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

        this.timeline.setPeriod([centre + (from - centre) * factor, centre + (to - centre) * factor]);
    }

    /** @param {number} pixels */
    pan(pixels) {
        const [from, to] = this.period;
        const shift = pixels * this.timeInAPixel;

        this.timeline.setPeriod([from + shift, to + shift]);
    }

    /**
     * @param {number} x
     * @param {number} y
     * @returns {Hit}
     */
    hit(x, y) {
        const row = y < AXIS_HEIGHT ? undefined : this.timeline.rows[Math.floor((y - AXIS_HEIGHT + this.element.scrollTop) / ROW_HEIGHT)];
        const isOnLabel = x < this.left;
        const time = this.timeAt(x);
        const reach = REACH * this.timeInAPixel;
        /** @type {<Item>(items: Item[], distance: (item: Item) => number) => Item | null} */
        const nearest = (items, distance) =>
            (isOnLabel ? null : items.filter((item) => distance(item) <= reach).sort((a, b) => distance(a) - distance(b))[0] ?? null);
        const span = row?.span ?? nearest(row?.lane ?? [], ({ start, end }) => Math.max(start - time, time - end, 0));
        const lines = this.timeline.report.lines;
        const line = nearest(span?.marks ?? [], (index) => Math.abs(lines.timeOf(index) - time));

        return { row, span, isOnLabel, line: line === null ? null : lines.at(line) };
    }
}
