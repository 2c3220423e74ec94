// What one run would have taken with other numbers of cores, or after a fix.
/** @import { Prediction, Report, View } from '../data/types' */
import { drawCurve } from '../charts/curve.js';
import { html, panel, table } from '../dom.js';
import { amount, count, duration, percent, SECOND } from '../format.js';
import { explainNoDataflow } from '../parts/dataflow.js';
import { describeReplay, listFixes } from '../parts/fixes.js';
import { explainEmptyRun, runPicker } from '../parts/pickers.js';
import { currentRun } from '../state.js';

/**
 * @param {number} seconds
 * @param {number} actual
 */
function describeChange(seconds, actual) {
    const change = Math.abs(seconds - actual);

    return change ? `${duration(change * SECOND)} (${percent(change / actual)}) ${seconds < actual ? 'less' : 'more'}` : 'the same';
}

/** @param {Prediction} prediction */
function showCurve(prediction) {
    const rows = prediction.curve.map(({ cores, workers, predicted_s: seconds }) => [
        html('span', { 'aria-current': cores === prediction.cores && 'true' }, count(cores)),
        count(Number(workers.toFixed(1))),
        duration(seconds * SECOND),
        cores === prediction.cores ? 'as it had' : describeChange(seconds, prediction.actual_s),
    ]);

    return panel('With other numbers of cores', 'Each piece of work keeps its duration, so more cores shorten only the queues.',
        html('div', { class: 'columns cores' },
            html('div', {}, drawCurve(prediction), html('p', { class: 'axis-title' }, 'Cores')),
            table(['#Cores', '#Workers', '#Predicted', '#Change'], rows)));
}

/** @param {Report} report */
function render(report) {
    const run = currentRun(report, (own) => own.prediction);
    const prediction = run.prediction;
    const runs = runPicker(report, run, 'whatif');

    if (!prediction) {
        return explainEmptyRun(report, run, 'whatif', explainNoDataflow(report, run));
    }
    return html('div', { class: 'stack' },
        runs && html('div', { class: 'toolbar' }, runs),
        panel(`The run took ${duration(prediction.actual_s * SECOND)}${prediction.cores ? ` on ${amount(prediction.cores, 'core')}` : ''}`, null,
            html('p', { class: 'replay' },
                `${describeReplay(prediction.replay_error)} It takes ${duration(prediction.replayed_s * SECOND)}. `,
                html('code', {}, 'lagstitch whatif'), ' tries changes of your own.')),
        prediction.fixes.length
            ? panel('Fixes', 'By the time that each alone would save. The savings do not add up.', listFixes(report, prediction.fixes, { run }))
            : panel('Fixes', 'None of those tried would save a hundredth of the run.'),
        prediction.curve.length > 0 && showCurve(prediction));
}

/** @type {View} */
export const whatIfView = {
    name: 'whatif',
    title: 'What if',
    applies: (report) => report.runs.some((run) => run.prediction),
    render,
};
