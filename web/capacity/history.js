// A manager's capacity and its slots through time. The axis is logarithmic, as a capacity may change a hundredfold.
/** @import { Moment } from '../data/types' */
import { AXIS_HEIGHT, AXIS_WIDTH, bottomAxis, chart, leftAxis, linear, marker, RIGHT_MARGIN, TICK_SPACING, withTip } from '../charts/chart.js';
import { timeTicks } from '../charts/ticks.js';
import { html, svg } from '../dom.js';
import { timeOf, timeOfDay } from '../format.js';
import { sayCapacity } from './words.js';

const HEIGHT = 170;
const TOP_MARGIN = 10;

/**
 * @param {Moment[]} moments
 * @param {Moment} shown
 * @param {(index: number) => string} link
 */
export function drawHistory(moments, shown, link) {
    const times = moments.map(({ end }) => timeOf(end));
    const powers = moments.flatMap((own) => [own.moving_average, own.slots]).flatMap((value) => (value ? Math.log10(value) : []));
    const lowest = Math.floor(Math.min(0, ...powers));
    const highest = Math.ceil(Math.max(1, ...powers));
    const scale = linear(lowest, highest, HEIGHT, TOP_MARGIN);
    const y = (/** @type {number} */ value) => scale(Math.log10(value));
    const ticks = Array.from({ length: highest - lowest + 1 }, (_, step) => 10 ** (lowest + step)).map((value) => ({ value, label: sayCapacity(value) }));

    const picture = chart('Capacity and slots over time', HEIGHT + AXIS_HEIGHT, (width) => {
        const [first, last] = [times[0], times[times.length - 1]];
        const x = linear(first, last, AXIS_WIDTH, width - RIGHT_MARGIN);
        const line = (/** @type {string} */ kind, /** @type {(moment: Moment) => number | null} */ valueOf) => svg('polyline', {
            class: kind,
            points: moments.flatMap((own, at) => (valueOf(own) ? `${x(times[at])},${y(valueOf(own) ?? 0)}` : [])).join(' '),
        });
        const target = (/** @type {Moment} */ own, /** @type {number} */ at) => {
            const left = (x(times[at - 1] ?? first) + x(times[at])) / 2;
            const right = (x(times[at + 1] ?? last) + x(times[at])) / 2;
            const tip = timeOfDay(times[at], 1) + (own.moving_average ? `: ${sayCapacity(own.moving_average)} tasks at once` : '');

            return withTip(svg('rect', { class: 'moment', x: left, y: 0, width: right - left, height: HEIGHT }), tip, link(at));
        };
        const now = x(timeOf(shown.end));

        return [
            last > first && bottomAxis(timeTicks(first, last, (width - AXIS_WIDTH) / TICK_SPACING), x, HEIGHT),
            leftAxis(ticks, y, width - RIGHT_MARGIN),
            svg('g', { class: 'real' }, svg('line', { x1: now, x2: now, y1: 0, y2: HEIGHT })),
            line('curve slots', (own) => own.slots),
            line('curve', (own) => own.moving_average),
            moments.map((own, at) => (own.moving_average ? marker(x(times[at]), y(own.moving_average), own === shown) : null)),
            moments.map(target),
        ];
    });

    return html('div', { class: 'history' }, picture,
        html('p', { class: 'axis-title' }, html('span', { class: 'stroke' }), 'capacity', html('span', { class: 'stroke slots' }), 'slots'));
}
