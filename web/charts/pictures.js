// The small picture that makes a finding's case.
/** @import { Dot, Finding } from '../data/types' */
/** @import { Scale } from './chart.js' */
/** @import { Tick } from './ticks.js' */
import { html, svg } from '../dom.js';
import { count, duration, timeOfDay } from '../format.js';
import { labelOf } from '../parts/spans.js';
import { linkToFinding } from '../state.js';
import {
    AXIS_HEIGHT, AXIS_WIDTH, bottomAxis, chart, leftAxis, linear, marker, RIGHT_MARGIN, roomForLabels, rowLabel,
    TICK_SPACING, valueLabel, withTip,
} from './chart.js';
import { durationTicks, numberTicks, timeTicks } from './ticks.js';
import { drawWaterfall } from './waterfall.js';

const PLOT_HEIGHT = 150;
const TOP_MARGIN = 8;
const STRIP_HEIGHT = 34;
const BAR_HEIGHT = 14;
const BAR_ROW_HEIGHT = 22;
const ROOM_FOR_A_VALUE = 96;
const TICKS_UPWARDS = 4;
const GOLDEN_RATIO = 0.618;

/** @param {Finding} finding */
function highest({ picture }) {
    return Math.max(...picture.dots.map((dot) => dot.y), 1);
}

/**
 * Those that stand out come last, and so lie on top.
 * @param {Finding} finding
 * @param {(dot: Dot, index: number) => [number, number]} place
 */
function drawDots(finding, place) {
    const dots = [...finding.picture.dots].sort((a, b) => Number(a.standsOut) - Number(b.standsOut));

    return dots.map((dot, index) => withTip(marker(...place(dot, index), dot.standsOut),
        (dot.span ? `${labelOf(dot.span)}: ` : '') + duration(dot.y), dot.span && linkToFinding(finding, dot.span)));
}

/** @param {Finding} finding */
function drawStrips(finding) {
    const { labels, dots } = finding.picture;
    const bottom = labels.length * STRIP_HEIGHT;
    const sizes = labels.map((_, row) => dots.filter((dot) => dot.x === row).length);

    return chart('Durations in rows', bottom + AXIS_HEIGHT, (width) => {
        const left = roomForLabels(labels, width);
        const x = linear(0, highest(finding), left, width - RIGHT_MARGIN);
        const middle = (/** @type {number} */ row) => (row + 0.5) * STRIP_HEIGHT;
        const scatter = (/** @type {number} */ index) => (((index * GOLDEN_RATIO) % 1) - 0.5) * STRIP_HEIGHT * GOLDEN_RATIO;

        return [
            bottomAxis(durationTicks(0, highest(finding), (width - left) / TICK_SPACING + 1), x, bottom),
            labels.map((label, row) => rowLabel(label, left, middle(row), dots.some((dot) => dot.x === row && dot.standsOut))),
            drawDots(finding, (dot, index) => [x(dot.y), middle(dot.x) + (sizes[dot.x] > 1 ? scatter(index) : 0)]),
        ];
    });
}

/**
 * @param {Finding} finding
 * @param {Scale} x
 */
function drawBand({ start, end }, x) {
    if (Number.isNaN(start)) {
        return null;
    }
    return withTip(svg('rect', { class: 'band', x: x(start), y: 0, width: Math.max(x(end) - x(start), 2), height: PLOT_HEIGHT }),
        `From ${timeOfDay(start)} to ${timeOfDay(end)}`, null);
}

/**
 * @param {Finding} finding
 * @param {(from: number, to: number, most: number) => Tick[]} ticksAcross
 * @param {(from: number, to: number, most: number) => Tick[]} ticksUp
 * @param {(x: Scale, y: Scale) => SVGElement[]} drawData
 */
function drawPlot(finding, ticksAcross, ticksUp, drawData) {
    const isInTime = ticksAcross === timeTicks;
    const extent = isInTime && !Number.isNaN(finding.start) ? [finding.start, finding.end] : [];
    const [from = 0, to = 0] = d3.extent([...finding.picture.dots.map((dot) => dot.x), ...extent]);

    return chart(finding.picture.caption ?? '', PLOT_HEIGHT + AXIS_HEIGHT, (width) => {
        const x = linear(from, to, AXIS_WIDTH + TOP_MARGIN, width - RIGHT_MARGIN);
        const y = linear(0, highest(finding), PLOT_HEIGHT, TOP_MARGIN);

        return [
            isInTime && drawBand(finding, x),
            bottomAxis(ticksAcross(from, to, (width - AXIS_WIDTH) / TICK_SPACING), x, PLOT_HEIGHT),
            leftAxis(ticksUp(0, highest(finding), Math.min(TICKS_UPWARDS, highest(finding))), y, width - RIGHT_MARGIN),
            drawData(x, y),
        ];
    });
}

/** @param {Finding} finding */
function drawScatter(finding) {
    return html('div', {},
        drawPlot(finding, numberTicks, durationTicks, (x, y) => drawDots(finding, (dot) => [x(dot.x), y(dot.y)])),
        html('p', { class: 'axis-title' }, finding.picture.labels[0]));
}

/** @param {Finding} finding */
function drawOverTime(finding) {
    return drawPlot(finding, timeTicks, durationTicks, (x, y) => drawDots(finding, (dot) => [x(dot.x), y(dot.y)]));
}

/** @param {Finding} finding */
function drawActivity(finding) {
    const dots = finding.picture.dots;

    return drawPlot(finding, timeTicks, numberTicks, (x, y) => dots.filter((dot) => dot.y).map((dot) => {
        const width = Math.max(x(dots[1].x) - x(dots[0].x), 1);

        return withTip(svg('rect', { class: 'bar', x: x(dot.x), y: y(dot.y), width, height: y(0) - y(dot.y) }),
            `${count(dot.y)} at ${timeOfDay(dot.x)}`, null);
    }));
}

/**
 * Only what grew, in a finding that raises an alarm, has the alarm's colour.
 * @param {Finding} finding
 * @param {Dot} dot it stands out if it is of the time after
 */
function classOfChange({ severity, picture }, dot) {
    const hasGrown = picture.dots.some((other) => other.x === dot.x && other.y < dot.y);

    if (!dot.standsOut) {
        return 'bar before';
    }
    return hasGrown && severity !== 'note' ? 'bar outstanding' : 'bar';
}

/**
 * @param {Finding} finding
 * @param {boolean} isChange whether each label has a bar for before and one for after
 */
function drawBars(finding, isChange) {
    const { labels, dots } = finding.picture;
    const rowHeight = BAR_ROW_HEIGHT + (isChange ? BAR_HEIGHT + 2 : 0);

    return chart(finding.picture.caption ?? '', labels.length * rowHeight, (width) => {
        const left = roomForLabels(labels, width);
        const x = linear(0, highest(finding), left, width - ROOM_FOR_A_VALUE);

        return dots.flatMap((dot) => {
            const top = dot.x * rowHeight + 2 + (isChange && dot.standsOut ? BAR_HEIGHT + 1 : 0);
            const side = dot.standsOut ? ' after' : ' before';
            const plainClass = dot.standsOut ? 'bar outstanding' : 'bar';
            const bar = svg('rect', {
                class: isChange ? classOfChange(finding, dot) : plainClass, x: left, y: top, width: x(dot.y) - left, height: BAR_HEIGHT,
            });

            return [
                !(isChange && dot.standsOut) && rowLabel(labels[dot.x], left, (dot.x + 0.5) * rowHeight - 2, dot.standsOut),
                withTip(bar, labels[dot.x], dot.span && linkToFinding(finding, dot.span)),
                valueLabel(duration(dot.y) + (isChange ? side : ''), x(dot.y), top + BAR_HEIGHT / 2),
            ];
        });
    });
}

/** @type {Record<string, (finding: Finding) => HTMLElement | null>} */
const PAINTERS = {
    'strips': drawStrips,
    'scatter': drawScatter,
    'over time': drawOverTime,
    'activity': drawActivity,
    'bars': (finding) => drawBars(finding, false),
    'changes': (finding) => drawBars(finding, true),
    'waterfall': drawWaterfall,
};

/** @param {Finding} finding */
function captionOf({ picture, focus, start }) {
    const hasBand = !Number.isNaN(start) && (picture.kind === 'activity' || picture.kind === 'over time');

    if (picture.kind === 'waterfall') {
        return `${focus ? labelOf(focus) : 'The span'}, and what ran around it`;
    }
    return `${picture.caption}${hasBand ? '. Shaded: when it happened' : ''}`;
}

/** @param {Finding} finding */
export function drawPicture(finding) {
    const drawing = PAINTERS[finding.picture.kind ?? '']?.(finding);

    return drawing && html('figure', {}, html('figcaption', {}, captionOf(finding)), drawing);
}
