// The spans of one run in time. Its parts are in timeline/.
/** @import { Report, View } from '../data/types' */
import { pressKey } from '../canvas/controls.js';
import { html } from '../dom.js';
import { currentRun } from '../state.js';
import { createDetails } from '../timeline/details.js';
import { KEYS } from '../timeline/keys.js';
import { createMinimap } from '../timeline/minimap.js';
import { Timeline } from '../timeline/model.js';
import { createEmptyNotice, createGapsNotice } from '../timeline/notices.js';
import { pointAtSpans } from '../timeline/pointer.js';
import { Stage } from '../timeline/stage.js';
import { createToolbar } from '../timeline/toolbar.js';

/** @param {Report} report */
function render(report) {
    const timeline = new Timeline(report, currentRun(report));
    const stage = new Stage(timeline);

    requestAnimationFrame(() => stage.element.focus({ preventScroll: true }));
    return html('div', { class: 'timeline', tabindex: -1, keydown: (event) => pressKey(KEYS, stage, event) },
        createToolbar(stage),
        html('div', { class: 'board' },
            html('div', {}, createGapsNotice(timeline.run), createMinimap(stage)),
            stage.element,
            createEmptyNotice(timeline)),
        createDetails(timeline),
        pointAtSpans(stage));
}

/** @type {View} */
export const timelineView = {
    name: 'timeline',
    title: 'Timeline',
    applies: (report) => report.runs.some((run) => !Number.isNaN(run.start)),
    render,
};
