// Rows that many spans share. Slivers that touch become one bar, so drawing goes by pixels.
/** @import { Span } from '../data/types' */
/** @import { Painter } from './painter.js' */
import { fit } from '../charts/text.js';
import { hasFailed } from '../parts/spans.js';
import { paintMarks } from './marks.js';
import { BAR_HEIGHT, BAR_TOP, GAP, PATH_HEIGHT } from '../canvas/measures.js';

const WIDEST_SLIVER = 4;
const LEAST_WIDTH_FOR_A_NAME = 36;

/** @typedef {{ spans: Span[], starts: Float64Array, ends: Float64Array }} Track */

/** @type {WeakMap<Span[], { all: Track, critical: Track, failed: Track }>} */
const tracksOfLanes = new WeakMap();

/**
 * A frame may pass every span of the run, which is quick only in plain arrays.
 * @param {Span[]} spans
 * @returns {Track}
 */
function trackOf(spans) {
    return { spans, starts: new Float64Array(spans.map((span) => span.start)), ends: new Float64Array(spans.map((span) => span.end)) };
}

/** @param {Span[]} lane */
function tracksOf(lane) {
    const tracks = tracksOfLanes.get(lane) ?? {
        all: trackOf(lane),
        critical: trackOf(lane.filter((span) => span.critical >= 0)),
        failed: trackOf(lane.filter(hasFailed)),
    };

    tracksOfLanes.set(lane, tracks);
    return tracks;
}

/**
 * @param {Painter} painter
 * @param {Track} track
 * @param {(from: number, to: number) => void} paintStretch of slivers, in pixels
 * @returns {Span[]} those in view that are wider
 */
function paintSlivers(painter, { spans, starts, ends }, paintStretch) {
    const [from, to] = painter.view.period;
    const pixel = painter.timeInAPixel;
    const wider = [];
    // A canvas draws nothing at NaN, which stands for no stretch yet.
    let start = NaN;
    let end = NaN;

    for (let at = 0; at < starts.length && starts[at] <= to; at++) {
        if (ends[at] < from) {
            continue;
        }
        if (ends[at] - starts[at] > pixel * WIDEST_SLIVER) {
            wider.push(spans[at]);
        } else if (starts[at] <= end + pixel) {
            end = Math.max(end, ends[at]);
        } else {
            paintStretch(painter.x(start), painter.x(end));
            start = starts[at];
            end = ends[at];
        }
    }
    paintStretch(painter.x(start), painter.x(end));
    return wider;
}

/**
 * @param {Painter} painter
 * @param {Span} span
 * @param {number} top
 */
function paintWhole(painter, span, top) {
    const left = Math.max(painter.x(span.start), painter.view.left);
    const room = Math.min(painter.x(span.end), painter.view.width) - left - GAP;
    const sign = hasFailed(span) ? '✕' : '';

    painter.paintBar(span, top, false);
    paintMarks(painter, span, top);
    if (room >= LEAST_WIDTH_FOR_A_NAME || sign) {
        painter.write('ink', fit(sign + span.name, room) || sign, left + GAP / 2, top - 1);
    }
}

/**
 * @param {Painter} painter
 * @param {Span[]} lane
 * @param {number} top
 */
export function paintLane(painter, lane, top) {
    const { all, critical, failed } = tracksOf(lane);
    const selected = painter.timeline.selected;
    const wider = paintSlivers(painter, all, (from, to) => painter.fill(painter.hueOf(lane[0]), from, to, top + BAR_TOP, BAR_HEIGHT));

    paintSlivers(painter, critical, (from, to) => painter.fill('ink', from, to, top + BAR_TOP + BAR_HEIGHT, PATH_HEIGHT));
    paintSlivers(painter, failed, (from, to) => {
        painter.fill('bad', from, to, top + BAR_TOP, BAR_HEIGHT);
        painter.write('ink', '✕', from, top - 1, 'center');
    });
    wider.forEach((span) => paintWhole(painter, span, top));
    if (selected && lane.includes(selected)) {
        paintWhole(painter, selected, top);
    }
}
