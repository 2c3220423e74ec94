// Reads the report's data, and links it up.
/** @import { Evidence, Finding, Report, Run, Source } from './types' */
import { SECOND } from '../format.js';
import { Lines } from './lines.js';
import { readPart } from './parts.js';
import { readRuns } from './runs.js';

/** @returns {Map<number, Source>} */
function readSources() {
    const sources = readPart('sources').sort((a, b) => a.id - b.id);
    let shared = sources[0]?.path ?? '';

    for (const source of sources) {
        while (!source.path.startsWith(shared)) {
            shared = shared.slice(0, -1);
        }
    }

    const folder = shared.lastIndexOf('/') + 1;
    return new Map(sources.map((source) => [source.id, { ...source, label: source.path.slice(folder) }]));
}

/**
 * @param {any} cited as `diagnose --json` has it
 * @param {any} citation
 * @param {{ run: Run | null, lines: Lines, sources: Map<number, Source> }} tables
 * @returns {Evidence}
 */
function evidenceOf(cited, citation, { run, lines, sources }) {
    const label = sources.get(citation.source)?.label;
    const context = citation.lines.map((/** @type {number} */ index) => lines.at(index));

    return {
        place: cited.line ? `${label}:${cited.line}` : `${label}, byte ${cited.offset}`,
        site: cited.caller ?? cited.site ?? null,
        text: cited.text,
        span: run?.byId[citation.span] ?? null,
        line: context[citation.own] ?? null,
        context,
    };
}

/**
 * @param {any} item as `diagnose --json` has it
 * @param {any} exhibit
 * @param {{ run: Run | null, lines: Lines, sources: Map<number, Source> }} tables
 * @returns {Finding}
 */
function findingOf(item, exhibit, tables) {
    const run = tables.run;
    const dots = exhibit.picture.dots.map((/** @type {number[]} */ [x, y, span, standsOut]) =>
        ({ x, y, span: run?.byId[span] ?? null, standsOut: Boolean(standsOut) }));

    return {
        ...item,
        run,
        lost: item.lost_s * SECOND,
        runNames: item.runs.map((/** @type {any} */ loss) => loss.run),
        focus: run?.byId[exhibit.focus] ?? null,
        start: exhibit.start ?? NaN,
        end: exhibit.end ?? NaN,
        command: exhibit.command,
        picture: { ...exhibit.picture, dots },
        evidence: item.evidence.map((/** @type {any} */ cited, /** @type {number} */ index) =>
            evidenceOf(cited, exhibit.citations[index], tables)),
    };
}

/** @returns {Report} */
export function readReport() {
    const strings = readPart('strings');
    const sources = readSources();
    const lines = new Lines(sources, strings);
    const templates = readPart('templates').map(([first, level, count, counts]) =>
        ({ text: lines.templateOf(first), first: lines.at(first), level, count, counts }));

    const runs = readRuns(strings);
    const [summary, ...items] = readPart('diagnosis');
    const findings = readPart('exhibits')
        .sort((a, b) => a.rank - b.rank)
        .map((exhibit, index) => findingOf(items[index], exhibit, { run: runs[exhibit.run] ?? null, lines, sources }));

    return {
        summary, findings, runs, strings, lines, templates,
        about: readPart('about')[0],
        types: readPart('types'),
        managers: readPart('capacities'),
        sources: [...sources.values()],
    };
}
