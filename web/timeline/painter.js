// Draws the rows that are in view on a canvas. Nothing here costs more for rows out of view.
/** @import { Viewport } from '../canvas/easel.js' */
/** @import { Span } from '../data/types' */
/** @import { Timeline } from './model.js' */
/** @import { Row } from './rows.js' */
import { Easel, HUES, prepare } from '../canvas/easel.js';
import { AXIS_HEIGHT, BAR_HEIGHT, BAR_TOP, GAP, PATH_HEIGHT, ROW_HEIGHT, TICK_SPACING } from '../canvas/measures.js';
import { BOLD_FONT, fit, FONT, widthOf } from '../charts/text.js';
import { durationTicks, timeTicks } from '../charts/ticks.js';
import { date } from '../format.js';
import { hasFailed, labelOf, lengthOf, rootOf, verdictOn } from '../parts/spans.js';
import { paintLane } from './lanes.js';
import { paintMarks } from './marks.js';
import { describeOmission } from './rows.js';

const INDENT = 12;
const NARROW_INDENT = 4;
const NARROW_LABELS = 220;
const FAILED_RIM = 1.5;
const FOLD_WIDTH = 14;
const TRACE_LENGTHS_FOR_OWN_AXIS = 4;

/**
 * Deep rows and narrow screens keep some room for their names.
 * @param {Row} row
 * @param {number} left
 */
export function indentOf(row, left) {
    const step = left < NARROW_LABELS ? NARROW_INDENT : INDENT;

    return GAP + Math.min(row.depth * step, left * 0.45);
}

export class Painter extends Easel {
    /**
     * @param {HTMLCanvasElement} canvas
     * @param {Timeline} timeline
     */
    constructor(canvas, timeline) {
        super(canvas);
        this.timeline = timeline;
        /** @type {Map<string, string>} */
        this.hues = new Map();

        for (const span of timeline.run.spans) {
            const key = span.process?.service ?? span.type;

            if (span.kind !== 'other' && !this.hues.has(key)) {
                this.hues.set(key, `hue-${this.hues.size % HUES}`);
            }
        }
    }

    /** @param {Span} span */
    hueOf(span) {
        return span.kind === 'other' ? 'idle' : this.hues.get(span.process?.service ?? span.type) ?? 'idle';
    }

    /**
     * A heavy line runs under the stretches in which the span itself is waited for.
     * @param {Span} span
     * @param {number} top
     * @param {boolean} withChildren whether their stretches count as its own, as they are not drawn
     */
    paintCriticalPath(span, top, withChildren) {
        const y = top + BAR_TOP + BAR_HEIGHT;
        let from = span.start;

        for (const child of withChildren ? [] : span.children) {
            if (child.critical >= 0 && child.start > from) {
                this.fill('ink', this.x(from), this.x(Math.min(child.start, span.end)), y, PATH_HEIGHT);
            }
            from = child.critical >= 0 ? Math.max(from, child.end) : from;
        }
        if (from < span.end) {
            this.fill('ink', this.x(from), this.x(span.end), y, PATH_HEIGHT);
        }
    }

    /**
     * @param {Span} span
     * @param {number} top
     * @param {boolean} isOpen
     */
    paintBar(span, top, isOpen) {
        const [from, to] = [this.x(span.start), this.x(span.end)];

        this.fill(hasFailed(span) ? 'bad' : this.hueOf(span), from, to - 0.5, top + BAR_TOP, BAR_HEIGHT);

        // Only the rim stays red, since marks and text cannot be read on that.
        if (hasFailed(span) && to - from > 4 * FAILED_RIM) {
            this.fill('failed', from + FAILED_RIM, to - 0.5 - FAILED_RIM, top + BAR_TOP + FAILED_RIM, BAR_HEIGHT - 2 * FAILED_RIM);
        }
        if (span.critical >= 0) {
            this.paintCriticalPath(span, top, !isOpen);
        }
        if (span === this.timeline.selected) {
            const left = Math.max(from, -GAP);

            this.pen.strokeStyle = this.colours.accent;
            this.pen.lineWidth = 2;
            this.pen.strokeRect(left - 1, top + BAR_TOP - 1, Math.min(to, this.view.width + GAP) - left + 2, BAR_HEIGHT + 2 + (span.critical < 0 ? 0 : PATH_HEIGHT));
        }
    }

    /**
     * Beside the bar where there is room, else in it. Out of view, it points the way.
     * @param {string} text
     * @param {{ start: number, end: number }} bar
     * @param {number} top
     */
    paintCaption(text, { start, end }, top) {
        const { left, width } = this.view;
        const [from, to] = [this.x(start), this.x(end)];
        const room = widthOf(text) + 2 * GAP;

        if (to < left) {
            this.write('faint', `◂ ${text}`, left + GAP, top);
        } else if (from > width) {
            this.write('faint', `${text} ▸`, width - GAP, top, 'right');
        } else if (to + room <= width) {
            this.write('faint', text, to + GAP, top);
        } else if (from - room >= left) {
            this.write('faint', text, from - GAP, top, 'right');
        } else {
            this.write('ink', text, Math.min(to, width) - GAP, top - 1, 'right');
        }
    }

    /**
     * @param {Row} row
     * @param {number} top
     */
    paintRow({ span, lane, omission, isOpen }, top) {
        if (span && !Number.isNaN(span.start)) {
            if (span.wait > 0) {
                this.fill('faint', this.x(span.start - span.wait), this.x(span.start), top + ROW_HEIGHT / 2, 1);
            }
            this.paintBar(span, top, Boolean(isOpen));
            paintMarks(this, span, top);
            this.paintCaption(verdictOn(span), span, top);
        }
        if (omission && !Number.isNaN(omission.start)) {
            this.fill('idle', this.x(omission.start), this.x(omission.end), top + BAR_TOP, BAR_HEIGHT);
            this.paintCaption(describeOmission(omission), omission, top);
        }
        if (lane.length) {
            paintLane(this, lane, top);
        }
    }

    /**
     * @param {Row} row
     * @param {number} top
     */
    paintLabel(row, top) {
        const { matches, selected } = this.timeline;
        const x = indentOf(row, this.view.left);
        const isContext = row.omission || row.span?.kind === 'other' || (matches && row.span && !matches.has(row.span));

        if (row.isOpen !== null) {
            this.write('faint', row.isOpen ? '▾' : '▸', x, top);
        }
        this.pen.font = row.span && row.span === selected ? BOLD_FONT : FONT;

        // A service that is also its container's is the first thing to go.
        const room = this.view.left - x - FOLD_WIDTH - GAP;
        const isRepeated = row.span?.process && (row.span.parent ?? row.span).process === row.span.process;
        const label = row.span && isRepeated && widthOf(row.label, this.pen.font) > room ? row.span.name : row.label;
        this.write(isContext ? 'faint' : 'ink', fit(label, room, this.pen.font), x + FOLD_WIDTH, top);
        this.pen.font = FONT;
    }

    /** Within one trace, times count from its start. */
    chooseTicks() {
        const { period: [from, to], width, left } = this.view;
        const root = this.timeline.run.isTraced && this.timeline.selected ? rootOf(this.timeline.selected) : null;
        const most = (width - left) / TICK_SPACING + 1;

        if (root && to - from <= lengthOf(root) * TRACE_LENGTHS_FOR_OWN_AXIS && root.start < to && root.end > from) {
            return durationTicks(from, to, most, root.start);
        }
        return timeTicks(from, to, most - 0.5);
    }

    /**
     * @param {Row[]} rows
     * @param {(index: number) => number} topOf
     * @param {number} right
     */
    paintStripes(rows, topOf, right) {
        rows.forEach((row, index) => {
            if (row.span && row.span === this.timeline.selected) {
                this.fill('selection', 0, right, topOf(index), ROW_HEIGHT);
            } else if (this.timeline.isByResource && !row.depth) {
                this.fill('stripe', 0, right, topOf(index), ROW_HEIGHT);
            }
        });
    }

    paintGuides() {
        const { finding, line } = this.timeline;

        if (finding && !Number.isNaN(finding.start)) {
            this.fill('band', this.x(finding.start), this.x(finding.end), 0, this.view.height);
        }
        if (line && !Number.isNaN(line.time)) {
            this.fill('accent', this.x(line.time), this.x(line.time) + 1.5, 0, this.view.height);
        }
    }

    /**
     * What the first row in view belongs to, since that has scrolled away.
     * @param {number} first
     */
    describeAbove(first) {
        const { rows, isByResource } = this.timeline;
        const parent = rows[first]?.span?.parent;
        let heading = first;

        while (isByResource && rows[heading]?.depth) {
            heading--;
        }
        if (heading < first) {
            return `↑ ${rows[heading].label}`;
        }
        return parent && !isByResource ? `↑ ${labelOf(parent)}` : `${date(this.view.period[0])} UTC`;
    }

    /** @param {Viewport} view */
    paint(view) {
        const { width, height, left, scroll } = view;
        const first = Math.floor(scroll / ROW_HEIGHT);
        const rows = this.timeline.rows.slice(first, first + Math.ceil(height / ROW_HEIGHT) + 1);
        const topOf = (/** @type {number} */ index) => AXIS_HEIGHT + (first + index) * ROW_HEIGHT - scroll;

        this.view = view;
        this.pen = prepare(this.canvas, width, height);

        const ticks = this.chooseTicks();
        this.paintStripes(rows, topOf, width);
        ticks.forEach(({ value }) => this.fill('rule', this.x(value), this.x(value), 0, height));
        this.paintGuides();
        rows.forEach((row, index) => this.paintRow(row, topOf(index)));

        this.fill('surface', 0, left, 0, height);
        this.paintStripes(rows, topOf, left);
        rows.forEach((row, index) => this.paintLabel(row, topOf(index)));

        this.paintAxis(ticks, this.describeAbove(first));
        this.fill('rule', left - 1, left, 0, height);
    }
}
