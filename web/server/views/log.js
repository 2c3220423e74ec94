// One log: where it is from, its messages, its properties and its links.
/** @import { Fleet, Log, Value, View } from '../types' */
/** @import { Child } from '../../dom.js' */
import { html, panel } from '../../dom.js';
import { amount, count, size } from '../../format.js';
import { getText, linkTo } from '../../state.js';
import { evaluate } from '../api.js';
import { queryLink, quote } from '../console/queries.js';
import { isEmpty, isObject, showValue } from '../console/values.js';
import { linkedLogs } from '../fleet.js';
import { createLogTable } from '../parts/log-table.js';
import { showMessages } from '../parts/messages.js';
import { loadInto, nothing } from '../parts/notices.js';
import { sayInstant, showErrorCount, showState } from '../parts/words.js';

const MOST_ITEMS = 200;

/** @param {Log} log */
function showFacts(log) {
    /** @type {[string, Child][]} */
    const facts = [
        ['Run', html('a', { href: linkTo('logs', { run: log.run }) }, log.run)],
        ['Server', html('a', { href: linkTo('logs', { server: log.server, run: null }) }, log.server)],
        ['Type', log.type],
        ['State', log.exit === 0 ? `${log.state}, exit 0` : showState(log)],
        ['Errors', showErrorCount(log.errors)],
        ['Records', count(log.records)],
        ['Size', size(log.size)],
        ['First (UTC)', log.first && sayInstant(log.first)],
        ['Last (UTC)', log.last && sayInstant(log.last)],
        ['Written (UTC)', sayInstant(log.modified)],
    ];

    return panel(log.name, null,
        html('dl', { class: 'facts' }, facts.map(([label, fact]) => fact && html('div', {}, html('dt', {}, label), html('dd', {}, fact)))),
        log.command && html('pre', { class: 'sample' }, log.command),
        html('div', { class: 'toolbar' },
            html('code', { class: 'url grows' }, log.url),
            log.links.length > 0 && html('a', { class: 'button', href: linkTo('links', { log: log.uuid }) }, 'Show in the graph'),
            queryLink(`fetch(${quote(log.url)})`, 'Fetch in the console', { class: 'button' })));
}

/**
 * The other panels tell what the list of logs has too.
 * @param {Fleet} fleet
 * @param {Log} log
 * @param {Value} metalog
 */
function showProperties(fleet, log, metalog) {
    const told = new Set(['messages', ...Object.entries(log).flatMap(([key, value]) => (value === null ? [] : key))]);
    const own = Object.entries(isObject(metalog) ? metalog : {}).filter(([key, value]) => !told.has(key) && !isEmpty(value));

    return own.length ? showValue(fleet, Object.fromEntries(own)) : nothing('It has none beyond those above.');
}

/**
 * @param {Fleet} fleet
 * @param {Log} log
 */
function showLinks(fleet, log) {
    const linked = linkedLogs(fleet, log);
    const unlisted = log.links.length - linked.length;

    return panel(amount(log.links.length, 'linked log'),
        unlisted ? `No server listed ${count(unlisted)} of them. A log may have been deleted, or its server may be down.` : null,
        linked.length > 0 && createLogTable(linked).box);
}

/**
 * The link only picks a log from the list. No query holds any of its text.
 * @param {Fleet} fleet
 * @param {AbortSignal} signal
 */
function render(fleet, signal) {
    const log = fleet.byId.get(getText('log'));

    if (!log) {
        return panel('No such log', null, html('p', {},
            'No server listed it. It may be newer than the list, or deleted, or on a server that is down. Refresh, or ',
            html('a', { href: linkTo('logs') }, 'see all logs'), '.'));
    }
    return [
        showFacts(log),
        showMessages(log, signal),
        panel('Properties', null, loadInto(html('div', { class: 'value' }), {
            what: 'the properties',
            signal,
            ask: () => evaluate(`fetch(${quote(log.url)})`, MOST_ITEMS, signal),
            render: (answer) => [
                showProperties(fleet, log, answer.value),
                answer.is_cut && html('p', { class: 'hint' }, `Lists are cut to ${MOST_ITEMS} items.`),
            ].flat(),
        })),
        log.links.length > 0 && showLinks(fleet, log),
    ];
}

/** @type {View} */
export const logView = { name: 'log', title: 'Log', under: 'logs', isLive: true, render };
