// A prompt for JX. A query runs only when the user says so, and never because it is in the link.
/** @import { Fleet, View } from '../types' */
/** @import { Result } from '../console/result.js' */
import { html, refill } from '../../dom.js';
import { getText, remember } from '../../state.js';
import { evaluate } from '../api.js';
import { listExamples } from '../console/examples.js';
import { queryLink, takeClickOn } from '../console/queries.js';
import { placeOfError, showError, showResult } from '../console/result.js';
import { loading } from '../parts/notices.js';

const USUAL_ITEMS = 200;
const MOST_ITEMS = 2000;
const RESULTS_KEPT = 10;

/**
 * By query, so that going back finds a result without running anything.
 * @type {Map<string, Result & { most: number }>}
 */
const results = new Map();

/** What was in the editor last. */
let draft = '';

/**
 * @param {string} query
 * @param {Result & { most: number }} result
 */
function keep(query, result) {
    results.delete(query);
    results.set(query, result);
    if (results.size > RESULTS_KEPT) {
        results.delete([...results.keys()][0]);
    }
}

/** @param {() => void} submit */
function createEditor(submit) {
    const keydown = (/** @type {KeyboardEvent} */ event) => {
        if (event.key === 'Enter' && !event.shiftKey && !event.isComposing) {
            event.preventDefault();
            submit();
        }
    };
    const input = () => {
        draft = editor.value;
        remember({ jx: draft });
    };
    const editor = html('textarea', {
        'aria-label': 'Query', 'placeholder': 'A query in JX, or pick an example below', 'rows': 3, 'spellcheck': 'false',
        'autocapitalize': 'off', 'data-key': 'query', keydown, input,
    });

    draft = getText('jx') || draft;
    editor.value = draft;
    return editor;
}

/**
 * @param {Fleet} fleet
 * @param {AbortSignal} leaving
 */
function createPrompt(fleet, leaving) {
    const output = html('div', { class: 'output' });
    const editor = createEditor(() => run(editor.value));
    let running = new AbortController();

    /** @param {string} query */
    function showKept(query) {
        const result = results.get(query);

        refill(output, result && showResult(fleet, result, result.most < MOST_ITEMS ? () => run(query, MOST_ITEMS) : null));
    }

    function stop() {
        running.abort();
        refill(output);
        editor.focus();
    }

    /** @param {string} query */
    async function run(query, most = USUAL_ITEMS) {
        if (!query.trim()) {
            return stop();
        }
        running.abort();
        running = new AbortController();

        const { signal } = running;
        refill(output, html('div', { class: 'panel toolbar' }, loading('Running…'), html('button', { click: stop }, 'Stop waiting')));
        try {
            keep(query, { ...await evaluate(query, most, signal), most, time: new Date().toISOString() });
            showKept(query);
        } catch (error) {
            if (!signal.aborted) {
                pointAt(query, /** @type {Error} */ (error));
            }
        }
    }

    /**
     * @param {string} query
     * @param {Error} error
     */
    function pointAt(query, error) {
        const place = placeOfError(query, error);

        refill(output, showError(query, error));
        if (place !== null && editor.value === query) {
            editor.setSelectionRange(place, place);
        }
    }

    leaving.addEventListener('abort', () => running.abort());
    showKept(draft);
    return { editor, output, run };
}

/**
 * @param {Fleet} fleet
 * @param {AbortSignal} leaving
 */
function render(fleet, leaving) {
    const { editor, output, run } = createPrompt(fleet, leaving);
    const examples = listExamples(fleet).map(([title, query]) => queryLink(query, title, { 'data-key': `example ${title}` }));

    if (takeClickOn(getText('jx'))) {
        run(getText('jx'));
    }
    return [
        html('section', { 'class': 'panel prompt', 'aria-label': 'Console' },
            editor,
            html('div', { class: 'toolbar' },
                html('button', { class: 'primary', click: () => run(editor.value) }, 'Run'),
                html('span', { class: 'hint' }, 'Enter runs it. Shift+Enter adds a line.')),
            html('div', { 'class': 'examples', 'role': 'group', 'aria-label': 'Examples' }, examples)),
        output,
    ];
}

/** @type {View} */
export const consoleView = { name: 'console', title: 'Console', isLive: true, render };
