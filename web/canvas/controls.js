// The keys and buttons that timelines share. A table of keys is also its help.
/** @import { Surface } from './surface.js' */
import { html } from '../dom.js';

const ZOOM_STEP = 1.6;
const PAN_STEP = 80;

/**
 * @template Subject
 * @typedef {{ shown: string, help: string, actions: Record<string, (subject: Subject) => unknown> }} Key
 */

/** @type {Key<Surface>[]} */
export const ZOOM_KEYS = [
    { shown: 'W S', help: 'Zoom (or Ctrl and wheel)', actions: { w: (surface) => surface.zoom(1 / ZOOM_STEP), s: (surface) => surface.zoom(ZOOM_STEP) } },
    { shown: 'A D', help: 'Pan (or drag)', actions: { a: (surface) => surface.pan(-PAN_STEP), d: (surface) => surface.pan(PAN_STEP) } },
    { shown: '0', help: 'Undo the zoom', actions: { 0: ({ model }) => model.setPeriod(null) } },
];

/**
 * @template Subject
 * @param {Key<Subject>[]} keys
 * @param {Subject} subject
 * @param {KeyboardEvent} event
 */
export function pressKey(keys, subject, event) {
    const action = new Map(keys.flatMap((key) => Object.entries(key.actions))).get(event.key.toLowerCase());
    const isTyping = event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement;
    const isShortcut = event.metaKey || (event.ctrlKey !== event.altKey);

    if (action && !isTyping && !isShortcut) {
        event.preventDefault();
        action(subject);
    }
}

/** @param {{ shown: string, help: string }[]} keys */
export function listKeys(keys) {
    return html('dl', {}, keys.flatMap(({ shown, help }) => [
        html('dt', {}, shown.split(' ').map((key) => html('kbd', {}, key))),
        html('dd', {}, help),
    ]));
}

/**
 * @param {string} text
 * @param {string} label
 * @param {() => void} click
 */
export function button(text, label, click) {
    return html('button', { 'title': label, 'aria-label': text.length > 1 ? null : label, click }, text);
}

/** @param {Surface} surface */
export function zoomButtons(surface) {
    return html('span', { class: 'group' },
        button('−', 'Zoom out (S)', () => surface.zoom(ZOOM_STEP)),
        button('Fit', 'Undo the zoom (0)', () => surface.model.setPeriod(null)),
        button('+', 'Zoom in (W)', () => surface.zoom(1 / ZOOM_STEP)));
}
