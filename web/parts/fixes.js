// Fixes, ranked by what each would save.
/** @import { Fix, Report, Run } from '../data/types' */
import { html } from '../dom.js';
import { duration, finePercent, percent, SECOND } from '../format.js';
import { linkToSpan } from '../state.js';

const DOUBTFUL_ERROR = 0.1;

/** @param {number} error as a share of the run */
export function describeReplay(error) {
    const caveat = Math.abs(error) > DOUBTFUL_ERROR ? ', so take the predictions as hints only' : '';

    return `The unchanged replay is ${finePercent(Math.abs(error))} off${caveat}.`;
}

/**
 * @param {Report} report
 * @param {Fix['evidence'][number]} evidence
 */
function showEvidence({ sources }, { file, line, text }) {
    const label = sources.find(({ path }) => path === file)?.label ?? file;

    return html('p', { class: 'hint' }, `${text} `, html('code', {}, line ? `${label}:${line}` : label));
}

/**
 * @param {Report} report
 * @param {Fix[]} fixes
 * @param {{ run?: Run, withRuns?: boolean }} settings with a run, savings are also shares of that
 */
export function listFixes(report, fixes, { run, withRuns }) {
    const whole = run?.prediction?.actual_s;

    return html('ol', { class: 'fixes' }, fixes.map((fix) => {
        const home = run ?? report.runs.find(({ name, isStated }) => isStated && name === fix.run);
        const span = home?.spans.find(({ name }) => name === fix.subject);

        return html('li', {},
            html('span', { class: 'number' }, html('b', {}, duration(fix.saved_s * SECOND)), whole ? ` (${percent(fix.saved_s / whole)})` : null),
            html('progress', { 'value': fix.saved_s, 'max': whole ?? fixes[0].saved_s, 'aria-hidden': 'true' }),
            html('div', {},
                html(span ? 'a' : 'span', { href: span && linkToSpan(span) }, fix.title),
                withRuns && fix.run && `, in ${fix.run}`,
                fix.evidence.map((evidence) => showEvidence(report, evidence))));
    }));
}
