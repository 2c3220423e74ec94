// The records of a span: a tick for each, and a triangle for a warning or an error.
/** @import { Span } from '../data/types' */
/** @import { Painter } from './painter.js' */
import { ERROR, WARN } from '../format.js';
import { hasFailed } from '../parts/spans.js';
import { BAR_HEIGHT } from '../canvas/measures.js';

const TRIANGLE_SIZE = 9;

/** Closer ones would only hide each other. */
const PIXELS_BETWEEN_TICKS = 3;
const PIXELS_BETWEEN_TRIANGLES = 6;

/**
 * @param {Painter} painter
 * @param {number} x
 * @param {number} top
 * @param {number} level
 */
function paintTriangle({ pen, colours }, x, top, level) {
    pen.fillStyle = colours[level >= ERROR ? 'bad' : 'alert'];
    pen.strokeStyle = colours.surface;
    pen.lineWidth = 1;
    pen.beginPath();
    pen.moveTo(x - TRIANGLE_SIZE / 2, top);
    pen.lineTo(x + TRIANGLE_SIZE / 2, top);
    pen.lineTo(x, top + TRIANGLE_SIZE);
    pen.closePath();
    pen.fill();
    pen.stroke();
}

/**
 * @param {Painter} painter
 * @param {Span} span
 * @param {number} top
 */
export function paintMarks(painter, span, top) {
    const lines = painter.timeline.report.lines;
    const marks = lines.of(span);
    const [from, to] = painter.view.period;
    const pixel = painter.timeInAPixel;
    const first = d3.bisector((/** @type {number} */ line) => lines.timeOf(line)).left(marks, from);
    const tickColour = hasFailed(span) ? 'ink' : 'faint';
    let nextTick = -Infinity;
    let nextTriangle = -Infinity;

    for (let at = first; at < marks.length && lines.timeOf(marks[at]) <= to; at++) {
        const time = lines.timeOf(marks[at]);

        if (time >= nextTriangle && lines.levelOf(marks[at]) >= WARN) {
            paintTriangle(painter, painter.x(time), top + 1, lines.levelOf(marks[at]));
            nextTriangle = time + pixel * PIXELS_BETWEEN_TRIANGLES;
            nextTick = nextTriangle;
        } else if (time >= nextTick) {
            const x = Math.round(painter.x(time));

            painter.fill(tickColour, x, x + 1, top + 1, BAR_HEIGHT / 2);
            nextTick = time + pixel * PIXELS_BETWEEN_TICKS;
        }
    }
}
