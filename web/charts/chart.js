// What the SVG charts share: fitting their box, axes, and rows with labels.
/** @import { Child } from '../dom.js' */
/** @import { Tick } from './ticks.js' */
import { html, svg } from '../dom.js';
import { BOLD_FONT, fit, FONT, widthOf } from './text.js';

/** @typedef {(value: number) => number} Scale */

export const AXIS_HEIGHT = 22;
export const AXIS_WIDTH = 56;
export const TICK_SPACING = 85;
export const RIGHT_MARGIN = 24;

const GAP = 8;
const BASELINE = 4;
const LARGEST_SHARE_FOR_LABELS = 0.42;

/**
 * Draws again whenever its width changes.
 * @param {string} description for those who cannot see it
 * @param {number} height
 * @param {(width: number) => (Child | Child[])[]} draw
 */
export function chart(description, height, draw) {
    const picture = svg('svg', { height, 'role': 'group', 'aria-label': description });
    const box = html('div', { class: 'chart' }, picture);
    let drawnWidth = 0;

    new ResizeObserver(() => {
        if (box.clientWidth && box.clientWidth !== drawnWidth) {
            drawnWidth = box.clientWidth;
            picture.replaceChildren(svg('g', {}, ...draw(drawnWidth)));
        }
    }).observe(box);
    return box;
}

/**
 * @param {number} from
 * @param {number} to
 * @param {number} start in pixels
 * @param {number} end
 * @returns {Scale}
 */
export function linear(from, to, start, end) {
    return (value) => start + ((value - from) / (to - from || 1)) * (end - start);
}

/**
 * @param {Tick[]} ticks
 * @param {Scale} x
 * @param {number} bottom
 */
export function bottomAxis(ticks, x, bottom) {
    return svg('g', { class: 'axis' }, ticks.flatMap(({ value, label }) => [
        svg('line', { x1: x(value), x2: x(value), y1: 0, y2: bottom + BASELINE }),
        svg('text', { 'x': x(value), 'y': bottom + AXIS_HEIGHT - BASELINE, 'text-anchor': 'middle' }, label),
    ]));
}

/**
 * @param {Tick[]} ticks
 * @param {Scale} y
 * @param {number} right
 */
export function leftAxis(ticks, y, right) {
    return svg('g', { class: 'axis' }, ticks.flatMap(({ value, label }) => [
        svg('line', { x1: AXIS_WIDTH - BASELINE, x2: right, y1: y(value), y2: y(value) }),
        svg('text', { 'x': AXIS_WIDTH - GAP, 'y': y(value) + BASELINE, 'text-anchor': 'end' }, label),
    ]));
}

/**
 * @param {string[]} labels
 * @param {number} width of the chart
 * @returns {number} where the rows' data may start
 */
export function roomForLabels(labels, width) {
    const longest = Math.max(...labels.map((label) => widthOf(label, BOLD_FONT)));

    return Math.min(longest, width * LARGEST_SHARE_FOR_LABELS) + 2 * GAP;
}

/**
 * @param {string} label
 * @param {number} room from roomForLabels()
 * @param {number} middle of the row
 * @param {boolean} standsOut
 */
export function rowLabel(label, room, middle, standsOut = false) {
    return svg('text', { 'x': room - GAP, 'y': middle + BASELINE, 'text-anchor': 'end', 'class': standsOut && 'strong' },
        fit(label, room - GAP, standsOut ? BOLD_FONT : FONT), svg('title', {}, label));
}

/**
 * @param {string} text
 * @param {number} x
 * @param {number} middle
 */
export function valueLabel(text, x, middle) {
    return svg('text', { x: x + BASELINE, y: middle + BASELINE, class: 'value' }, text);
}

/**
 * The shape with a tip, and as a link if there is one. Links in charts are left out of the tab order.
 * @param {SVGElement} shape
 * @param {string} tip
 * @param {string | null} href
 */
export function withTip(shape, tip, href) {
    shape.append(svg('title', {}, tip));
    return href ? svg('a', { href, tabindex: -1 }, shape) : shape;
}

/**
 * What stands out differs in shape as well as in colour.
 * @param {number} x
 * @param {number} y
 * @param {boolean} standsOut
 */
export function marker(x, y, standsOut) {
    if (standsOut) {
        return svg('path', { class: 'dot outstanding', d: `M${x} ${y - 4.5}l4.5 4.5-4.5 4.5-4.5-4.5z` });
    }
    return svg('circle', { class: 'dot', cx: x, cy: y, r: 2.6 });
}
