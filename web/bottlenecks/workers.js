// The panel of the worker timeline: its controls, its legend, and the words for a stretch.
/** @import { Lanes, Run } from '../data/types' */
/** @import { Spot, Workers } from './model.js' */
import { button, listKeys, pressKey, zoomButtons } from '../canvas/controls.js';
import { listenToPointer } from '../canvas/pointer.js';
import { html, panel } from '../dom.js';
import { amount, count, duration, finePercent, moment, shorten } from '../format.js';
import { getText, linkTo } from '../state.js';
import { heatSwatches, swatch } from './heat.js';
import { stretchOf, weightOf } from './model.js';
import { MOST_MESSAGES_DRAWN } from './painter.js';
import { KEYS, LaneStage } from './stage.js';

const LONGEST_NAME = 120;

/** A start is told to so many parts of the stretch. */
const PARTS_OF_A_STRETCH = 10;

/**
 * @param {Workers} workers
 * @param {Spot} spot
 * @returns {string[]} what it is, where and when, and how critical
 */
function describe({ rows, dataflow }, spot) {
    const stretch = stretchOf(spot);
    const { start, end, kind, type, operator, score } = stretch;
    const row = rows.find(({ lane }) => lane === spot.lane);
    const worker = shorten(spot.lane.worker, LONGEST_NAME) + (row && row.lanes > 1 ? `, lane ${row.number}` : '');
    const what = shorten(operator ? `${type} in ${operator}` : type, LONGEST_NAME);
    const isMerged = stretch.count > 1;
    const share = finePercent(weightOf(stretch) / (dataflow.end - dataflow.start));
    const paths = `On ${finePercent(score)} of the critical paths${isMerged ? ' on average' : ''}; participation ${share}.`;

    return [
        isMerged ? `${count(stretch.count)} merged stretches, ${kind === 'work' ? 'the longest' : 'mostly'} ${what}` : what,
        `${duration(end - start)} from ${moment(start, (end - start) / PARTS_OF_A_STRETCH || 1)} on ${worker}.`,
        kind === 'waiting' && !isMerged ? 'Waiting is never critical.' : (dataflow.hasPath ? paths : ''),
    ];
}

/**
 * @param {Run} run
 * @param {Workers} workers
 */
function describeSelection(run, workers) {
    if (!workers.selected) {
        return html('p', { class: 'hint' }, 'Select a stretch to see what it is.');
    }

    const [what, ...sentences] = describe(workers, workers.selected);
    const { start, end } = stretchOf(workers.selected);
    const href = linkTo('timeline', { run: run.index, from: Math.floor(start), to: Math.ceil(end) });

    return html('p', {}, html('b', {}, what), ` · ${sentences.join(' ')} `, run.spans.length > 0 && html('a', { href }, 'Show the spans of that time'));
}

/** @param {Lanes} data */
function describeOmissions({ lanes, laneCount, stretchCount, exactCount, messages, messageCount }) {
    const isMerged = lanes.some((lane) => lane.stretches.some((stretch) => stretch.count > 1));

    return [
        lanes.length < laneCount && `Only the ${count(lanes.length)} most critical of ${amount(laneCount, 'lane')} are in this file.`,
        isMerged && `${count(exactCount)} of ${amount(stretchCount, 'stretch')} are as they were: the most critical and the longest. `
        + 'The others are merged with their neighbours.',
        messages.length < messageCount && `Only messages on critical paths are kept, the most critical first: ${count(messages.length)} of ${count(messageCount)}.`,
        messages.length > MOST_MESSAGES_DRAWN && `Messages are drawn once no more than ${MOST_MESSAGES_DRAWN} are in view.`,
    ].filter(Boolean).join(' ');
}

/** @param {LaneStage} stage */
function createToolbar(stage) {
    const { workers } = stage;
    const order = button('By name', 'Order the workers by name', () => workers.toggleOrder());
    const refresh = () => order.setAttribute('aria-pressed', String(getText('order') === 'name'));

    workers.listeners.push(refresh);
    refresh();
    return html('div', { class: 'toolbar' },
        zoomButtons(stage),
        workers.dataflow.hasPath && [order, button('Most critical', 'Go to the next most critical stretch (N)', () => workers.goToNextCritical())]);
}

/**
 * @param {Run} run
 * @param {Workers} workers
 */
export function showWorkers(run, workers) {
    const stage = new LaneStage(workers);
    const selection = html('div', { 'class': 'selection', 'aria-live': 'polite' }, describeSelection(run, workers));
    const tip = listenToPointer(stage, {
        describe: (x, y) => {
            const spot = stage.hit(x, y);

            return spot ? describe(workers, spot).join('\n').trim() : '';
        },
        click: (event) => workers.select(stage.hit(event.offsetX, event.offsetY)),
        goToSelection: () => workers.goToSelection(),
    });
    const hint = workers.dataflow.hasPath
        ? 'Shaded by how many of the whole run\'s critical paths run through each stretch.'
        : 'Nothing is shaded, as the whole run has no path.';

    workers.listeners.push((change) => change === 'selection' && selection.replaceChildren(describeSelection(run, workers)));
    return panel('Worker timeline', hint, html('div', { class: 'workers', keydown: (event) => pressKey(KEYS, stage, event) },
        createToolbar(stage),
        html('p', { class: 'legend' }, heatSwatches(), swatch('waiting', 'waiting'), swatch('unknown', 'unknown'), swatch('sent', 'message')),
        html('div', { class: 'frame-of-lanes' }, stage.element),
        selection,
        html('p', { class: 'hint omissions' }, describeOmissions(workers.data)),
        html('div', { class: 'keys' }, listKeys(KEYS)),
        tip));
}
