// The controls above the timeline. Each has a key too.
/** @import { Stage } from './stage.js' */
import { button, zoomButtons } from '../canvas/controls.js';
import { html } from '../dom.js';
import { amount, count } from '../format.js';
import { runPicker } from '../parts/pickers.js';
import { getText } from '../state.js';
import { describeRange } from './filter.js';
import { goToNextMatch, toggleCriticalPath } from './keys.js';

const TYPING_PAUSE_MS = 150;

/** @param {Stage} stage */
function createSearch(stage) {
    let pending = 0;
    const search = () => {
        clearTimeout(pending);
        if (input.isConnected && input.value !== getText('q')) {
            stage.timeline.refilter({ q: input.value });
        }
    };
    const input = html('input', {
        'id': 'search', 'type': 'search', 'value': getText('q'), 'placeholder': 'Name, log text or key=value', 'aria-label': 'Search spans',
        'input': () => {
            clearTimeout(pending);
            pending = setTimeout(search, TYPING_PAUSE_MS);
        },
        'keydown': (event) => {
            if (event.key === 'Enter') {
                search();
                goToNextMatch(stage);
                stage.element.focus();
            }
        },
    });

    return input;
}

/** @param {Stage} stage */
function describeRows({ timeline: { matches, run } }) {
    const inFile = run.spans.length < run.spanCount ? ` (of ${count(run.spanCount)})` : '';

    return `${matches ? `${count(matches.size)} of ` : ''}${amount(run.spans.length, 'span')}${inFile}`;
}

/** @param {Stage} stage */
export function createToolbar(stage) {
    const timeline = stage.timeline;
    const grouping = button('By resource', 'Group by worker or process (G)', () => timeline.toggleGrouping());
    const critical = button('Critical path', 'Show only the critical path (C)', () => toggleCriticalPath(stage));
    const range = button('Durations', 'Show all durations', () => timeline.refilter({ type: null, least: null, most: null }));
    const depth = html('span');
    const levels = html('span', { class: 'group' },
        button('−', 'Fewer levels ([)', () => timeline.showFewerLevels()),
        depth,
        button('+', 'More levels (])', () => timeline.showMoreLevels()));
    const status = html('span', { class: 'status', role: 'status' });
    const refresh = () => {
        grouping.setAttribute('aria-pressed', String(timeline.isByResource));
        critical.setAttribute('aria-pressed', String(Boolean(getText('critical'))));
        range.hidden = !describeRange(timeline.run);
        range.replaceChildren(html('span', {}, `${describeRange(timeline.run)} ✕`));
        levels.hidden = !timeline.hasLevels;
        depth.textContent = `Depth ${timeline.levelsShown} of ${timeline.levelCount}`;
        status.textContent = describeRows(stage);
    };

    timeline.listeners.push((change) => change === 'rows' && refresh());
    refresh();
    return html('div', { class: 'toolbar' },
        runPicker(timeline.report, timeline.run, 'timeline'), createSearch(stage), grouping, critical, levels,
        zoomButtons(stage),
        range, status);
}
