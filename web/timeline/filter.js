// Which spans the link asks for: by text, by duration, or those on the critical path.
/** @import { Report, Run, Span } from '../data/types' */
import { duration } from '../format.js';
import { labelOf, lengthOf } from '../parts/spans.js';
import { getNumber, getText } from '../state.js';

/** A shorter start of a span id would match by chance. */
const SHORTEST_START_OF_AN_ID = 4;

/** @type {string[] | null} */
let textsOfLines = null;

/** @param {Report} report */
function lowerTexts(report) {
    textsOfLines ??= d3.range(report.lines.count).map((index) => report.lines.textOf(index).toLowerCase());
    return textsOfLines;
}

export function currentQuery() {
    return getText('q').trim();
}

/**
 * Findings write "GET /users/{id}" for the names that differ only in an id.
 * @param {string} query
 */
function patternOfName(query) {
    const literals = query.split('{id}').map((literal) => literal.replace(/\W/g, '\\$&'));

    return new RegExp(literals.join('(?:\\{id\\}|[\\da-f-]+\\b)'), 'i');
}

/**
 * "key=value" looks for that attribute, a key alone for any value of it, and any text for itself, in any case.
 * @param {Report} report
 * @param {string} query
 * @returns {(span: Span) => boolean}
 */
function testForText(report, query) {
    const has = (/** @type {string | null} */ text) => Boolean(text?.toLowerCase().includes(query));
    const name = patternOfName(query);
    const sign = query.indexOf('=');
    const strings = report.strings.map((text) => text.toLowerCase());
    const stringHits = strings.map((text) => text.includes(query));
    const lineHits = lowerTexts(report).map((text) => text.includes(query));
    const [key, value] = [query.slice(0, sign), query.slice(sign + 1)];
    const isAskedFor = (/** @type {string} */ ownKey, /** @type {string} */ ownValue) =>
        ownKey === query || (sign > 0 && ownKey === key && ownValue === value);
    const hasAttribute = (/** @type {number[]} */ attributes) => attributes.some((string, at) =>
        (at % 2 ? stringHits[string] : isAskedFor(strings[string], strings[attributes[at + 1]])));
    const mayBeId = query.length >= SHORTEST_START_OF_AN_ID;

    return (span) => name.test(labelOf(span))
        || span.type.toLowerCase() === query
        || span.outcome === query
        || (mayBeId && span.spanId?.startsWith(query))
        || has(span.traceId)
        || hasAttribute(span.attributes)
        || (span.process !== null && hasAttribute(span.process.attributes))
        || span.marks.some((line) => lineHits[line]);
}

/**
 * @param {Run} run
 * @returns {string} the range of durations that is asked for, in words; or nothing
 */
export function describeRange(run) {
    const latencies = run.latencies[getNumber('type')];
    const upTo = getNumber('most') ? ` to ${duration(getNumber('most'))}` : '';

    return latencies ? `${latencies.name}, from ${duration(getNumber('least') || 0)}${upTo}` : '';
}

/**
 * @param {Report} report
 * @param {Run} run
 * @returns {Set<Span> | null} null if all are asked for
 */
export function findMatches(report, run) {
    const query = currentQuery().toLowerCase();
    const [type, least, most] = [getNumber('type'), getNumber('least') || 0, getNumber('most') || Infinity];
    /** @type {((span: Span) => boolean)[]} */
    const tests = [];

    if (query) {
        tests.push(testForText(report, query));
    }
    if (describeRange(run)) {
        tests.push((span) => span.group === type && lengthOf(span) >= least && lengthOf(span) < most);
    }
    if (getText('critical')) {
        tests.push((span) => span.critical >= 0);
    }
    return tests.length ? new Set(run.spans.filter((span) => tests.every((test) => test(span)))) : null;
}
