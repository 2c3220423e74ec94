// The mouse and fingers on the timeline: click, hover, drag, wheel and pinch.
/** @import { Hit, Stage } from './stage.js' */
import { html } from '../dom.js';
import { shorten, timeOfDay, visible } from '../format.js';
import { placeOf } from '../parts/lines.js';
import { labelOf, verdictOn } from '../parts/spans.js';
import { indentOf } from './painter.js';

const LEAST_DRAG = 4;
const FOLD_TARGET = 16;
const WHEEL_FOR_DOUBLING = 200;
const LONGEST_TIP = 160;
const TIP_OFFSET = 14;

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
 * A plain wheel scrolls the rows, as in any list.
 * @param {Stage} stage
 * @param {WheelEvent} event
 */
function turnWheel(stage, event) {
    if (event.ctrlKey || event.metaKey) {
        stage.zoom(2 ** (event.deltaY / WHEEL_FOR_DOUBLING), stage.timeAt(Math.max(event.offsetX, stage.left)));
    } else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
        stage.pan(event.deltaX || event.deltaY);
    } else {
        return;
    }
    event.preventDefault();
}

/**
 * @param {Stage} stage
 * @param {PointerEvent} event
 * @param {PointerEvent} before the same pointer's last event
 * @param {PointerEvent | undefined} other finger
 */
function drag(stage, event, before, other) {
    const spread = (/** @type {PointerEvent} */ finger) => Math.max(Math.abs(finger.clientX - (other?.clientX ?? 0)), LEAST_DRAG);

    if (other) {
        stage.zoom(spread(before) / spread(event), stage.timeAt(other.clientX - stage.canvas.getBoundingClientRect().left));
        return;
    }
    stage.pan(before.clientX - event.clientX);
    if (event.pointerType === 'mouse') {
        stage.element.scrollTop += before.clientY - event.clientY;
    }
}

/**
 * @param {HTMLElement} tip
 * @param {string} text
 * @param {PointerEvent} event
 */
function showTip(tip, text, { clientX, clientY }) {
    tip.hidden = !text;
    tip.textContent = visible(text);
    tip.style.left = `${Math.max(Math.min(clientX + TIP_OFFSET, innerWidth - tip.offsetWidth - TIP_OFFSET), 0)}px`;
    tip.style.top = `${Math.min(clientY + TIP_OFFSET, innerHeight - tip.offsetHeight)}px`;
}

/**
 * @param {Stage} stage
 * @returns {HTMLElement} the tip that follows the mouse
 */
export function listenToPointer(stage) {
    const canvas = stage.canvas;
    const tip = html('div', { class: 'tip', hidden: true });
    /** @type {Map<number, PointerEvent>} */
    const pressed = new Map();
    let isDragging = false;

    canvas.addEventListener('pointerdown', (event) => {
        pressed.set(event.pointerId, event);
        isDragging = pressed.size > 1;
        canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener('pointermove', (event) => {
        const before = pressed.get(event.pointerId);

        isDragging ||= Boolean(before && Math.hypot(event.clientX - before.clientX, event.clientY - before.clientY) >= LEAST_DRAG);
        if (before && isDragging) {
            drag(stage, event, before, [...pressed.values()].find((finger) => finger !== before));
            pressed.set(event.pointerId, event);
        }
        showTip(tip, before || event.pointerType !== 'mouse' ? '' : describe(stage.hit(event.offsetX, event.offsetY)), event);
    });
    canvas.addEventListener('lostpointercapture', (event) => pressed.delete(event.pointerId));
    canvas.addEventListener('pointerleave', (event) => showTip(tip, '', event));
    canvas.addEventListener('click', (event) => isDragging || click(stage, event));
    canvas.addEventListener('dblclick', () => stage.timeline.selected && stage.timeline.goTo(stage.timeline.selected));
    canvas.addEventListener('wheel', (event) => turnWheel(stage, event), { passive: false });
    return tip;
}
