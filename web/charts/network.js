// Boxes and arrows, laid out by dagre.
import { html, svg } from '../dom.js';
import { shorten } from '../format.js';
import { withTip } from './chart.js';
import { BOLD_FONT, FONT, widthOf } from './text.js';

/** @typedef {{ id: string, title: string, lines: string[], classes: string, href: string | null, key?: string }} Box A key makes its link a tab stop. */
/** @typedef {{ from: string, to: string, lines: string[], classes: string }} Arrow */
/** @typedef {[number, number]} Point */

const LINE_HEIGHT = 15;
const PADDING = 12;
const LONGEST_LINE = 34;
const ARROWHEAD = 7;

/** Between boxes, and between their rows. Arrows without labels need less. */
const WIDE_GAPS = { nodesep: 28, ranksep: 64 };
const NARROW_GAPS = { nodesep: 16, ranksep: 32 };

/** Of a box's width, in its middle. */
const SHARE_FOR_PORTS = 0.7;

/**
 * @param {string[]} lines
 * @param {number} padding
 */
function sizeOf(lines, padding) {
    const longest = Math.max(0, ...lines.map((line, index) => widthOf(shorten(line, LONGEST_LINE), padding && !index ? BOLD_FONT : FONT)));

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
    const shape = withTip(svg('g', { class: `box ${box.classes}` }, outline, textsAt([box.title, ...box.lines], at)), box.title, box.key ? null : box.href);

    return box.key ? svg('a', { 'href': box.href, 'data-key': box.key }, shape) : shape;
}

/**
 * @param {dagre.Node} box
 * @param {number} x where dagre meets its outline
 * @param {number} side 1 for the bottom, -1 for the top
 * @returns {Point}
 */
function portOf(box, x, side) {
    return [box.x + (x - box.x) * SHARE_FOR_PORTS, box.y + side * box.height / 2];
}

/**
 * dagre's own points would cut the label, and reach a box's side from behind its neighbours.
 * This route runs straight past the label, and meets boxes only at their top or bottom.
 * @param {dagre.GraphEdge} edge
 * @param {dagre.Node} from
 * @param {dagre.Node} to
 * @returns {Point[]}
 */
function routeOf({ points, y: middle, height }, from, to) {
    const down = to.y < from.y ? -1 : 1;
    const half = down * height / 2;
    const [endX, endY] = portOf(to, points[points.length - 1].x, -down);
    /** @type {Point[]} */
    const bends = points.slice(1, -1).flatMap(({ x, y }) => (y === middle ? [[x, y - half], [x, y + half]] : [[x, y]]));

    return [portOf(from, points[0].x, down), ...bends, [endX, endY - down * ARROWHEAD], [endX, endY]];
}

/**
 * @param {Arrow} arrow
 * @param {dagre.graphlib.Graph} graph
 * @param {dagre.Edge} edge
 */
function drawArrow(arrow, graph, edge) {
    const at = graph.edge(edge);
    const route = routeOf(at, graph.node(edge.v), graph.node(edge.w));

    return svg('g', { class: `arrow ${arrow.classes}` },
        svg('path', { 'd': d3.line().curve(d3.curveMonotoneY)(route), 'marker-end': 'url(#arrowhead)' }),
        textsAt(arrow.lines, { x: at.x, y: at.y }));
}

/**
 * A drawing wider than its box says so, and opens around `centre`.
 * @param {SVGElement} drawing
 * @param {number} centre in its pixels
 */
function inScrollingBox(drawing, centre) {
    const box = html('div', { class: 'network', tabindex: 0 }, drawing);
    const hint = html('p', { class: 'hint', hidden: true }, '↔ Scroll sideways for the rest.');

    new ResizeObserver(() => {
        const isClipped = box.scrollWidth > box.clientWidth;

        if (isClipped && hint.hidden) {
            box.scrollLeft = centre - box.clientWidth / 2;
        }
        hint.hidden = !isClipped;
    }).observe(box);
    return html('div', {}, hint, box);
}

/**
 * @param {string} description
 * @param {Box[]} boxes
 * @param {Arrow[]} arrows
 * @param {string} [centre] the id of the box to open around, if not the topmost
 */
export function drawNetwork(description, boxes, arrows, centre) {
    const graph = new dagre.graphlib.Graph({ multigraph: true });
    // Numbers stand in for the ids, which come from the input and would be keys of plain objects.
    const keys = new Map(boxes.map((box, index) => [box.id, String(index)]));
    const edgeOf = (/** @type {Arrow} */ arrow, /** @type {number} */ index) =>
        ({ v: keys.get(arrow.from) ?? '', w: keys.get(arrow.to) ?? '', name: String(index) });
    const gaps = arrows.every((arrow) => !arrow.lines.length) && arrows.length ? NARROW_GAPS : WIDE_GAPS;

    graph.setGraph({ ...gaps, marginx: PADDING, marginy: PADDING });
    boxes.forEach((box, index) => graph.setNode(String(index), sizeOf([box.title, ...box.lines], PADDING)));
    arrows.forEach((arrow, index) => graph.setEdge(edgeOf(arrow, index), { ...sizeOf(arrow.lines, 0), labelpos: 'r' }));
    dagre.layout(graph);

    const { width, height } = graph.graph();
    const arrowhead = svg('marker', {
        id: 'arrowhead', viewBox: '0 0 10 10', refX: 9, refY: 5, orient: 'auto', markerUnits: 'userSpaceOnUse',
        markerWidth: ARROWHEAD, markerHeight: ARROWHEAD,
    }, svg('path', { d: 'M0 0L10 5L0 10z' }));
    const drawing = svg('svg', { width, height, 'role': 'group', 'aria-label': description },
        arrowhead,
        arrows.map((arrow, index) => drawArrow(arrow, graph, edgeOf(arrow, index))),
        boxes.map((box, index) => drawBox(box, graph.node(String(index)))));
    const topmost = graph.nodes().map((key) => graph.node(key)).sort((a, b) => a.y - b.y)[0];

    return inScrollingBox(drawing, (centre ? graph.node(keys.get(centre) ?? '') : topmost).x);
}
