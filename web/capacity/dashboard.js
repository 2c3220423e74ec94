// A manager's capacity by category, and its state at one moment.
/** @import { Manager, Moment } from '../data/types' */
/** @import { Child } from '../dom.js' */
import { bullets, html, panel, table } from '../dom.js';
import { amount, count, duration, SECOND } from '../format.js';
import { drawHistory } from './history.js';
import { showManagerTime } from './manager-time.js';
import { showResources, showWorkersAndTasks } from './meters.js';
import { sayCapacity, VERDICTS } from './words.js';

/** @param {Manager} manager */
export function showCategories({ categories, categoryCount }) {
    const time = (/** @type {number | null} */ seconds) => (seconds === null ? '–' : duration(seconds * SECOND));
    const rows = categories.map((own) => [
        own.category ?? 'all tasks',
        sayCapacity(own.capacity),
        own.recommended_workers === null ? '–' : count(own.recommended_workers),
        count(own.tasks),
        time(own.execution_s),
        time(own.transfer_s),
        time(own.think_s),
    ]);
    const adviceOn = (/** @type {string | null} */ bound) => VERDICTS.has(bound) && `${VERDICTS.get(bound)}. `;
    const verdicts = categories.filter((own) => categories.length === 1 || VERDICTS.has(own.bound_by)).map((own) =>
        html('p', { class: 'verdict' }, html('b', {}, `${own.category ?? 'All tasks'}: `), adviceOn(own.bound_by), own.verdict));

    return panel('Capacity by category', 'So many tasks at once keep the manager busy. Workers beyond that add nothing.',
        verdicts,
        table(['Category', '#Capacity', '#Workers wanted', '#Tasks', '#Execution', '#Transfer', '#Think'], rows),
        categoryCount > categories.length && html('p', { class: 'hint' }, `And ${amount(categoryCount - categories.length, 'smaller category')}.`));
}

/** @param {Moment} moment */
function showTips({ tips }) {
    return tips.length ? panel('Tips', null, bullets(tips.map(({ text }) => text))) : panel('Tips', 'Nothing stands out at this moment.');
}

/**
 * @param {Moment[]} moments
 * @param {Moment} shown
 * @param {(index: number) => string} link to another moment
 * @param {Child} [control] stands below the chart
 */
export function showDashboard(moments, shown, link, control) {
    return [
        panel('Capacity over time', 'The moving average of recent tasks, against the slots that the workers had.',
            drawHistory(moments, shown, link),
            control && html('div', { class: 'toolbar' }, control)),
        showTips(shown),
        html('div', { class: 'dashboard' }, showWorkersAndTasks(shown), showResources(shown), showManagerTime(shown)),
    ];
}
