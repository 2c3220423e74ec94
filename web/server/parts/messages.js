// Some of a log's messages: the first, the last, the errors, or those with a text.
/** @import { ConsoleAnswer, Log, Message } from '../types' */
import { html, panel, refill } from '../../dom.js';
import { count, LEVELS, timeOf } from '../../format.js';
import { lineRow } from '../../parts/lines.js';
import { getText, remember } from '../../state.js';
import { evaluate } from '../api.js';
import { fetchKey, IS_ERROR, queryLink, quote } from '../console/queries.js';
import { loadInto, nothing } from './notices.js';

/** @typedef {{ name: string, title: string, suffix: string, none: string }} Choice */

const MOST_MESSAGES = 200;

/** @type {Choice[]} */
const CHOICES = [
    { name: 'first', title: 'First', suffix: `[:${MOST_MESSAGES}]`, none: 'The log has no messages yet.' },
    { name: 'last', title: 'Last', suffix: `[-${MOST_MESSAGES}:]`, none: 'The log has no messages yet.' },
    { name: 'errors', title: 'Errors', suffix: `.select(${IS_ERROR})`, none: 'No message has the level ERROR or FATAL.' },
];

/**
 * @param {string} text
 * @returns {Choice}
 */
function choiceOfSearch(text) {
    const pattern = `(?i)${text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')}`;

    return { name: 'search', title: 'Search', suffix: `.select(like(message, ${quote(pattern)}))`, none: `No message has “${text}”.` };
}

/**
 * A structured record says much in fields that its message lacks.
 * @param {Message} record
 */
function showMessage({ linenum, time, level, message, fields }) {
    const unsaid = Object.entries(fields).filter(([key]) => !message?.includes(`${key}=`)).map(([key, value]) => ` ${key}=${value}`);
    const text = html('span', { class: 'message' }, message, unsaid.length > 0 && html('span', { class: 'faint' }, unsaid.join('')));

    return lineRow(linenum, timeOf(time ?? ''), Math.max(LEVELS.indexOf(level ?? ''), 0), text, 'whole');
}

/**
 * @param {ConsoleAnswer} answer
 * @param {Choice} choice
 * @param {string} query
 */
function showAnswer({ value, is_cut: isCut }, choice, query) {
    const messages = /** @type {Message[]} */ (/** @type {unknown} */ (value ?? []));
    const excerpt = html('div', { 'class': 'excerpt', 'tabindex': 0, 'role': 'group', 'aria-label': 'Messages' }, messages.map(showMessage));

    if (choice.name === 'last') {
        requestAnimationFrame(() => excerpt.scrollTo(0, excerpt.scrollHeight));
    }
    return [
        messages.length ? excerpt : nothing(choice.none),
        messages.length > 0 && html('p', { class: 'hint' },
            isCut ? `The first ${count(messages.length)} of more. ` : `${count(messages.length)} shown. `, 'Times are in UTC. ', queryLink(query, 'Open in the console')),
    ];
}

/**
 * The text of a search stays out of the link, which must not be able to write a query.
 * @param {Log} log
 * @param {AbortSignal} leaving
 */
export function showMessages(log, leaving) {
    const body = html('div');
    const buttons = html('div', { class: 'toolbar' });
    const field = html('input', { 'type': 'search', 'aria-label': 'Search this log', 'placeholder': 'Search this log  ( / )', 'spellcheck': 'false' });
    const inLink = () => CHOICES.find(({ name }) => name === getText('lines')) ?? CHOICES[0];
    let reading = new AbortController();

    /** @param {Choice} choice */
    function read(choice) {
        reading.abort();
        reading = new AbortController();

        const { signal } = reading;
        const query = fetchKey(log.url, 'messages') + choice.suffix;
        refill(buttons, CHOICES.map((own) =>
            html('button', { 'aria-pressed': String(own === choice), 'data-key': own.name, 'click': () => choose(own) }, own.title)));
        loadInto(body, { what: 'the messages', signal, ask: () => evaluate(query, MOST_MESSAGES, signal), render: (answer) => showAnswer(answer, choice, query) });
    }

    /** @param {Choice} choice */
    function choose(choice) {
        field.value = '';
        remember({ lines: choice.name });
        read(choice);
    }

    /** @param {Event} event */
    function submit(event) {
        event.preventDefault();
        read(field.value ? choiceOfSearch(field.value) : inLink());
    }

    leaving.addEventListener('abort', () => reading.abort());
    read(inLink());
    return panel('Messages', null,
        html('div', { class: 'toolbar' }, buttons, html('form', { class: 'toolbar', submit }, field, html('button', {}, 'Search'))), body);
}
