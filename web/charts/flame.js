// The critical paths laid over each other. A click on a frame widens it, and one on the top goes back.
/** @import { Frame } from '../data/types' */
import { html, svg } from '../dom.js';
import { duration, percent } from '../format.js';
import { chart, withTip } from './chart.js';
import { BOLD_FONT, fit, FONT, widthOf } from './text.js';

const ROW_HEIGHT = 22;
const PADDING = 5;
const MOST_ROWS = 40;

/** Of the whole, in a frame's own time. */
const LEAST_HOT_SHARE = 0.15;

/** @typedef {{ frame: Frame, depth: number, offset: number, path: number[] }} Cell */

/**
 * @param {Frame} top
 * @param {number[]} path to it, as indexes among callees
 * @returns {Cell[]}
 */
function cellsBelow(top, path) {
    const cells = [{ frame: top, depth: 0, offset: 0, path }];

    for (const cell of cells) {
        let offset = cell.offset;

        for (const [index, frame] of cell.depth + 1 < MOST_ROWS ? cell.frame.callees.entries() : []) {
            cells.push({ frame, depth: cell.depth + 1, offset, path: [...cell.path, index] });
            offset += frame.total;
        }
    }
    return cells;
}

/**
 * @param {Cell} cell
 * @param {{ whole: number, each: number, pixels: number }} scale
 * @param {() => void} open
 */
function drawCell({ frame, depth, offset }, { whole, each, pixels }, open) {
    const width = frame.total * pixels;
    const room = width - 2 * PADDING;
    const isHot = frame.self / whole >= LEAST_HOT_SHARE;
    const font = isHot ? BOLD_FONT : FONT;
    const share = percent(frame.total / whole);
    const full = `${frame.label} · ${duration(frame.total / each)} · ${share}`;
    const text = widthOf(full, font) <= room ? full : fit(frame.label, room, font);

    return withTip(svg('g', { class: isHot ? 'frame hot' : 'frame', click: open },
        svg('rect', { x: offset * pixels, y: depth * ROW_HEIGHT, width: Math.max(width - 1, 1), height: ROW_HEIGHT - 1 }),
        svg('text', { x: offset * pixels + PADDING, y: (depth + 1) * ROW_HEIGHT - 7 }, text),
    ), `${full}; its own time ${duration(frame.self / each)}`, null);
}

/**
 * @param {Frame} root
 * @param {number} each by how many its times are divided
 * @param {number[]} firstPath to the frame that fills the width
 * @param {(path: number[]) => void} moved
 */
export function drawFlame(root, each, firstPath, moved) {
    const box = html('div');

    /** @param {number[]} path */
    function show(path) {
        const top = path.reduce((frame, index) => frame.callees[index] ?? frame, root);
        const cells = cellsBelow(top, path);
        const open = (/** @type {Cell} */ cell) => () => {
            const next = cell.depth ? cell.path : path.slice(0, -1);

            moved(next);
            show(next);
        };

        box.replaceChildren(chart('Flame graph of the critical paths', (cells[cells.length - 1].depth + 1) * ROW_HEIGHT, (width) =>
            cells.map((cell) => drawCell(cell, { whole: root.total, each, pixels: width / top.total }, open(cell)))));
    }

    show(firstPath);
    return box;
}
