// The kinds of message, with their counts over time. Errors come first, and then the rare.
/** @import { Line, Report, Template, View } from '../data/types' */
import { spansWithLines } from '../data/lines.js';
import { html, longList, svg } from '../dom.js';
import { amount, count, date, ERROR, timeOf, timeOfDay, WARN } from '../format.js';
import { levelBadge, messageOf, placeOf } from '../parts/lines.js';
import { picker } from '../parts/pickers.js';
import { getText, linkToSpan, remember } from '../state.js';

const ROWS_AT_A_TIME = 100;
const SPARK_HEIGHT = 20;
const LOWEST_BAR = 3;

/** @param {Template} template */
function gravityOf({ level }) {
    return Number(level >= ERROR) + Number(level >= WARN);
}

/** @type {Record<string, (a: Template, b: Template) => number>} */
const ORDERS = {
    '': (a, b) => gravityOf(b) - gravityOf(a) || a.count - b.count || a.first.time - b.first.time,
    'common': (a, b) => b.count - a.count,
    'time': (a, b) => a.first.time - b.first.time,
};

/** @param {Template} template */
function sparkline({ counts }) {
    const most = Math.max(...counts);
    const bars = counts.map((number, index) =>
        (number ? `M${index} ${SPARK_HEIGHT}v${-Math.max((number / most) * SPARK_HEIGHT, LOWEST_BAR)}h0.85V${SPARK_HEIGHT}z` : ''));

    return svg('svg', { class: 'spark', viewBox: `0 0 ${counts.length} ${SPARK_HEIGHT}`, preserveAspectRatio: 'none', role: 'img' },
        svg('title', {}, `At most ${count(most)} in one of ${counts.length} stretches of time`),
        svg('path', { d: bars.join('') }));
}

/**
 * @param {Report} report
 * @param {Line} first
 */
function describeExample(report, first) {
    const spans = report.runs.flatMap((run) => spansWithLines(run.spans, [first.index])).map(([span]) => span);
    const span = spans.find(({ kind }) => kind === 'work') ?? spans[0];

    return html('div', { class: 'example' },
        `First at ${timeOfDay(first.time) || 'no known time'}, `,
        html(span ? 'a' : 'span', { class: 'place', href: span && linkToSpan(span, { line: first.index }) }, placeOf(first)),
        html('div', {}, messageOf(first)));
}

/**
 * @param {Report} report
 * @param {Template} template
 */
function rowOf(report, template) {
    const row = html('details', { class: `template-row gravity-${gravityOf(template)}` },
        html('summary', {},
            levelBadge(template.level),
            html('span', { class: 'number' }, count(template.count)),
            sparkline(template),
            html('span', { class: 'message' }, template.text)));

    row.addEventListener('toggle', () => row.append(describeExample(report, template.first)), { once: true });
    return row;
}

/** @param {Report} report */
function describe({ summary, about }) {
    const say = (/** @type {string} */ instant) => `${date(timeOf(instant))} ${timeOfDay(timeOf(instant), 0)}`;
    const kept = about.templates.kept < about.templates.all ? `, of which ${count(about.templates.kept)} are here` : '';
    const period = summary.start && summary.end ? ` Each chart runs from ${say(summary.start)} to ${say(summary.end)}, on its own scale.` : '';

    return `${amount(about.templates.all, 'kind')} of message${kept}.${period}`;
}

/** @param {Report} report */
function render(report) {
    const list = html('div', { class: 'panel' });
    const refresh = () => {
        const query = getText('q').toLowerCase();
        const shown = report.templates
            .filter((template) => template.text.toLowerCase().includes(query))
            .sort(Object.hasOwn(ORDERS, getText('order')) ? ORDERS[getText('order')] : ORDERS['']);

        list.replaceChildren(html('p', { class: 'hint' }, shown.length ? describe(report) : 'No template has that text.'),
            longList(shown, (template) => rowOf(report, template), ROWS_AT_A_TIME));
    };
    const change = (/** @type {string} */ key, /** @type {string} */ value) => {
        remember({ [key]: value });
        refresh();
    };

    refresh();
    return html('div', { class: 'stack' },
        html('div', { class: 'toolbar' },
            html('input', {
                'type': 'search', 'placeholder': 'Search templates', 'aria-label': 'Search templates', 'value': getText('q'),
                'input': (event) => change('q', event.target.value),
            }),
            picker('Order', [['Errors and rare first', ''], ['Commonest first', 'common'], ['By first appearance', 'time']],
                getText('order'), (order) => change('order', order))),
        list);
}

/** @type {View} */
export const templatesView = { name: 'templates', title: 'Templates', applies: (report) => report.templates.length > 0, render };
