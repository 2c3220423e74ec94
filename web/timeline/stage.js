// The timeline of spans on its surface: what is in view, and what lies under a point.
/** @import { Period } from '../canvas/surface.js' */
/** @import { Line, Span } from '../data/types' */
/** @import { Change, Timeline } from './model.js' */
/** @import { Row } from './rows.js' */
import { AXIS_HEIGHT, ROW_HEIGHT } from '../canvas/measures.js';
import { Surface } from '../canvas/surface.js';
import { getNumber } from '../state.js';
import { currentQuery } from './filter.js';
import { padded } from './model.js';
import { Painter } from './painter.js';

/** In pixels, by which a click may miss. */
const REACH = 4;

/** @typedef {{ row: Row | undefined, span: Span | null, line: Line | null, isOnLabel: boolean }} Hit */

export class Stage extends Surface {
    /** @param {Timeline} timeline */
    constructor(timeline) {
        super(timeline, 'Timeline. The arrow keys select and fold spans, and the panel beside it describes them.',
            (canvas) => new Painter(canvas, timeline));
        this.timeline = timeline;
        this.isPlaced = false;

        timeline.listeners.push((change) => this.onChange(change));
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

    scrollToSelection() {
        this.scrollToRow(this.timeline.rowNearSelection());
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

    /**
     * @param {number} x
     * @param {number} y
     * @returns {Hit}
     */
    hit(x, y) {
        const row = this.timeline.rows[this.rowAt(y)];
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
