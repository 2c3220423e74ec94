// What a query gave, or where it went wrong.
/** @import { ConsoleAnswer, Fleet } from '../types' */
import { html, refill } from '../../dom.js';
import { amount, duration, SECOND, size, timeOf, timeOfDay } from '../../format.js';
import { getText, remember } from '../../state.js';
import { Refusal } from '../api.js';
import { failure, partial } from '../parts/notices.js';
import { showValue, toJson } from './values.js';

/** @typedef {ConsoleAnswer & { time: string }} Result */

const INDENT = 2;

/** @param {Result} result */
function describe({ value, is_cut: isCut, seconds, bytes, time }) {
    const items = Array.isArray(value) && amount(value.length, 'item');

    return [
        isCut ? html('b', {}, items ? `Only the first ${items}` : 'A list in it is cut short') : items,
        (isCut || items) && ' · ',
        `${duration(seconds * SECOND)} · ${size(bytes)} moved between servers · at ${timeOfDay(timeOf(time), 0)}\u00a0UTC`,
    ];
}

/**
 * @param {Fleet} fleet
 * @param {Result} result
 * @param {(() => void) | null} askForMore
 */
export function showResult(fleet, result, askForMore) {
    const body = html('div', { class: 'value' });
    const draw = () => {
        switcher.ariaPressed = String(Boolean(getText('json')));
        refill(body, getText('json') ? html('pre', { class: 'sample', tabindex: 0 }, toJson(result.value, INDENT)) : showValue(fleet, result.value));
    };
    const toggle = () => {
        remember({ json: getText('json') ? null : 1 });
        draw();
    };
    const switcher = html('button', { click: toggle }, 'JSON');

    draw();
    return [
        partial('This result', result.errors),
        html('section', { 'class': 'panel', 'aria-label': 'Result' },
            html('div', { class: 'toolbar' },
                html('span', { class: 'hint grows', role: 'status' }, describe(result)),
                result.is_cut && askForMore && html('button', { click: askForMore }, 'Get more'),
                switcher),
            body),
    ];
}

/**
 * Where the error is in the query, in the units of a JavaScript string.
 * @param {string} query
 * @param {Error} error
 */
export function placeOfError(query, error) {
    if (!(error instanceof Refusal) || error.position === null) {
        return null;
    }
    return new TextDecoder().decode(new TextEncoder().encode(query).slice(0, error.position)).length;
}

/**
 * @param {string} query
 * @param {Error} error
 */
export function showError(query, error) {
    const place = placeOfError(query, error);
    const rest = query.slice(place ?? 0);
    const culprit = rest.match(/^(\w+|.)/u)?.[0] ?? '';

    return failure('The query failed.', error, null,
        place !== null && html('pre', { class: 'sample' }, query.slice(0, place), html('mark', {}, culprit || ' '), rest.slice(culprit.length)));
}
