// How many workers a manager can keep busy, and a dashboard of its state at a chosen moment.
/** @import { Manager, Moment, Report, View } from '../data/types' */
import { drawHistory } from '../capacity/history.js';
import { showManagerTime } from '../capacity/manager-time.js';
import { showResources, showWorkersAndTasks } from '../capacity/meters.js';
import { sayCapacity } from '../capacity/words.js';
import { bullets, html, panel, table } from '../dom.js';
import { amount, count, duration, SECOND, timeOf, timeOfDay } from '../format.js';
import { picker } from '../parts/pickers.js';
import { getNumber, linkTo } from '../state.js';

const VERDICTS = new Map([['manager', 'More workers would not help. '], ['workers', 'More workers would help. ']]);

/** @param {Manager} manager */
function showCategories({ categories, categoryCount }) {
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
    const verdicts = categories.filter((own) => categories.length === 1 || VERDICTS.has(own.bound_by ?? '')).map((own) =>
        html('p', { class: 'verdict' }, html('b', {}, `${own.category ?? 'All tasks'}: `), VERDICTS.get(own.bound_by ?? ''), own.verdict));

    return panel('Capacity by category', 'So many tasks at once keep the manager busy. Workers beyond that add nothing.',
        verdicts,
        table(['Category', '#Capacity', '#Workers wanted', '#Tasks', '#Execution', '#Transfer', '#Think'], rows),
        categoryCount > categories.length && html('p', { class: 'hint' }, `And ${amount(categoryCount - categories.length, 'smaller category')}.`));
}

/**
 * The end of a run says little, so it opens at the last moment at which tasks waited for busy workers.
 * @param {Moment[]} moments
 */
function firstShown(moments) {
    const lastWith = (/** @type {(moment: Moment) => unknown} */ test) => moments.map((moment) => Boolean(test(moment))).lastIndexOf(true);
    const candidates = [lastWith(({ status }) => status.waiting && status.workers && !status.idle_workers), lastWith(({ status }) => status.waiting)];

    return candidates.find((index) => index >= 0) ?? moments.length - 1;
}

/** @param {Moment} moment */
function showTips({ tips }) {
    return tips.length ? panel('Tips', null, bullets(tips.map(({ text }) => text))) : panel('Tips', 'Nothing stands out at this moment.');
}

/**
 * @param {Moment[]} moments
 * @param {(settings: { moment: number }) => string} link
 */
function showDashboard(moments, link) {
    const shown = moments[getNumber('moment')] ?? moments[firstShown(moments)];
    const choose = picker('Moment', moments.map((own, index) => [timeOfDay(timeOf(own.end), 1), String(index)]), String(moments.indexOf(shown)), (index) => {
        location.hash = link({ moment: Number(index) });
    });

    return [
        panel('Capacity over time', 'The moving average of recent tasks, against the slots that the workers had.',
            drawHistory(moments, shown, (moment) => link({ moment })),
            html('div', { class: 'toolbar' }, choose)),
        showTips(shown),
        html('div', { class: 'dashboard' }, showWorkersAndTasks(shown), showResources(shown), showManagerTime(shown)),
    ];
}

/** @param {Report} report */
function render({ managers }) {
    const manager = managers[getNumber('manager')] ?? managers[0];
    const index = managers.indexOf(manager);
    const choose = picker('Manager', managers.map((own, at) => [own.name ?? `Manager ${at + 1}`, String(at)]), String(index), (chosen) => {
        location.hash = linkTo('capacity', { manager: chosen });
    });

    return html('div', { class: 'stack' },
        managers.length > 1 && html('div', { class: 'toolbar' }, choose),
        manager.categories.length > 0 && showCategories(manager),
        manager.moments.length > 0 && showDashboard(manager.moments, (settings) => linkTo('capacity', { manager: index, ...settings })));
}

/** @type {View} */
export const capacityView = {
    name: 'capacity',
    title: 'Capacity',
    applies: (report) => report.managers.length > 0,
    render,
};
