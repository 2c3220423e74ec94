// Durations on a logarithmic axis. Dragging over it chooses a range of whole bins.
/** @import { Latencies } from '../data/types' */
import { svg } from '../dom.js';
import { count, duration } from '../format.js';
import { AXIS_HEIGHT, AXIS_WIDTH, bottomAxis, chart, leftAxis, linear, RIGHT_MARGIN, TICK_SPACING, withTip } from './chart.js';
import { logarithmicTicks, numberTicks } from './ticks.js';

/** @typedef {[number, number]} Bins the first, and the one after the last */

const HEIGHT = 150;
const TOP_MARGIN = 8;

/** One slow request among thousands must still show. */
const LOWEST_BAR = 3;

/**
 * Where a bin starts.
 * @param {Latencies} latencies
 * @param {number} bin
 */
export function edgeOf({ floor, spread, bins }, bin) {
    return floor * Math.max(spread.greatest / floor, 2) ** (bin / bins.length);
}

/**
 * @param {number} width
 * @param {Latencies} latencies
 * @param {Bins | null} chosen
 * @param {(bins: Bins | null) => void} choose
 */
function drawBrush(width, { bins }, chosen, choose) {
    const x = linear(0, bins.length, AXIS_WIDTH, width - RIGHT_MARGIN);
    const binAt = linear(x(0), x(bins.length), 0, bins.length);
    const layer = d3.select(svg('g', { class: 'brush' }));
    const brush = d3.brushX().extent([[x(0), 0], [x(bins.length), HEIGHT]]);
    const show = (/** @type {Bins | null} */ range) => layer.call(brush.move, range && [x(range[0]), x(range[1])]);

    layer.call(brush);
    show(chosen);
    brush.on('end', () => {
        const { selection, sourceEvent } = d3.event;

        if (sourceEvent && sourceEvent.type !== 'end') {
            /** @type {Bins | null} */
            const range = selection && [Math.floor(binAt(selection[0])), Math.ceil(binAt(selection[1]))];

            show(range);
            choose(range);
        }
    });
    return layer.node();
}

/**
 * @param {Latencies} latencies
 * @param {() => Bins | null} getChosen
 * @param {(bins: Bins | null) => void} choose
 */
export function drawHistogram(latencies, getChosen, choose) {
    const { bins, floor } = latencies;
    const ceiling = edgeOf(latencies, bins.length);
    const y = linear(0, Math.max(...bins), HEIGHT, TOP_MARGIN);

    return chart('Histogram of durations', HEIGHT + AXIS_HEIGHT, (width) => {
        const x = linear(0, bins.length, AXIS_WIDTH, width - RIGHT_MARGIN);
        const byDuration = d3.scaleLog([floor, ceiling], [x(0), x(bins.length)]);

        return [
            bottomAxis(logarithmicTicks(floor, ceiling, width / TICK_SPACING + 1), (value) => byDuration(value) ?? 0, HEIGHT),
            leftAxis(numberTicks(0, Math.max(...bins), Math.min(Math.max(...bins), 3)), y, width - RIGHT_MARGIN),
            bins.map((number, bin) => {
                const height = Math.max(HEIGHT - y(number), LOWEST_BAR);

                return number > 0 && withTip(svg('rect', { class: 'bar', x: x(bin), width: x(1) - x(0) - 1, y: HEIGHT - height, height }),
                    `${count(number)} from ${duration(edgeOf(latencies, bin))}`, null);
            }),
            drawBrush(width, latencies, getChosen(), choose),
        ];
    });
}
