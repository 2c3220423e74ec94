// The keyboard on the timeline. The table is also its help.
/** @import { Key } from '../canvas/controls.js' */
/** @import { Stage } from './stage.js' */
import { ZOOM_KEYS } from '../canvas/controls.js';
import { getText } from '../state.js';

/**
 * Goes to the next row that has a span. In a lane, that is the one nearest in time.
 * @param {Stage} stage
 * @param {number} step
 */
function moveSelection(stage, step) {
    const { rows, selected } = stage.timeline;
    const time = selected?.start ?? stage.period[0];
    const current = stage.timeline.rowOf(selected);

    for (let at = current < 0 ? stage.firstRow : current + step; rows[at]; at += step) {
        const span = rows[at].span ?? rows[at].lane.find(({ end }) => end > time) ?? rows[at].lane.at(-1);

        if (span) {
            stage.timeline.select(span);
            return;
        }
    }
}

/**
 * @param {Stage} stage
 * @param {number} step 1 for right
 */
function moveAcross({ timeline }, step) {
    const span = timeline.selected;
    const row = timeline.rows[timeline.rowOf(span)];

    if (!span || !row) {
        return;
    }
    if (row.lane.length) {
        timeline.select(row.lane[row.lane.indexOf(span) + step] ?? span);
    } else if (row.isOpen === (step < 0)) {
        timeline.fold(span, step > 0);
    } else if (step < 0 && span.parent && !timeline.isByResource) {
        timeline.select(span.parent);
    }
}

/** @param {Stage} stage */
export function goToNextMatch({ timeline }) {
    const matches = timeline.rows.flatMap((row) => row.span ?? row.lane).filter((span) => timeline.matches?.has(span));
    const next = matches[matches.findIndex((span) => span === timeline.selected) + 1] ?? matches[0];

    if (next) {
        timeline.goTo(next);
    }
}

/** @param {Stage} stage */
export function toggleCriticalPath({ timeline }) {
    timeline.refilter({ critical: getText('critical') ? null : '1' });
}

/** @type {Key<Stage>[]} */
export const KEYS = [
    { shown: '↑ ↓', help: 'Select', actions: { arrowup: (stage) => moveSelection(stage, -1), arrowdown: (stage) => moveSelection(stage, 1) } },
    { shown: '← →', help: 'Fold, unfold', actions: { arrowleft: (stage) => moveAcross(stage, -1), arrowright: (stage) => moveAcross(stage, 1) } },
    ...ZOOM_KEYS,
    { shown: 'F', help: 'Go to the selection (or double-click)', actions: { f: ({ timeline }) => timeline.selected && timeline.goTo(timeline.selected) } },
    {
        shown: '[ ]',
        help: 'Fewer, more levels',
        actions: { '[': ({ timeline }) => timeline.showFewerLevels(), ']': ({ timeline }) => timeline.showMoreLevels() },
    },
    { shown: 'G', help: 'Group by resource', actions: { g: ({ timeline }) => timeline.toggleGrouping() } },
    { shown: 'C', help: 'Only the critical path', actions: { c: toggleCriticalPath } },
    { shown: '/ N', help: 'Search, next match', actions: { '/': () => document.getElementById('search')?.focus(), 'n': goToNextMatch } },
    { shown: 'Esc', help: 'Select nothing', actions: { escape: ({ timeline }) => timeline.select(null) } },
];
