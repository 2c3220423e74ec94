// What was read, as what, and what was skipped or left out of this file.
/** @import { Report, Source, View } from '../data/types' */
import { html, panel, table } from '../dom.js';
import { count, date, size, timeOfDay } from '../format.js';
import { listAbridgements } from '../parts/abridgement.js';

/** @param {string[]} sentences */
function bullets(sentences) {
    return html('ul', {}, sentences.map((sentence) => html('li', {}, sentence)));
}

/** @param {Source} source */
function rowOf(source) {
    const start = source.start ?? NaN;

    return [
        html('span', { class: 'path', title: source.path }, source.label, source.stream && ` (${source.stream})`),
        html('code', {}, source.layout),
        count(source.records),
        size(source.bytes),
        `${date(start)} ${timeOfDay(start, 0)}`,
        timeOfDay(source.end ?? NaN, 0),
    ];
}

/** @param {Report} report */
function describeFile(report) {
    const { about } = report;
    const missing = listAbridgements(report);
    const masking = about.masksSecrets
        ? 'Passwords and tokens are masked where they were recognised. Look it over before you pass it on; --redact masks more.'
        : 'Passwords and tokens were left in it (--keep-secrets).';
    const notices = /** @type {HTMLTemplateElement} */ (document.getElementById('notices')).content.textContent;

    return panel('This file', null,
        html('p', {}, `Written by lagstitch ${about.version}. Times are in UTC. ${masking}`),
        missing.length > 0 && [
            html('p', { class: 'warning' },
                `It is abridged to stay within ${size(about.budget)} (--max-html). All that the findings refer to is here, `
                + 'and the charts count everything in their run. It has:'),
            bullets(missing),
        ],
        html('details', {}, html('summary', {}, 'Licences of d3 and dagre, which it contains'), html('pre', {}, notices)));
}

/** @param {Report} report */
function render(report) {
    const { errors, remarks } = report.about;
    const first = report.sources[0];
    const folder = first?.path.slice(0, first.path.length - first.label.length);

    return html('div', { class: 'stack' },
        errors.length > 0 && panel('Could not be read', null, bullets(errors)),
        panel('Skipped, repaired or guessed', null, remarks.length ? bullets(remarks) : html('p', {}, 'Nothing.')),
        panel('Read', folder ? `In ${folder}` : null,
            table(['File', 'Read as', '#Records or spans', '#Size', 'From', 'To'], report.sources.map(rowOf))),
        describeFile(report));
}

/** @type {View} */
export const inputsView = { name: 'inputs', title: 'Inputs', applies: () => true, render };
