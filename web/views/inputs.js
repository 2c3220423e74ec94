// What was read, as what, and what was skipped or left out of this file.
/** @import { Report, Source, View } from '../data/types' */
import { bullets, html, panel, table } from '../dom.js';
import { count, date, size, timeOfDay } from '../format.js';
import { listAbridgements } from '../parts/abridgement.js';
import { licences } from '../parts/licences.js';

/** A layout shows how stamps are written with one sample, which would pass for a time from the file. */
const SAMPLE_STAMP = /10:00:00|100000|1711360800/;

const FIELDS_OF_SAMPLE = new Map([
    ['1711360800', 'UNIX-TIME'], ['10:00:00', 'hh:mm:ss'], ['100000', 'hhmmss'],
    ['2024', 'YYYY'], ['24', 'YY'], ['03', 'MM'], ['Mar', 'MMM'], ['25', 'DD'], ['Mon', 'DDD'],
]);
const SAMPLE_FIELD = new RegExp([...FIELDS_OF_SAMPLE.keys()].join('|'), 'g');

/** @param {string} layout */
function asPattern(layout) {
    return SAMPLE_STAMP.test(layout) ? layout.replace(SAMPLE_FIELD, (field) => FIELDS_OF_SAMPLE.get(field) ?? field) : layout;
}

/** @param {Source} source */
function rowOf(source) {
    const start = source.start ?? NaN;

    return [
        html('span', { class: 'path', title: source.path }, source.label, source.stream && ` (${source.stream})`),
        html('code', {}, asPattern(source.layout)),
        count(source.records),
        size(source.bytes),
        `${date(start)} ${timeOfDay(start, 0)}`,
        timeOfDay(source.end ?? NaN, 0),
    ];
}

/**
 * It comes first, since the heading's "abridged" leads here.
 * @param {Report} report
 */
function describeAbridgement(report) {
    const missing = listAbridgements(report);

    return missing.length > 0 && panel('Abridged', null,
        html('p', {},
            `This file is abridged to stay within ${size(report.about.budget)} (--max-html). All that the findings refer to is here, `
            + 'and the charts of Findings, Requests and Bottlenecks count everything in their run. It has:'),
        bullets(missing));
}

/** @param {Report} report */
function describeFile({ about }) {
    const masking = about.masksSecrets
        ? 'Passwords and tokens are masked where they were recognised. Look it over before you pass it on; --redact masks more.'
        : 'Passwords and tokens were left in it (--keep-secrets).';

    return panel('This file', null,
        html('p', {}, `Written by lagstitch ${about.version}. Times are in UTC. ${masking}`),
        licences('it'));
}

/** @param {Report} report */
function render(report) {
    const { errors, remarks } = report.about;
    const first = report.sources[0];
    const folder = first?.path.slice(0, first.path.length - first.label.length);

    return html('div', { class: 'stack' },
        describeAbridgement(report),
        errors.length > 0 && panel('Errors', null, bullets(errors)),
        panel('Skipped, repaired or guessed', null, remarks.length ? bullets(remarks) : html('p', {}, 'Nothing.')),
        panel('Read', folder ? `In ${folder}` : null,
            table(['File', 'Read as', '#Items', '#Size', 'From', 'To'], report.sources.map(rowOf))),
        describeFile(report));
}

/** @type {View} */
export const inputsView = { name: 'inputs', title: 'Inputs', applies: () => true, render };
