// The dashboard's pie: where the manager's own time went.
/** @import { Moment } from '../data/types' */
import { withTip } from '../charts/chart.js';
import { html, panel, svg } from '../dom.js';
import { percent } from '../format.js';

/** @typedef {{ label: string, colour: string, share: number }} Slice */

const RADIUS = 44;
const SIDE = 128;

const ACTIVITIES = [
    { label: 'Sending inputs', colour: 'var(--heat-2)', keys: ['sending_s'] },
    { label: 'Receiving outputs', colour: 'var(--heat-3)', keys: ['receiving_s'] },
    { label: 'Status messages', colour: 'var(--hue-1)', keys: ['messages_s'] },
    { label: 'Bookkeeping', colour: 'var(--hue-2)', keys: ['bookkeeping_s', 'scheduling_s'] },
    { label: 'The application', colour: 'var(--data)', keys: ['application_s'] },
    { label: 'Waiting for workers', colour: 'var(--idle)', keys: ['polling_s'] },
];

/**
 * Without the manager's own account, the tasks tell what their files took.
 * @param {Moment} moment
 * @returns {Slice[]}
 */
function slicesOf({ manager_time: spent, transfer_share: transfer, think_share: think }) {
    const sum = (/** @type {string[]} */ keys) => keys.reduce((total, key) => total + (spent[key] ?? 0), 0);
    const total = sum(Object.keys(spent));

    if (total > 0) {
        return ACTIVITIES.map(({ label, colour, keys }) => ({ label, colour, share: sum(keys) / total }));
    }
    if (transfer === null) {
        return [];
    }
    return [
        { label: 'Moving files', colour: 'var(--heat-3)', share: transfer },
        ...(think === null ? [] : [{ label: 'Thinking', colour: 'var(--data)', share: Math.min(think, 1 - transfer) }]),
        { label: 'All else', colour: 'var(--idle)', share: Math.max(1 - transfer - (think ?? 0), 0) },
    ];
}

/**
 * Each slice is a dash on a circle of length 1, so a whole one needs no special case.
 * @param {Slice[]} slices
 */
function drawPie(slices) {
    let passed = 0;

    return svg('svg', { 'width': SIDE, 'height': SIDE, 'role': 'img', 'aria-label': 'The shares of the list beside it' },
        svg('g', { transform: `translate(${SIDE / 2} ${SIDE / 2}) rotate(-90)` }, slices.map(({ label, colour, share }) => {
            const slice = svg('circle', { 'r': RADIUS, 'pathLength': 1, 'stroke-dasharray': `${share} 1`, 'stroke-dashoffset': -passed });

            slice.style.stroke = colour;
            passed += share;
            return withTip(slice, `${label}: ${percent(share)}`, null);
        })));
}

/** @param {Slice} slice */
function describeSlice({ label, colour, share }) {
    const swatch = html('i');

    swatch.style.background = colour;
    return html('li', {}, swatch, html('span', {}, label), html('b', {}, percent(share)));
}

/** @param {Moment} moment */
export function showManagerTime(moment) {
    const slices = slicesOf(moment);

    if (!slices.length) {
        return panel('The manager’s time', 'None has passed yet.');
    }
    return panel('The manager’s time', 'Since the moment before.',
        html('div', { class: 'pie' }, drawPie(slices), html('ul', {}, slices.map(describeSlice))));
}
