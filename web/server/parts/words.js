// Small things that several views say of logs.
/** @import { Log } from '../types' */
import { html } from '../../dom.js';
import { count, date, timeOf, timeOfDay } from '../../format.js';
import { linkTo } from '../../state.js';

const STATES = new Map([
    ['open', 'Still being written'],
    ['closed', 'Its command has ended'],
    ['abandoned', 'Its monitor went away without closing it, so its end may be missing'],
    ['watched', 'Read where it lies'],
]);

/** @param {string | null} instant in RFC 3339 */
export function sayInstant(instant) {
    const time = timeOf(instant ?? '');

    return Number.isNaN(time) ? '–' : `${date(time)} ${timeOfDay(time, 0)}`;
}

/** @param {Log} log */
export function linkToLog(log) {
    return linkTo('log', { log: log.uuid });
}

/** @param {number} errors */
export function showErrorCount(errors) {
    return html('span', { class: errors ? 'bad' : 'faint' }, count(errors));
}

/** @param {Log} log */
export function showState({ state, exit }) {
    if (exit) {
        return html('span', { class: 'bad' }, `exit ${exit}`);
    }
    return html('span', { class: STATES.has(state) && `state-${state}`, title: STATES.get(state) }, state);
}
