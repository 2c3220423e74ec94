// The frame of the report: its heading, its tabs, and the view that the link names.
/** @import { Report, Source, View } from './data/types' */
import { readReport } from './data/read.js';
import { html } from './dom.js';
import { amount, date, DAY, duration, SECOND, setOrigin, sinceEpoch, timeOf, timeOfDay, visible } from './format.js';
import { isAbridged } from './parts/abridgement.js';
import { getText, linkTo, loadState, remember, returnToPlace, saveState } from './state.js';
import { bottlenecksView } from './views/bottlenecks.js';
import { capacityView } from './views/capacity.js';
import { findingsView } from './views/findings.js';
import { graphView } from './views/graph.js';
import { inputsView } from './views/inputs.js';
import { requestsView } from './views/requests.js';
import { templatesView } from './views/templates.js';
import { timelineView } from './views/timeline.js';
import { whatIfView } from './views/whatif.js';

/** @type {View[]} */
const VIEWS = [findingsView, timelineView, bottlenecksView, whatIfView, capacityView, requestsView, graphView, templatesView, inputsView];

const MOST_TYPES_NAMED = 5;
const KINDS_NAMED = ['run', 'group', 'unit', 'work', 'resource'];
const COMMON_FOLDER = /^(logs?|traces?|data|out|output)$/i;

/** A clock that reads less counts from a machine's start, and tells no date. */
const LONGEST_UPTIME = 1000 * DAY;

const prefersDark = matchMedia('(prefers-color-scheme: dark)');

function currentTheme() {
    const chosen = getText('theme');

    if (chosen === 'dark' || chosen === 'light') {
        return chosen;
    }
    return prefersDark.matches ? 'dark' : 'light';
}

/**
 * The folder that all sources share, with the one above if its own name says little.
 * @param {Source} source
 */
function nameOfFolder({ path, label }) {
    const folders = path.slice(0, path.length - label.length).split('/').filter((name) => !['', '.', '..'].includes(name));

    return folders.slice(COMMON_FOLDER.test(folders.at(-1) ?? '') ? -2 : -1).join('/');
}

/** @param {Report} report */
function nameOf({ sources, summary }) {
    if (sources.length === 1) {
        return sources[0].label;
    }
    return summary.run || (sources[0] && nameOfFolder(sources[0])) || amount(summary.files, 'file');
}

/** @param {Report} report */
function describe({ summary }) {
    const isChief = (/** @type {{ type: string, count: number }} */ own) =>
        summary.types.every(({ type, count }) => type !== own.type || count <= own.count);
    const types = KINDS_NAMED.flatMap((kind) => summary.types.filter((type) => type.kind === kind && type.count && isChief(type)));
    const start = summary.start ? timeOf(summary.start) : NaN;
    const when = sinceEpoch(start) < LONGEST_UPTIME ? '' : `${date(start)} ${timeOfDay(start, 0)} UTC, `;

    return [
        summary.start && `${when}${duration((summary.duration_s ?? 0) * SECOND)}`,
        types.slice(0, MOST_TYPES_NAMED).map((type) => amount(type.count, type.type)).join(', '),
        summary.records ? `${amount(summary.records, 'record')} in ${amount(summary.files, 'file')}` : amount(summary.files, 'file'),
    ].filter(Boolean).join(' · ');
}

/**
 * @param {Report} report
 * @param {View[]} views
 * @param {View} shown
 */
function heading(report, views, shown) {
    const otherTheme = currentTheme() === 'dark' ? 'light' : 'dark';
    const switchTheme = () => {
        remember({ theme: otherTheme });
        saveState();
        show(report);
    };

    return html('header', {},
        html('div', { class: 'identity' },
            html('h1', {}, html('span', { class: 'brand' }, 'lagstitch'), nameOf(report)),
            html('p', {}, describe(report), isAbridged(report) && [' · ', html('a', { href: linkTo('inputs') }, 'abridged')])),
        html('button', { class: 'theme', click: switchTheme, title: `Switch to the ${otherTheme} theme` },
            otherTheme === 'dark' ? 'Dark' : 'Light'),
        html('nav', { 'aria-label': 'Views' }, views.map((view) =>
            html('a', { 'href': linkTo(view.name), 'aria-current': view === shown && 'page' }, view.title))));
}

/** @param {Report} report */
function show(report) {
    loadState();

    const views = VIEWS.filter((view) => view.applies(report));
    const view = views.find(({ name }) => name === getText('view')) ?? views[0];

    document.documentElement.dataset.theme = currentTheme();
    document.title = visible(`${view.title} · ${nameOf(report)} · lagstitch`);
    document.getElementById('app')?.remove();
    document.body.append(html('div', { id: 'app', class: `app-${view.name}` },
        heading(report, views, view), html('main', {}, view.render(report))));
    returnToPlace();
}

const report = readReport();

setOrigin(report.about.origin);
show(report);
addEventListener('hashchange', () => show(report));
prefersDark.addEventListener('change', () => show(report));

// Going back should find the view as it was left. The browser's own attempt comes before the view is there.
history.scrollRestoration = 'manual';
addEventListener('scroll', () => remember({}));
addEventListener('click', (event) => event.target instanceof Element && event.target.closest('a') && saveState(), true);
