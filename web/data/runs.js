// Reads the runs, with their spans and overviews.
/** @import { Frame, Run, Span, Spread } from './types' */
import { readDataflows } from './dataflow.js';
import { readPart } from './parts.js';
import { readSpans } from './spans.js';

/** Work comes first, then where it ran, then what was only mentioned. */
const ORDER_OF_KINDS = new Map([['resource', 1], ['host', 1], ['other', 2]]);

/**
 * @param {Span} a
 * @param {Span} b
 */
function compareSiblings(a, b) {
    const byKind = a.kind === b.kind ? 0 : (ORDER_OF_KINDS.get(a.kind) ?? 0) - (ORDER_OF_KINDS.get(b.kind) ?? 0);

    return byKind || (a.start || 0) - (b.start || 0) || a.id - b.id;
}

/** @param {Run} run */
function orderSiblings(run) {
    run.roots.sort(compareSiblings);
    for (const span of run.spans) {
        if (span.children.length > 1) {
            span.children.sort(compareSiblings);
        }
    }
}

/** @param {Run[]} runs */
function readOmissions(runs) {
    for (const [run, parent, count, start, end, longest] of readPart('omitted')) {
        const owner = runs[run].byId[parent] ?? runs[run];

        owner.omitted = { count, start: start ?? NaN, end: end ?? NaN, longest };
    }
}

/**
 * @param {number[]} row
 * @returns {Spread}
 */
function spreadOf([count, lowerQuartile, median, upperQuartile, p99, greatest, slowest]) {
    return { count, lowerQuartile, median, upperQuartile, p99, greatest, slowest };
}

/**
 * @param {Run[]} runs
 * @param {string[]} strings
 */
function readOverviews(runs, strings) {
    /** @type {Map<string, Frame>} */
    const frames = new Map();

    for (const item of readPart('latencies')) {
        runs[item.run].latencies.push({
            ...item,
            spread: spreadOf(item.spread),
            buckets: item.buckets.map((/** @type {number[]} */ row) => (row.length ? spreadOf(row) : null)),
            nodes: item.nodes.map((/** @type {any} */ node) => ({ ...node, spread: spreadOf(node.spread) })),
        });
    }
    for (const [run, id, caller, label, group, self, total] of readPart('frames')) {
        const frame = { label: strings[label], group, self, total, callees: [] };

        frames.set(`${run} ${id}`, frame);
        (frames.get(`${run} ${caller}`)?.callees ?? runs[run].frames).push(frame);
    }
    for (const [run, caller, callee, count, failed, total, critical] of readPart('calls')) {
        runs[run].calls.push({ caller: strings[caller] ?? null, callee: strings[callee], count, failed, total, critical });
    }
}

/**
 * @param {string[]} strings
 * @returns {Run[]}
 */
export function readRuns(strings) {
    const runs = readPart('runs').map((item, index) => ({
        ...item,
        index,
        start: item.start ?? NaN,
        end: item.end ?? NaN,
        spans: [],
        byId: new Array(item.spanCount),
        roots: [],
        omitted: null,
        latencies: [],
        frames: [],
        calls: [],
        dataflow: null,
        prediction: null,
    }));

    readSpans(runs, strings);
    runs.forEach(orderSiblings);
    readOmissions(runs);
    readOverviews(runs, strings);
    readDataflows(runs);
    return runs;
}
