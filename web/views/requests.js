// Each kind of request or work: over time, by node, as a histogram, and as a flame graph.
/** @import { Latencies, Report, Run, Span, View } from '../data/types' */
/** @import { Bins } from '../charts/histogram.js' */
import { drawFlame } from '../charts/flame.js';
import { drawHistogram, edgeOf } from '../charts/histogram.js';
import { drawCountOverTime, drawLatencyByNode, drawLatencyOverTime } from '../charts/latency.js';
import { html, panel, table } from '../dom.js';
import { amount, count, duration, timeOfDay } from '../format.js';
import { explainEmptyRun, runPicker } from '../parts/pickers.js';
import { labelOf, lengthOf, verdictOn } from '../parts/spans.js';
import { currentRun, getNumber, getText, linkTo, linkToSpan, remember } from '../state.js';

const SPANS_LISTED = 5;

/** @param {string} key of whole numbers parted by dots */
function getNumbers(key) {
    return getText(key).split('.').filter((part) => /^\d+$/.test(part)).map(Number);
}

/**
 * @param {Run} run
 * @param {Latencies} shown
 */
function listTypes(run, shown) {
    const unlisted = run.operationCount - run.latencies.length;
    const rows = run.latencies.map((latencies, type) => [
        html('a', { 'href': linkTo('requests', { run: run.index, type }), 'aria-current': latencies === shown && 'true' }, latencies.name),
        count(latencies.spread.count),
        duration(latencies.spread.median),
        duration(latencies.spread.p99),
        duration(latencies.spread.greatest),
        duration(latencies.total),
        count(latencies.failed),
    ]);

    return html('section', { class: 'panel types' },
        table(['Type', '#Count', '#Median', '#p99', '#Slowest', '#In all', '#Failed'], rows),
        unlisted > 0 && html('p', { class: 'hint' }, `And ${amount(unlisted, 'more type')}, which took less time in all.`));
}

/**
 * @param {Run} run
 * @param {number} type
 * @param {Bins | null} bins
 */
function listChosen(run, type, bins) {
    const latencies = run.latencies[type];
    const [first, end] = bins ?? [0, latencies.bins.length];
    const least = first ? edgeOf(latencies, first) : 0;
    const most = end < latencies.bins.length ? edgeOf(latencies, end) : Infinity;
    const all = d3.sum(latencies.bins.slice(first, end));
    const spans = run.spans
        .filter((span) => span.group === type && lengthOf(span) >= least && lengthOf(span) < most)
        .sort((a, b) => lengthOf(b) - lengthOf(a));
    const range = `${count(all)} took from ${duration(least)} to ${duration(Math.min(most, latencies.spread.greatest))}`;
    const href = linkTo('timeline', { run: run.index, type, least: Math.ceil(least), most: most < Infinity ? Math.ceil(most) : null });
    const rowOf = (/** @type {Span} */ span) => html('li', {},
        html('a', { href: linkToSpan(span) }, span.traceId ?? labelOf(span)), ` ${verdictOn(span)} at ${timeOfDay(span.start)}`);

    return [
        html('p', { class: 'next' },
            bins ? `${range}${spans.length < all && run.spans.length < run.spanCount ? `; ${count(spans.length)} are in this file` : ''}.` : 'The slowest:',
            bins && spans.length > 0 && html('a', { class: 'button', href }, 'Show them on the timeline')),
        html('ol', { class: 'chosen' }, spans.slice(0, SPANS_LISTED).map(rowOf)),
    ];
}

/**
 * @param {Run} run
 * @param {number} type
 */
function showHistogram(run, type) {
    const chosen = html('div', { 'aria-live': 'polite' });
    const getBins = () => {
        const [first, end] = getNumbers('bins');

        return first < end && end <= run.latencies[type].bins.length ? /** @type {Bins} */ ([first, end]) : null;
    };
    const choose = (/** @type {Bins | null} */ bins) => {
        remember({ bins: bins?.join('.') });
        chosen.replaceChildren(...listChosen(run, type, getBins()));
    };

    chosen.append(...listChosen(run, type, getBins()));
    return panel('Durations', 'Drag across the bars to choose some. The axis is logarithmic.',
        drawHistogram(run.latencies[type], getBins, choose), chosen);
}

/**
 * Requests have their own paths. Work in logs lies on those of what contains it.
 * @param {Run} run
 * @param {number} type
 */
function showFlame(run, type) {
    const own = run.frames.find((frame) => frame.group === type);
    const all = { label: 'all', group: -1, self: 0, total: d3.sum(run.frames, (frame) => frame.total), callees: run.frames };
    const root = own ?? (run.frames.length === 1 ? run.frames[0] : all);
    const subject = own ? 'the average one' : 'the whole run';

    return root.total > 0 && panel('Critical path',
        `What ${subject} waited for. Bold frames hold much of the time themselves. Click a frame to widen it.`,
        drawFlame(root, own ? run.latencies[type].spread.count : 1, getNumbers('frame'), (path) => remember({ frame: path.join('.') })));
}

/** @param {Report} report */
function render(report) {
    const run = currentRun(report);
    const type = run.latencies[getNumber('type')] ? getNumber('type') : 0;
    const latencies = run.latencies[type];
    const runs = runPicker(report, run, 'requests');
    const toolbar = runs && html('div', { class: 'toolbar' }, runs);

    if (!latencies) {
        return explainEmptyRun(report, run, 'requests', run.isActivities ? 'Activities have no requests.' : 'Nothing in this run has both a start and an end.');
    }
    return html('div', { class: 'stack' },
        toolbar,
        listTypes(run, latencies),
        panel(`${latencies.name} over time`, 'A dot is the median of a stretch of time, and its stem reaches the slowest. Click to open that one.',
            drawLatencyOverTime(run, latencies),
            html('p', { class: 'hint' }, `How many started in each ${duration((run.end - run.start) / latencies.buckets.length)}.`),
            drawCountOverTime(run, latencies)),
        html('div', { class: 'columns' },
            showHistogram(run, type),
            latencies.nodes.length > 0 && panel('By node',
                `${run.isTraced ? 'The time from entering each process to leaving it. ' : ''}The box holds the middle half, `
                + 'and the line reaches the slowest. The figure is the median.',
                drawLatencyByNode(run, latencies))),
        showFlame(run, type));
}

/** @type {View} */
export const requestsView = {
    name: 'requests',
    title: 'Requests',
    applies: (report) => report.runs.some((run) => run.latencies.length > 0),
    render,
};
