// The report: what its heading says, and the view that the link names.
/** @import { Report, Source, View } from './data/types' */
import { readReport } from './data/read.js';
import { html } from './dom.js';
import { amount, date, DAY, duration, SECOND, setOrigin, sinceEpoch, timeOf, timeOfDay } from './format.js';
import { showFrame, startPage } from './frame.js';
import { isAbridged } from './parts/abridgement.js';
import { getText, linkTo, loadState } from './state.js';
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

/** @param {Report} report */
function show(report) {
    loadState();

    const views = VIEWS.filter((view) => view.applies(report));
    const view = views.find(({ name }) => name === getText('view')) ?? views[0];
    const abridged = isAbridged(report) ? [' · ', html('a', { href: linkTo('inputs') }, 'abridged')] : [];

    showFrame({ name: nameOf(report), description: [describe(report), ...abridged], tabs: views, shown: view }, () => view.render(report));
}

const report = readReport();

setOrigin(report.about.origin);
startPage(() => show(report));
