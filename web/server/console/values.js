// A value of JX as tables and text. What is nested is drawn only when it is opened.
/** @import { Fleet, Value } from '../types' */
/** @import { Child } from '../../dom.js' */
import { html, longList, table } from '../../dom.js';
import { amount, count } from '../../format.js';
import { nothing } from '../parts/notices.js';
import { linkToLog } from '../parts/words.js';
import { fetchKey, queryLink } from './queries.js';

/** @typedef {{ [key: string]: Value }} Fields */

const MOST_COLUMNS = 24;
const MOST_NESTED_ROWS = 500;
const LONGEST_INLINE = 80;
const LONGEST_UNBROKEN = 32;
const LONGEST_TEXT = 600;
const ITEMS_AT_A_TIME = 200;

/**
 * @param {Value | undefined} value
 * @returns {value is Fields}
 */
export function isObject(value) {
    return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** @param {Value | undefined} value */
export function isEmpty(value) {
    return value === null || value === undefined || (typeof value === 'object' && !Object.keys(value).length);
}

/**
 * @param {Value} value
 * @param {number} [indent]
 */
export function toJson(value, indent) {
    // A browser that gave us the digits of a large integer can also write them.
    const { rawJSON } = /** @type {{ rawJSON?: (digits: string) => unknown }} */ (JSON);

    return JSON.stringify(value, (_, own) => (typeof own === 'bigint' ? rawJSON?.(String(own)) : own), indent);
}

/**
 * The link for a long list that the server left where it is.
 * @param {Value | undefined} value
 */
function linkToList(value) {
    const list = isObject(value) && value.$list;

    if (!list || !isObject(list) || typeof list.url !== 'string' || typeof list.key !== 'string') {
        return null;
    }
    return queryLink(fetchKey(list.url, list.key), `fetch ${list.key}`);
}

/**
 * @param {string} summary
 * @param {() => Child | Child[]} render
 */
function folded(summary, render) {
    const toggle = () => section.childElementCount === 1 && section.append(html('div', {}, render()));
    const section = html('details', { toggle }, html('summary', {}, summary));

    return section;
}

/**
 * @param {Fleet} fleet
 * @param {string} text
 */
function showText(fleet, text) {
    const log = fleet.byUrl.get(text);

    if (log) {
        return html('a', { href: linkToLog(log), title: text }, log.path);
    }
    if (text.length > LONGEST_TEXT) {
        return html('div', { class: 'text' }, `${text.slice(0, LONGEST_TEXT / 2)}…`, folded(`All ${count(text.length)} characters`, () => text));
    }
    return text.length > LONGEST_UNBROKEN || text.includes('\n') ? html('div', { class: 'text' }, text) : text;
}

/**
 * @param {Fleet} fleet
 * @param {Value | undefined} value undefined for a field that the row lacks
 * @returns {Child}
 */
function showCell(fleet, value) {
    if (value === undefined || value === null) {
        return value === null && html('span', { class: 'faint' }, 'null');
    }
    if (typeof value !== 'object') {
        return typeof value === 'string' ? showText(fleet, value) : String(value);
    }

    const items = Object.values(value);
    const isBrief = items.length < LONGEST_INLINE && items.every((item) => typeof item !== 'object') && toJson(value).length <= LONGEST_INLINE;
    if (isBrief) {
        return showText(fleet, toJson(value));
    }
    return linkToList(value) ?? folded(amount(items.length, Array.isArray(value) ? 'item' : 'key'), () => showValue(fleet, value, MOST_NESTED_ROWS));
}

/**
 * Columns that are empty are left out.
 * @param {Fleet} fleet
 * @param {Fields[]} objects
 */
function showRows(fleet, objects) {
    const rows = objects.map((object) => new Map(Object.entries(object)));
    const filled = [...new Set(rows.flatMap((row) => [...row.keys()].filter((key) => !isEmpty(row.get(key)))))];
    const keys = [...new Set(objects.flatMap(Object.keys))].filter((key) => !filled.length || filled.includes(key));
    const shown = keys.slice(0, MOST_COLUMNS);
    const isNumeric = (/** @type {string} */ key) => rows.every((row) => isEmpty(row.get(key)) || ['number', 'bigint'].includes(typeof row.get(key)));

    return [
        table(shown.map((key) => ({ label: key, classes: isNumeric(key) ? 'number' : null })), rows.map((row) => shown.map((key) => showCell(fleet, row.get(key))))),
        keys.length > shown.length && html('p', { class: 'hint' }, `${amount(keys.length - shown.length, 'more column')} are only in the JSON.`),
    ];
}

/**
 * @param {Fleet} fleet
 * @param {Value} value
 * @param {number} mostRows of a table
 * @returns {Child | Child[]}
 */
export function showValue(fleet, value, mostRows = Infinity) {
    if (typeof value !== 'object' || value === null || linkToList(value)) {
        return html('div', { class: 'single' }, typeof value === 'string' && !fleet.byUrl.has(value) ? value || '""' : showCell(fleet, value));
    }
    if (isEmpty(value)) {
        return nothing(Array.isArray(value) ? 'An empty list.' : 'An empty object.');
    }
    if (!Array.isArray(value)) {
        return longList(Object.entries(value), ([key, own]) => html('dl', { class: 'pair' }, html('dt', {}, key), html('dd', {}, showCell(fleet, own))), ITEMS_AT_A_TIME);
    }
    if (value.length <= mostRows && value.every(isObject) && !value.every(isEmpty) && !value.some(linkToList)) {
        return showRows(fleet, value);
    }
    return longList(value, (item) => html('div', { class: 'item' }, showCell(fleet, item)), ITEMS_AT_A_TIME);
}
