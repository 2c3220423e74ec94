// Log lines, as every view shows them.
/** @import { Line } from '../data/types' */
import { html } from '../dom.js';
import { LEVELS, timeOfDay } from '../format.js';

/** @param {number} level */
export function levelBadge(level) {
    return html('span', { class: `level level-${LEVELS[level].toLowerCase()}` }, LEVELS[level]);
}

/** @param {Line} line */
export function placeOf(line) {
    return `${line.source.label}:${line.number}`;
}

/** @param {Line} line */
export function messageOf(line) {
    if (line.isQuoted) {
        return html('span', { class: 'message' }, line.text);
    }
    return html('span', { class: 'message template', title: 'Only its template is in this file' }, line.text);
}

/**
 * @param {number} number
 * @param {number} time
 * @param {number} level
 * @param {HTMLElement} message
 * @param {string} classes
 */
export function lineRow(number, time, level, message, classes) {
    return html('div', { class: `line ${classes}`, click: (event) => event.currentTarget.classList.add('whole') },
        html('span', { class: 'number' }, String(number)),
        html('span', { class: 'time' }, timeOfDay(time)),
        levelBadge(level),
        message);
}

/**
 * One row of an excerpt from a file.
 * @param {Line} line
 * @param {boolean} isCited
 */
export function excerptRow(line, isCited) {
    return lineRow(line.number, line.time, line.level, messageOf(line), isCited ? 'cited' : '');
}
