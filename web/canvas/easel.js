// What the painters of timelines share: colours, the scale of time, and the axis.
/** @import { Tick } from '../charts/ticks.js' */
/** @import { Period } from './surface.js' */
import { fit, FONT, widthOf } from '../charts/text.js';
import { visible } from '../format.js';
import { AXIS_HEIGHT, GAP } from './measures.js';

export const HUES = 6;

const TEXT_BASELINE = 15;
const COLOURS = [
    'surface', 'stripe', 'ink', 'faint', 'rule', 'accent', 'selection', 'alert', 'bad', 'failed', 'band', 'idle',
    'heat-0', 'heat-1', 'heat-2', 'heat-3', 'heat-4',
];

/** @typedef {{ width: number, height: number, left: number, scroll: number, period: Period }} Viewport */

/** The theme's colours by name, since a canvas cannot use the style sheet's. */
export function readColours() {
    const style = getComputedStyle(document.documentElement);
    const names = [...COLOURS, ...d3.range(HUES).map((hue) => `hue-${hue}`)];

    return Object.fromEntries(names.map((name) => [name, style.getPropertyValue(`--${name}`)]));
}

/**
 * Gives the canvas a pixel for each of the screen's, and clears it.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
export function prepare(canvas, width, height) {
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
    const [across, down] = [Math.round(width * devicePixelRatio), Math.round(height * devicePixelRatio)];

    if (canvas.width !== across || canvas.height !== down) {
        Object.assign(canvas, { width: across, height: down });
        Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
    }
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, width, height);
    pen.font = FONT;
    return pen;
}

export class Easel {
    /** @param {HTMLCanvasElement} canvas */
    constructor(canvas) {
        this.canvas = canvas;
        this.colours = readColours();
        this.pen = prepare(canvas, 1, 1);
        /** @type {Viewport} */
        this.view = { width: 0, height: 0, left: 0, scroll: 0, period: [0, 1] };
    }

    get timeInAPixel() {
        return (this.view.period[1] - this.view.period[0]) / (this.view.width - this.view.left);
    }

    /** @param {number} time */
    x(time) {
        const { left, width, period: [from, to] } = this.view;

        return left + ((time - from) / (to - from)) * (width - left);
    }

    /**
     * @param {string} colour
     * @param {number} from in pixels, cut to the canvas
     * @param {number} to
     * @param {number} top
     * @param {number} height
     */
    fill(colour, from, to, top, height) {
        const left = Math.max(from, -1);

        this.pen.fillStyle = this.colours[colour];
        this.pen.fillRect(left, top, Math.max(Math.min(to, this.view.width + 1) - left, from < -1 ? 0 : 1), height);
    }

    /**
     * @param {string} colour
     * @param {string} text
     * @param {number} x
     * @param {number} top of the row
     * @param {CanvasTextAlign} align
     */
    write(colour, text, x, top, align = 'left') {
        this.pen.fillStyle = this.colours[colour];
        this.pen.textAlign = align;
        this.pen.fillText(visible(text), x, top + TEXT_BASELINE);
    }

    /**
     * @param {Tick[]} ticks
     * @param {string} corner
     */
    paintAxis(ticks, corner) {
        this.fill('stripe', 0, this.view.width, 0, AXIS_HEIGHT);
        this.write('faint', fit(corner, this.view.left - 2 * GAP), GAP, 2);
        for (const { value, label } of ticks) {
            const x = this.x(value);

            this.fill('faint', x, x, AXIS_HEIGHT / 2, AXIS_HEIGHT / 2);
            if (x + GAP / 2 + widthOf(label) <= this.view.width) {
                this.write('faint', label, x + GAP / 2, 2);
            }
        }
    }
}
