// What the file had no room for.
/** @import { Count, Report } from '../data/types' */
import { amount, count } from '../format.js';

/**
 * @param {Report} report
 * @returns {string[]} a phrase for each thing of which some are missing
 */
export function listAbridgements({ about, summary, findings }) {
    /** @type {[Count, string, string][]} */
    const counts = [
        [{ all: summary.findings, kept: findings.length }, 'finding', ''],
        [about.runs, 'run', ''],
        [about.spans, 'span', ''],
        [about.dataflows, 'run', ' with their bottlenecks and predictions'],
        [about.stretches, 'stretch', ' of workers as they are; the others are merged or left out'],
        [about.marks, 'mark', ' of records on spans'],
        [about.texts, 'line', ' with their text; the others show their template'],
        [about.templates, 'template', ''],
        [about.sources, 'input', ''],
    ];

    return counts
        .filter(([{ all, kept }]) => kept < all)
        .map(([{ all, kept }, noun, rest]) => `${count(kept)} of ${amount(all, noun)}${rest}`);
}

/** @param {Report} report */
export function isAbridged(report) {
    return listAbridgements(report).length > 0;
}
