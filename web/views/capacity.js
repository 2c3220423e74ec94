// How many workers a manager can keep busy, and a dashboard of its state at a chosen moment.
/** @import { Moment, Report, View } from '../data/types' */
import { showCategories, showDashboard } from '../capacity/dashboard.js';
import { html } from '../dom.js';
import { timeOf, timeOfDay } from '../format.js';
import { picker } from '../parts/pickers.js';
import { getNumber, linkTo } from '../state.js';

/**
 * The end of a run says little, so it opens at the last moment at which tasks waited for busy workers.
 * @param {Moment[]} moments
 */
function firstShown(moments) {
    const lastWith = (/** @type {(moment: Moment) => unknown} */ test) => moments.map((moment) => Boolean(test(moment))).lastIndexOf(true);
    const candidates = [lastWith(({ status }) => status.waiting && status.workers && !status.idle_workers), lastWith(({ status }) => status.waiting)];

    return candidates.find((index) => index >= 0) ?? moments.length - 1;
}

/**
 * @param {Moment[]} moments
 * @param {(settings: { moment: number }) => string} link
 */
function showMoments(moments, link) {
    const shown = moments[getNumber('moment')] ?? moments[firstShown(moments)];
    const choose = picker('Moment', moments.map((own, index) => [timeOfDay(timeOf(own.end), 1), String(index)]), String(moments.indexOf(shown)), (index) => {
        location.hash = link({ moment: Number(index) });
    });

    return showDashboard(moments, shown, (moment) => link({ moment }), choose);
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
        manager.moments.length > 0 && showMoments(manager.moments, (settings) => linkTo('capacity', { manager: index, ...settings })));
}

/** @type {View} */
export const capacityView = {
    name: 'capacity',
    title: 'Capacity',
    applies: (report) => report.managers.length > 0,
    render,
};
