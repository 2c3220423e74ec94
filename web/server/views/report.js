// The runs, each with a button that has the server make its report.
/** @import { Fleet, Log, ReportAnswer, View } from '../types' */
import { html, longList, panel, refill } from '../../dom.js';
import { amount, size } from '../../format.js';
import { getText, linkTo } from '../../state.js';
import { askForReport } from '../api.js';
import { isTroubled } from '../fleet.js';
import { failure, loading, nothing, partial } from '../parts/notices.js';
import { sayInstant } from '../parts/words.js';

/** A little less than the ten minutes for which the server keeps a report. */
const LIFE_MS = 9.5 * 60 * 1000;
const RUNS_AT_A_TIME = 30;

/**
 * A report goes on being made while another view is shown.
 * @type {Map<string | null, Promise<ReportAnswer>>}
 */
const requests = new Map();

/**
 * @param {string | null} run
 * @param {Log[]} logs the latest first
 */
function describe(run, logs) {
    const troubled = logs.filter(isTroubled).length;
    const servers = new Set(logs.map((log) => log.server)).size;

    return html('div', {},
        html('h3', {}, run ?? 'All runs together'),
        html('p', { class: 'hint' },
            `${amount(logs.length, 'log')} on ${amount(servers, 'server')} · ${size(d3.sum(logs, (log) => log.size))} · written ${sayInstant(logs[0].modified)}`,
            troubled > 0 && [' · ', html('a', { class: 'bad', href: linkTo('logs', { run, trouble: 1 }) }, `${amount(troubled, 'log')} with trouble`)]));
}

/**
 * @param {string | null} run null for all
 * @param {Log[]} logs
 */
function showRun(run, logs) {
    const key = `report ${run ?? ''}`;
    const actions = html('div', { class: 'toolbar' });
    const outcome = html('div', { class: 'outcome' });
    const makeButton = (/** @type {string} */ label, /** @type {string} */ own) => html('button', { 'data-key': own, 'click': make }, label);

    function offer() {
        refill(actions, makeButton('Make the report', key));
        refill(outcome);
    }

    /** @param {Promise<ReportAnswer>} request */
    async function follow(request) {
        refill(actions, html('div', { 'data-key': key, 'tabindex': -1 }, loading('Diagnosing…')));
        refill(outcome);
        try {
            const { url, errors } = await request;

            refill(actions,
                html('a', { 'class': 'button primary', 'href': url, 'target': '_blank', 'rel': 'noopener', 'data-key': key }, 'Open the report'),
                makeButton('Make it again', `${key} again`));
            refill(outcome, partial('This report', errors));
        } catch (error) {
            offer();
            refill(outcome, failure('The report could not be made.', /** @type {Error} */ (error), null));
        }
    }

    function make() {
        const request = askForReport(run);
        const forget = () => requests.get(run) === request && requests.delete(run);

        requests.set(run, request);
        request.then(() => setTimeout(() => forget() && offer(), LIFE_MS), forget);
        follow(request);
    }

    const earlier = requests.get(run);
    if (earlier) {
        follow(earlier);
    } else {
        offer();
    }
    return html('div', { class: 'run' }, describe(run, logs), actions, outcome);
}

/** @param {Fleet} fleet */
function render({ byRun, logs }) {
    const chosen = getText('run');
    /** @type {[string | null, Log[]][]} */
    const runs = [...byRun].sort(([a], [b]) => Number(b === chosen) - Number(a === chosen));

    return panel('Report', 'What failed and what was slow, with the timeline and the lines that show it. Its link needs no token, and lasts ten minutes; save the page to keep it.',
        logs.length
            ? [longList(runs, ([run, own]) => showRun(run, own), RUNS_AT_A_TIME), runs.length > 1 && showRun(null, logs)]
            : nothing('There are no logs to report on.'));
}

/** @type {View} */
export const reportView = { name: 'report', title: 'Report', render };
