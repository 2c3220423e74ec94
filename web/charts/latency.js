// One kind of request over time, and by node.
/** @import { Latencies, Run, Spread } from '../data/types' */
/** @import { Scale } from './chart.js' */
import { svg } from '../dom.js';
import { amount, count, duration, timeOfDay } from '../format.js';
import { linkTo, linkToSpan } from '../state.js';
import {
    AXIS_HEIGHT, AXIS_WIDTH, bottomAxis, chart, leftAxis, linear, RIGHT_MARGIN, roomForLabels, rowLabel, TICK_SPACING, withTip,
} from './chart.js';
import { durationTicks, numberTicks, timeTicks } from './ticks.js';

const LATENCY_HEIGHT = 170;
const COUNT_HEIGHT = 70;
const TOP_MARGIN = 8;
const ROW_HEIGHT = 24;
const BOX_HEIGHT = 12;

/**
 * @param {Run} run
 * @param {Spread} spread
 */
function linkToSlowest(run, spread) {
    const span = run.byId[spread.slowest];

    return span ? linkToSpan(span) : null;
}

/** @param {Spread} spread */
function describe(spread) {
    return `${count(spread.count)}: median ${duration(spread.median)}, p99 ${duration(spread.p99)}, slowest ${duration(spread.greatest)}`;
}

/**
 * @param {Run} run
 * @param {Latencies} latencies
 * @param {number} width
 * @param {(spread: Spread, left: number, width: number, from: number, to: number) => SVGElement} drawBucket
 */
function drawBuckets(run, { buckets }, width, drawBucket) {
    const x = linear(0, buckets.length, AXIS_WIDTH, width - RIGHT_MARGIN);
    const time = linear(0, buckets.length, run.start, run.end);

    return buckets.map((spread, index) => spread && drawBucket(spread, x(index), x(1) - x(0), time(index), time(index + 1)));
}

/**
 * @param {Run} run
 * @param {number} width
 * @param {number} bottom
 */
function timeAxis(run, width, bottom) {
    return bottomAxis(timeTicks(run.start, run.end, (width - AXIS_WIDTH) / TICK_SPACING),
        linear(run.start, run.end, AXIS_WIDTH, width - RIGHT_MARGIN), bottom);
}

/**
 * Each stretch of time keeps its slowest, so no peak is lost however many requests there are.
 * @param {Run} run
 * @param {Latencies} latencies
 */
export function drawLatencyOverTime(run, latencies) {
    const y = linear(0, latencies.spread.greatest, LATENCY_HEIGHT, TOP_MARGIN);

    return chart('Latency over time', LATENCY_HEIGHT + AXIS_HEIGHT, (width) => [
        timeAxis(run, width, LATENCY_HEIGHT),
        leftAxis(durationTicks(0, latencies.spread.greatest, 5), y, width - RIGHT_MARGIN),
        drawBuckets(run, latencies, width, (spread, left, room, from) => {
            const middle = left + room / 2;

            return withTip(svg('g', { class: 'range' },
                svg('rect', { class: 'target', x: left, width: room, y: 0, height: LATENCY_HEIGHT }),
                svg('line', { x1: middle, x2: middle, y1: y(spread.median), y2: y(spread.greatest) }),
                svg('line', { class: 'cap', x1: left + room / 5, x2: left + room * 0.8, y1: y(spread.greatest), y2: y(spread.greatest) }),
                svg('circle', { cx: middle, cy: y(spread.median), r: Math.min(room / 2, 2.6) }),
            ), `At ${timeOfDay(from)}, ${describe(spread)}`, linkToSlowest(run, spread));
        }),
    ]);
}

/**
 * @param {Run} run
 * @param {Latencies} latencies
 */
export function drawCountOverTime(run, latencies) {
    const most = Math.max(...latencies.buckets.map((spread) => spread?.count ?? 0));
    const y = linear(0, most, COUNT_HEIGHT, TOP_MARGIN);

    return chart('Count over time', COUNT_HEIGHT + AXIS_HEIGHT, (width) => [
        timeAxis(run, width, COUNT_HEIGHT),
        leftAxis(numberTicks(0, most, Math.min(most, 2)), y, width - RIGHT_MARGIN),
        drawBuckets(run, latencies, width, (spread, left, room, from, to) => withTip(
            svg('rect', { class: 'bar', x: left, width: room * 0.85, y: y(spread.count), height: y(0) - y(spread.count) }),
            `${amount(spread.count, 'start')} at ${timeOfDay(from)}`,
            linkTo('timeline', { run: run.index, from: Math.floor(from), to: Math.ceil(to), span: spread.slowest }))),
    ]);
}

/**
 * @param {Spread} spread
 * @param {Scale} x
 * @param {number} middle
 */
function drawBox(spread, x, middle) {
    const top = middle - BOX_HEIGHT / 2;
    const upright = (/** @type {number} */ value, /** @type {string} */ name) =>
        svg('line', { class: name, x1: x(value), x2: x(value), y1: top, y2: top + BOX_HEIGHT });

    return svg('g', { class: 'range' },
        svg('line', { x1: x(spread.upperQuartile), x2: x(spread.greatest), y1: middle, y2: middle }),
        svg('rect', { class: 'bar', x: x(spread.lowerQuartile), width: x(spread.upperQuartile) - x(spread.lowerQuartile), y: top, height: BOX_HEIGHT }),
        upright(spread.median, 'median'),
        upright(spread.greatest, 'cap'));
}

/**
 * @param {Run} run
 * @param {Latencies} latencies
 */
export function drawLatencyByNode(run, { nodes }) {
    const bottom = nodes.length * ROW_HEIGHT;
    const greatest = Math.max(...nodes.map((node) => node.spread.greatest));
    const labels = nodes.map((node) => `${node.name} · ${duration(node.spread.median)}`);

    return chart('Latency by node', bottom + AXIS_HEIGHT, (width) => {
        const left = roomForLabels(labels, width);
        const x = linear(0, greatest, left, width - RIGHT_MARGIN);

        return [
            bottomAxis(durationTicks(0, greatest, (width - left) / TICK_SPACING + 1), x, bottom),
            nodes.flatMap(({ name, spread }, row) => [
                rowLabel(labels[row], left, (row + 0.5) * ROW_HEIGHT),
                withTip(drawBox(spread, x, (row + 0.5) * ROW_HEIGHT), `${name}, ${describe(spread)}`, linkToSlowest(run, spread)),
            ]),
        ];
    });
}
