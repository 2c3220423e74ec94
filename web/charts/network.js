// Boxes and arrows, laid out by dagre.
import { html, svg } from '../dom.js';
import { shorten } from '../format.js';
import { withTip } from './chart.js';
import { BOLD_FONT, FONT, widthOf } from './text.js';

/** @typedef {{ id: string, title: string, lines: string[], classes: string, href: string | null }} Box */
/** @typedef {{ from: string, to: string, lines: string[], classes: string }} Arrow */

const LINE_HEIGHT = 15;
const PADDING = 12;
const LONGEST_LINE = 34;
const ARROWHEAD = 7;

/**
 * @param {string[]} lines
 * @param {number} padding
 */
function sizeOf(lines, padding) {
    const longest = Math.max(...lines.map((line, index) => widthOf(shorten(line, LONGEST_LINE), padding && !index ? BOLD_FONT : FONT)));

    return { width: longest + 2 * padding, height: lines.length * LINE_HEIGHT + padding };
}

/**
 * @param {string[]} lines
 * @param {{ x: number, y: number }} centre
 */
function textsAt(lines, { x, y }) {
    return lines.map((line, index) => svg('text', {
        'x': x, 'y': y + (index - (lines.length - 1) / 2) * LINE_HEIGHT, 'text-anchor': 'middle', 'dominant-baseline': 'central',
    }, shorten(line, LONGEST_LINE)));
}

/**
 * @param {Box} box
 * @param {dagre.Node} at
 */
function drawBox(box, at) {
    const outline = svg('rect', { x: at.x - at.width / 2, y: at.y - at.height / 2, width: at.width, height: at.height });

    return withTip(svg('g', { class: `box ${box.classes}` }, outline, textsAt([box.title, ...box.lines], at)), box.title, box.href);
}

/**
 * @param {Arrow} arrow
 * @param {dagre.GraphEdge} at
 */
function drawArrow(arrow, at) {
    const points = at.points.map(({ x, y }) => /** @type {[number, number]} */ ([x, y]));

    return svg('g', { class: `arrow ${arrow.classes}` },
        svg('path', { 'd': d3.line().curve(d3.curveBasis)(points), 'marker-end': 'url(#arrowhead)' }),
        textsAt(arrow.lines, { x: at.x, y: at.y }));
}

/**
 * @param {string} description
 * @param {Box[]} boxes
 * @param {Arrow[]} arrows
 */
export function drawNetwork(description, boxes, arrows) {
    const graph = new dagre.graphlib.Graph({ multigraph: true });
    // Numbers stand in for the ids, which come from the input and would be keys of plain objects.
    const keys = new Map(boxes.map((box, index) => [box.id, String(index)]));
    const edgeOf = (/** @type {Arrow} */ arrow, /** @type {number} */ index) =>
        ({ v: keys.get(arrow.from) ?? '', w: keys.get(arrow.to) ?? '', name: String(index) });

    graph.setGraph({ nodesep: 28, ranksep: 34, marginx: PADDING, marginy: PADDING });
    boxes.forEach((box, index) => graph.setNode(String(index), sizeOf([box.title, ...box.lines], PADDING)));
    arrows.forEach((arrow, index) => graph.setEdge(edgeOf(arrow, index), { ...sizeOf(arrow.lines, 0), labelpos: 'r' }));
    dagre.layout(graph);

    const { width, height } = graph.graph();
    const arrowhead = svg('marker', {
        id: 'arrowhead', viewBox: '0 0 10 10', refX: 9, refY: 5, orient: 'auto', markerUnits: 'userSpaceOnUse',
        markerWidth: ARROWHEAD, markerHeight: ARROWHEAD,
    }, svg('path', { d: 'M0 0L10 5L0 10z' }));

    return html('div', { class: 'network', tabindex: 0 }, svg('svg', { width, height, 'role': 'group', 'aria-label': description },
        arrowhead,
        arrows.map((arrow, index) => drawArrow(arrow, graph.edge(edgeOf(arrow, index)))),
        boxes.map((box, index) => drawBox(box, graph.node(String(index))))));
}
