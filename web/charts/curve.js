// The predicted time of a run against its number of cores.
/** @import { Prediction } from '../data/types' */
import { svg } from '../dom.js';
import { amount, count, duration, SECOND } from '../format.js';
import { AXIS_HEIGHT, AXIS_WIDTH, bottomAxis, chart, leftAxis, linear, marker, RIGHT_MARGIN, withTip } from './chart.js';
import { widthOf } from './text.js';
import { durationTicks } from './ticks.js';

const HEIGHT = 250;
const TOP_MARGIN = 26;
const LEFT_MARGIN = 14;
const LABEL_GAP = 8;
const TICKS_UPWARDS = 5;

/**
 * The axis of cores is logarithmic, so each doubling is as far.
 * @param {Prediction} prediction
 */
export function drawCurve({ curve, cores: real }) {
    const points = curve.map(({ cores, predicted_s: seconds }) => ({ cores, time: seconds * SECOND }));
    const longest = Math.max(...points.map(({ time }) => time));
    const y = linear(0, longest, HEIGHT, TOP_MARGIN);
    const had = points.find(({ cores }) => cores === real);

    return chart('Predicted time against cores', HEIGHT + AXIS_HEIGHT, (width) => {
        const scale = linear(Math.log(points[0].cores), Math.log(points[points.length - 1].cores), AXIS_WIDTH + LEFT_MARGIN, width - RIGHT_MARGIN);
        const x = (/** @type {number} */ cores) => scale(Math.log(cores));
        const ticks = points
            .map(({ cores }) => ({ value: cores, label: count(cores) }))
            .filter(({ value, label }, at) => !at || value === real || x(value) - x(points[at - 1].cores) > widthOf(label));

        return [
            bottomAxis(ticks, x, HEIGHT),
            leftAxis(durationTicks(0, longest, TICKS_UPWARDS), y, width - RIGHT_MARGIN),
            had && svg('g', { class: 'real' },
                svg('line', { x1: x(had.cores), x2: x(had.cores), y1: 0, y2: HEIGHT }),
                svg('text', { x: x(had.cores) + LABEL_GAP, y: y(had.time) - LABEL_GAP, class: 'strong' }, `as it had: ${duration(had.time)}`)),
            svg('polyline', { class: 'curve', points: points.map(({ cores, time }) => `${x(cores)},${y(time)}`).join(' ') }),
            points.map(({ cores, time }) => withTip(marker(x(cores), y(time), cores === real), `${amount(cores, 'core')}: ${duration(time)}`, null)),
        ];
    });
}
