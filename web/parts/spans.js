// What all views say of a span.
/** @import { Span } from '../data/types' */
import { duration } from '../format.js';

/**
 * Spelt as findings spell it.
 * @param {Span} span
 */
export function labelOf(span) {
    return span.process ? `${span.process.service}:${span.name}` : span.name;
}

/** @param {Span} span */
export function lengthOf(span) {
    return span.end - span.start;
}

/** @param {Span} span */
export function rootOf(span) {
    let root = span;

    while (root.parent) {
        root = root.parent;
    }
    return root;
}

/** @param {Span} span */
export function hasFailed(span) {
    return span.outcome === 'failed';
}

/**
 * Its duration, with a sign if it ended badly.
 * @param {Span} span
 */
export function verdictOn(span) {
    const length = Number.isNaN(span.start) ? '' : duration(lengthOf(span));

    if (span.outcome === 'cancelled' && span.kind !== 'resource') {
        return `⊘ cancelled ${length}`;
    }
    return hasFailed(span) ? `✕ failed ${length}` : length;
}
