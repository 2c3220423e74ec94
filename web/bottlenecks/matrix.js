// Messages from worker to worker, by their part in the critical paths of the whole run.
/** @import { Dataflow } from '../data/types' */
import { html, panel } from '../dom.js';
import { amount, finePercent, shorten } from '../format.js';
import { heatOf } from './heat.js';
import { describe } from './summaries.js';

const LONGEST_NAME = 48;

/**
 * @param {string} name
 * @param {string} scope
 */
function heading(name, scope) {
    return html('th', { scope, title: name }, shorten(name, LONGEST_NAME));
}

/** @param {Dataflow} dataflow */
export function showMatrix({ matrix: { workers, folded, cells }, hasPath }) {
    const names = folded ? [...workers, amount(folded, 'other')] : workers;
    const showCell = (/** @type {number} */ from, /** @type {number} */ to) => {
        const cell = cells.find((own) => own.from === from && own.to === to);

        if (!cell) {
            return html('td');
        }
        return html('td', { class: `heat-${heatOf(cell.critical)}`, title: `${names[from]} → ${names[to]}: ${describe(cell, hasPath)}` },
            finePercent(hasPath ? cell.critical : cell.time));
    };
    const figure = hasPath ? 'critical participation in the whole run' : 'share of time, as the whole run has no path';

    return cells.length > 0 && panel('Messages from worker to worker', `Their ${figure}. An empty cell had no messages.`,
        html('div', { 'class': 'table', 'tabindex': 0, 'role': 'group', 'aria-label': 'Matrix of messages' },
            html('table', { class: 'matrix' },
                html('thead', {}, html('tr', {}, html('th', {}, 'From ↓ to →'), names.map((name) => heading(name, 'col')))),
                html('tbody', {}, names.map((name, from) => html('tr', {}, heading(name, 'row'), names.map((_, to) => showCell(from, to))))))));
}
