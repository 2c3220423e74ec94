// Reads the runs, with their spans and overviews.
/** @import { Frame, Line, Process, Run, Span, Spread } from './types' */
import { readPart } from './parts.js';

const NUMBERS_IN_A_LINK = 3;

/** Work comes first, then where it ran, then what was only mentioned. */
const ORDER_OF_KINDS = new Map([['resource', 1], ['host', 1], ['other', 2]]);

/**
 * @param {any[]} row
 * @param {Run} run
 * @param {string[]} strings
 * @param {Map<string, Process>} processes
 * @returns {Span}
 */
function spanOf(row, run, strings, processes) {
    const [, id, , basis, name, type, kind, outcome, start, duration, wait, critical, group,
        recordCount, , attributes, process, isAsync, spanId, traceId] = row;

    return {
        id, run, wait, critical, group, recordCount, attributes,
        parent: null,
        basis: strings[basis] ?? null,
        name: strings[name],
        type: strings[type],
        kind: strings[kind],
        outcome: strings[outcome] ?? null,
        start: start ?? NaN,
        end: (start ?? NaN) + duration,
        links: [],
        process: run.isTraced ? processes.get(`${run.index} ${process}`) ?? null : null,
        isAsync: Boolean(isAsync),
        spanId: spanId ?? null,
        traceId: traceId ?? null,
        depth: 0,
        children: [],
        lines: [],
        omitted: null,
    };
}

/**
 * @param {Span} span
 * @param {any[]} row
 * @param {string[]} strings
 */
function connect(span, row, strings) {
    const [, , parent, , , , , , , , , , , , links] = row;

    span.parent = span.run.byId.get(parent) ?? null;
    for (let at = 0; at < links.length; at += NUMBERS_IN_A_LINK) {
        const to = span.run.byId.get(links[at]);

        if (to) {
            span.links.push({ to, kind: strings[links[at + 1]], basis: strings[links[at + 2]] ?? null });
        }
    }
}

/**
 * @param {Span} a
 * @param {Span} b
 */
function compareSiblings(a, b) {
    const byKind = (ORDER_OF_KINDS.get(a.kind) ?? 0) - (ORDER_OF_KINDS.get(b.kind) ?? 0);

    return byKind || (a.start || 0) - (b.start || 0) || a.id - b.id;
}

/** @param {Run} run */
function growTrees(run) {
    run.spans.sort((a, b) => a.id - b.id);
    for (const span of run.spans) {
        (span.parent?.children ?? run.roots).push(span);
        span.depth = span.parent ? span.parent.depth + 1 : 0;
        span.traceId ??= span.parent?.traceId ?? null;
    }
    run.roots.sort(compareSiblings);
    for (const span of run.spans) {
        span.children.sort(compareSiblings);
        span.lines.sort((a, b) => a.time - b.time || a.source.id - b.source.id || a.number - b.number);
    }
}

/**
 * @param {Run[]} runs
 * @param {string[]} strings
 * @param {Line[]} lines
 */
function readSpans(runs, strings, lines) {
    const rows = readPart('spans');
    const processes = new Map(readPart('processes').map(([run, id, service, host, attributes]) =>
        [`${run} ${id}`, { service: strings[service], host: strings[host] ?? null, attributes }]));
    const spans = rows.map((row) => spanOf(row, runs[row[0]], strings, processes));

    for (const span of spans) {
        span.run.spans.push(span);
        span.run.byId.set(span.id, span);
    }
    spans.forEach((span, index) => connect(span, rows[index], strings));

    for (const [run, id, line] of readPart('marks')) {
        const span = /** @type {Span} */ (runs[run].byId.get(id));

        span.lines.push(lines[line]);
        lines[line].spans.push(span);
    }
    for (const [run, parent, count, start, end, longest] of readPart('omitted')) {
        const owner = runs[run].byId.get(parent) ?? runs[run];

        owner.omitted = { count, start: start ?? NaN, end: end ?? NaN, longest };
    }
    runs.forEach(growTrees);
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
 * @param {Line[]} lines
 * @returns {Run[]}
 */
export function readRuns(strings, lines) {
    const runs = readPart('runs').map((item, index) => ({
        ...item,
        index,
        start: item.start ?? NaN,
        end: item.end ?? NaN,
        spans: [],
        byId: new Map(),
        roots: [],
        omitted: null,
        latencies: [],
        frames: [],
        calls: [],
    }));

    readSpans(runs, strings, lines);
    readOverviews(runs, strings);
    return runs;
}
