// The ranked findings, each with its picture and its evidence.
/** @import { Evidence, Finding, Report, View } from '../data/types' */
import { drawPicture } from '../charts/pictures.js';
import { bullets, html, panel } from '../dom.js';
import { amount, duration, percent, plural, SECOND } from '../format.js';
import { describeReplay, listFixes } from '../parts/fixes.js';
import { excerptRow } from '../parts/lines.js';
import { linkTo, linkToFinding } from '../state.js';
import { whatIfView } from './whatif.js';

/** Of an alarm. The rest, and all of a note, start folded. */
const EVIDENCE_SHOWN = 2;
const ERRORS_SHOWN = 3;
const FIXES_SHOWN = 5;

const SEVERITY_LABELS = new Map([['failure', '✕ Failure'], ['problem', '▲ Problem'], ['note', 'Note']]);

/**
 * @param {Finding} finding
 * @param {Evidence} evidence
 */
function showEvidence(finding, evidence) {
    const href = linkToFinding(finding, evidence.span ?? finding.focus, evidence.line);
    const rows = evidence.line
        ? evidence.context.map((line) => excerptRow(line, line === evidence.line))
        : [html('div', { class: 'line cited' }, html('span', { class: 'message' }, evidence.text))];
    const place = evidence.site ? `${evidence.place}, from ${evidence.site}` : evidence.place;

    return html('div', { class: 'excerpt' }, html(href ? 'a' : 'span', { class: 'place', href }, place), rows);
}

/** @param {Finding} finding */
function showAllEvidence(finding) {
    const excerpts = finding.evidence.map((evidence) => showEvidence(finding, evidence));
    const shown = finding.severity === 'note' ? 0 : EVIDENCE_SHOWN;
    const folded = excerpts.slice(shown);

    return html('div', { class: 'evidence' }, excerpts.slice(0, shown),
        folded.length > 0 && html('details', {},
            html('summary', {}, `${shown ? 'More evidence' : 'Evidence'} (${folded.length})`), folded));
}

/**
 * @param {Report} report
 * @param {Finding} finding
 */
function describeRuns(report, { runNames }) {
    if (runNames.length > 1) {
        return `Seen in ${runNames.length} runs; worst in ${runNames[0] ?? 'the unnamed one'}. `;
    }
    return runNames[0] && report.summary.runs > 1 ? `In ${runNames[0]}: ` : '';
}

/** @param {Finding} finding */
function showCost(finding) {
    const words = finding.severity === 'note' ? '' : ' lost';

    return finding.lost > 0 && html('span', { class: 'cost' },
        html('b', {}, duration(finding.lost)), finding.requests ? `${words} per request` : words);
}

/**
 * @param {Report} report
 * @param {Finding} finding
 */
function showFinding(report, finding) {
    const href = linkToFinding(finding);

    return html('article', { class: `finding ${finding.severity}` },
        html('div', { class: 'words' },
            html('p', { class: 'badges' },
                html('span', { class: 'rank' }, String(finding.rank)),
                html('span', { class: 'severity' }, SEVERITY_LABELS.get(finding.severity)),
                showCost(finding),
                html('span', { class: 'kind' }, finding.kind)),
            html('h2', {}, html(href ? 'a' : 'span', { href }, finding.title)),
            html('p', {}, describeRuns(report, finding), finding.detail),
            finding.inferred && html('p', { class: 'inferred' }, html('b', {}, 'Guessed: '), finding.inferred),
            html('p', { class: 'next' },
                href && html('a', { class: 'button', href }, 'Show on the timeline'),
                finding.command && html('code', {}, finding.command))),
        drawPicture(finding),
        showAllEvidence(finding));
}

/** @param {Report} report */
function showBreakdown({ summary }) {
    const noun = summary.types.find((type) => type.kind === 'work')?.type;
    const labels = new Map([
        ['before_work_s', `before the first ${noun}`],
        ['working_s', `running ${plural(noun ?? '')}`],
        ['between_work_s', 'between them'],
        ['after_work_s', 'after the last'],
    ]);
    const parts = Object.entries(summary.breakdown ?? {}).filter(([, seconds]) => seconds > 0);
    const total = d3.sum(parts, ([, seconds]) => seconds);

    return Boolean(noun && total) && html('section', { class: 'panel' },
        html('h2', {}, summary.runs > 1 ? 'Where the time went, summed over the runs' : 'Where the time went'),
        parts.map(([key, seconds]) => html('div', { class: 'share' },
            html('span', {}, labels.get(key)),
            html('progress', { value: seconds, max: total }),
            html('span', { class: 'number' }, `${duration(seconds * SECOND)} (${percent(seconds / total)})`))));
}

/** @param {Report} report */
function showFixes(report) {
    const { fixes, runs, replay_error: error } = report.summary;

    return fixes.length > 0 && panel('Fixes', `By the time that each alone would save. ${describeReplay(error ?? 0)}`,
        listFixes(report, fixes.slice(0, FIXES_SHOWN), { withRuns: runs > 1 }),
        whatIfView.applies(report) && html('p', {}, html('a', { href: linkTo('whatif') }, 'What if'), ' has all the predictions.'));
}

/** @param {Report} report */
function showAllClear({ summary, runs }) {
    let words = 'No failure was found, and nothing lost much time against its peers.';

    if (!summary.start) {
        words = 'No record has a time stamp, so nothing could be timed.';
    } else if (runs.length > 0 && runs.every((run) => run.isActivities)) {
        return panel('Activities have no findings', null, html('p', {}, html('a', { href: linkTo('bottlenecks') }, 'Bottlenecks'), ' shows what held the run up.'));
    } else if (!summary.breakdown && !runs.some((run) => run.isTraced)) {
        words = 'But little could be checked: no id in these logs is both started and finished.';
    }
    return html('section', { class: 'panel all-clear' }, html('h2', {}, 'Nothing stands out'), html('p', {}, words));
}

/** @param {Report} report */
function showVerdicts({ summary }) {
    const lines = summary.verdicts.map(({ run, text, coverage }) =>
        [summary.runs > 1 && run && `${run}:`, text, coverage].filter(Boolean).join(' '));

    return lines.length > 0 && panel('Outcome', null, ...lines.map((line) => html('p', {}, line)));
}

/**
 * @param {string[]} errors
 * @param {boolean} hasAlarms
 */
function showErrors(errors, hasAlarms) {
    return html('section', { class: 'panel warning' },
        html('h2', {}, '▲ This diagnosis is incomplete'),
        bullets(errors.slice(0, ERRORS_SHOWN)),
        errors.length > ERRORS_SHOWN && html('p', {}, html('a', { href: linkTo('inputs') }, 'See the other errors.')),
        !hasAlarms && html('p', {}, 'What could be checked raised no alarm. That does not show that all is well.'));
}

/** @param {Report} report */
function render(report) {
    const unshown = report.summary.findings - report.findings.length;
    const errors = report.about.errors;
    const alarms = report.findings.filter((finding) => finding.severity !== 'note');
    const notes = report.findings.filter((finding) => finding.severity === 'note');
    const hasAlarms = alarms.length > 0;

    return html('div', { class: 'stack' },
        showVerdicts(report),
        errors.length > 0 ? showErrors(errors, hasAlarms) : !hasAlarms && showAllClear(report),
        alarms.map((finding) => showFinding(report, finding)),
        showFixes(report),
        notes.map((finding) => showFinding(report, finding)),
        unshown > 0 && html('p', { class: 'hint' }, `${amount(unshown, 'lesser finding')} left out; --top keeps more.`),
        showBreakdown(report));
}

/** @type {View} */
export const findingsView = { name: 'findings', title: 'Findings', applies: () => true, render };
