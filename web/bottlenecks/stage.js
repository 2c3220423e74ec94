// The worker timeline on its surface: what lies under a point, and what the keys do.
/** @import { Key } from '../canvas/controls.js' */
/** @import { Spot, Workers } from './model.js' */
import { ZOOM_KEYS } from '../canvas/controls.js';
import { AXIS_HEIGHT, ROW_HEIGHT } from '../canvas/measures.js';
import { Surface } from '../canvas/surface.js';
import { getNumber } from '../state.js';
import { indexAt, stretchOf } from './model.js';
import { LanePainter } from './painter.js';

const MOST_ROWS_IN_VIEW = 22;
const WIDEST_LABELS = 260;
const SHARE_FOR_LABELS = 0.38;

export class LaneStage extends Surface {
    /** @param {Workers} workers */
    constructor(workers) {
        super(workers, 'Worker timeline. The arrow keys select stretches, and the line below it describes them.',
            (canvas) => new LanePainter(canvas, workers));
        this.workers = workers;
        this.isPlaced = false;
        this.spacer.style.height = `${AXIS_HEIGHT + workers.rows.length * ROW_HEIGHT}px`;
        this.element.style.maxHeight = `min(${AXIS_HEIGHT + MOST_ROWS_IN_VIEW * ROW_HEIGHT}px, 70vh)`;

        workers.listeners.push((change) => {
            if (change === 'selection') {
                this.scrollToRow(workers.selectedRow);
            }
            this.requestPaint();
        });
    }

    get left() {
        return Math.round(Math.min(this.element.clientWidth * SHARE_FOR_LABELS, WIDEST_LABELS));
    }

    onResize() {
        if (!this.isPlaced && this.element.clientHeight) {
            this.isPlaced = true;
            this.element.scrollTop = (getNumber('row') || 0) * ROW_HEIGHT;
            this.scrollToRow(this.workers.selectedRow);
        }
        this.paint();
    }

    /**
     * @param {number} x
     * @param {number} y
     * @returns {Spot | null}
     */
    hit(x, y) {
        const lane = this.workers.rows[this.rowAt(y)]?.lane;
        const index = lane && x >= this.left ? indexAt(lane, this.timeAt(x)) : -1;

        return lane?.stretches[index]?.start <= this.timeAt(x) ? { lane, index } : null;
    }

    /**
     * To the same moment in the next lane that has any stretch.
     * @param {number} step 1 for down
     */
    moveDown(step) {
        const { rows, selected, selectedRow } = this.workers;
        const [from, to] = this.period;
        const time = selected ? (Math.max(stretchOf(selected).start, from) + Math.min(stretchOf(selected).end, to)) / 2 : from;

        for (let row = selected ? selectedRow + step : this.firstRow; rows[row]; row += step) {
            const { lane } = rows[row];

            if (lane.stretches.length) {
                this.workers.select({ lane, index: Math.min(indexAt(lane, time), lane.stretches.length - 1) });
                return;
            }
        }
    }

    /** @param {number} step 1 for right */
    moveAcross(step) {
        const { selected } = this.workers;

        if (!selected) {
            this.moveDown(1);
        } else if (selected.lane.stretches[selected.index + step]) {
            this.workers.select({ lane: selected.lane, index: selected.index + step });
        }
    }
}

/** @type {Key<LaneStage>[]} */
export const KEYS = [
    { shown: '↑ ↓', help: 'Lane', actions: { arrowup: (stage) => stage.moveDown(-1), arrowdown: (stage) => stage.moveDown(1) } },
    { shown: '← →', help: 'Stretch', actions: { arrowleft: (stage) => stage.moveAcross(-1), arrowright: (stage) => stage.moveAcross(1) } },
    ...ZOOM_KEYS,
    { shown: 'F', help: 'Go to the selection', actions: { f: ({ workers }) => workers.goToSelection() } },
    { shown: 'N', help: 'Next most critical', actions: { n: ({ workers }) => workers.goToNextCritical() } },
    { shown: 'Esc', help: 'Select nothing', actions: { escape: ({ workers }) => workers.select(null) } },
];
