// What pointing at a span does.
/** @import { Hit, Stage } from './stage.js' */
import { listenToPointer } from '../canvas/pointer.js';
import { shorten, timeOfDay } from '../format.js';
import { placeOf } from '../parts/lines.js';
import { labelOf, verdictOn } from '../parts/spans.js';
import { indentOf } from './painter.js';

const FOLD_TARGET = 16;
const LONGEST_TIP = 160;

/** @param {Hit} hit */
function describe({ span, line }) {
    if (line) {
        return `${timeOfDay(line.time)} ${placeOf(line)}\n${shorten(line.text.split('\n')[0], LONGEST_TIP)}`;
    }
    return span ? `${shorten(labelOf(span), LONGEST_TIP)}\n${verdictOn(span)}` : '';
}

/**
 * @param {Stage} stage
 * @param {MouseEvent} event
 */
function click(stage, { offsetX: x, offsetY: y }) {
    const { row, span, line, isOnLabel } = stage.hit(x, y);

    if (row && span && isOnLabel && row.isOpen !== null && x < indentOf(row, stage.left) + FOLD_TARGET) {
        stage.timeline.fold(span, !row.isOpen);
    } else if (span) {
        stage.timeline.select(span, line);
    }
}

/**
 * @param {Stage} stage
 * @returns {HTMLElement} the tip that follows the mouse
 */
export function pointAtSpans(stage) {
    return listenToPointer(stage, {
        describe: (x, y) => describe(stage.hit(x, y)),
        click: (event) => click(stage, event),
        goToSelection: () => stage.timeline.selected && stage.timeline.goTo(stage.timeline.selected),
    });
}
