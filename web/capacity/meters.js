// The dashboard's bars: workers and tasks, and resources.
/** @import { Moment } from '../data/types' */
import { chart, linear, roomForLabels, rowLabel, valueLabel } from '../charts/chart.js';
import { widthOf } from '../charts/text.js';
import { panel, svg } from '../dom.js';
import { count, size } from '../format.js';
import { sayCapacity } from './words.js';

/** @typedef {[label: string, value: number | null, isWanted?: boolean]} Row */

const ROW_HEIGHT = 22;
const BAR_HEIGHT = 14;
const ROOM_BESIDE_A_VALUE = 8;

/**
 * Rows that are not told are left out.
 * @param {string} description
 * @param {Row[]} all
 * @param {(value: number) => string} say
 */
function drawBars(description, all, say) {
    const rows = all.flatMap(([label, value, isWanted]) => (value === null ? [] : { label, value, isWanted }));

    return rows.length > 0 && chart(description, rows.length * ROW_HEIGHT, (width) => {
        const room = roomForLabels(['Memory offered'], width);
        const end = width - Math.max(...rows.map(({ value }) => widthOf(say(value)))) - ROOM_BESIDE_A_VALUE;
        const x = linear(0, Math.max(...rows.map(({ value }) => value)), room, end);

        return rows.map(({ label, value, isWanted }, at) => {
            const middle = (at + 0.5) * ROW_HEIGHT;

            return svg('g', { class: 'meter' },
                rowLabel(label, room, middle),
                svg('rect', { class: isWanted ? 'bar outstanding' : 'bar', x: room, y: middle - BAR_HEIGHT / 2, width: x(value) - room, height: BAR_HEIGHT }),
                valueLabel(say(value), x(value), middle));
        });
    });
}

/** @param {Moment} moment */
export function showWorkersAndTasks({ status, moving_average: capacity, recommended_workers: wanted }) {
    const say = (/** @type {number} */ value) => (Number.isInteger(value) ? count(value) : sayCapacity(value));

    return panel('Workers and tasks', null,
        drawBars('Workers', [['Workers', status.workers], ['Idle workers', status.idle_workers], ['Workers wanted', wanted, true]], count),
        drawBars('Tasks', [
            ['Tasks waiting', status.waiting], ['Tasks running', status.running], ['Tasks done', status.done], ['Task capacity', capacity, true],
        ], say));
}

/**
 * What the capacity would take is that many tasks like those that are running.
 * @param {Moment} moment
 */
export function showResources({ status, moving_average: capacity }) {
    const draw = (/** @type {string} */ name, /** @type {(value: number) => string} */ say) => {
        const offered = status[name.toLowerCase()];
        const used = status[`${name.toLowerCase()}_used`];
        const wanted = capacity && used && status.running ? Math.ceil(capacity) * used / status.running : null;

        return offered !== null && drawBars(name, [[`${name} offered`, offered], ['in use', used], ['at capacity', wanted, true]], say);
    };
    const charts = [draw('Cores', (value) => count(Math.round(value))), draw('Memory', size), draw('Disk', size)];

    return panel('Resources', charts.some(Boolean) ? null : 'The input does not tell.', charts);
}
