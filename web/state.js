// What is being looked at lives in the link, so that it can be shared and gone back to.
/** @import { Finding, Line, Report, Run, Span } from './data/types' */

/** @typedef {Record<string, string | number | null | undefined>} Changes */

/** Browsers refuse more than a few changes of the address a second. */
const SAVE_DELAY_MS = 200;

let current = new URLSearchParams();
let pendingSave = 0;

/** The address changes a moment before its event comes. Saving in between would undo the change. */
let knownHash = '';

export function loadState() {
    clearTimeout(pendingSave);
    knownHash = location.hash;
    current = new URLSearchParams(knownHash.slice(1));
}

/** @param {string} key */
export function getText(key) {
    return current.get(key) ?? '';
}

/**
 * @param {string} key
 * @returns {number} NaN if it is absent
 */
export function getNumber(key) {
    const number = Number.parseFloat(getText(key));

    return Number.isFinite(number) ? number : NaN;
}

/**
 * @param {URLSearchParams} state
 * @param {Changes} changes
 */
function apply(state, changes) {
    for (const [key, value] of Object.entries(changes)) {
        if (value === null || value === undefined || value === '' || Number.isNaN(value)) {
            state.delete(key);
        } else {
            state.set(key, String(value));
        }
    }
    return state;
}

function listFoldingSections() {
    return [...document.querySelectorAll('details')];
}

/** The place on the page goes into the history only, since it depends on the window. */
export function saveState() {
    const opened = listFoldingSections().flatMap((section, index) => (section.open ? index : []));

    clearTimeout(pendingSave);
    if (location.hash === knownHash) {
        history.replaceState({ top: scrollY, opened }, '', `#${current}`);
        knownHash = location.hash;
    }
}

/** To where this step of the history was left. A new one starts at the top. */
export function returnToPlace() {
    const { top = 0, opened = [] } = history.state ?? {};

    listFoldingSections().forEach((section, index) => section.toggleAttribute('open', opened.includes(index)));
    scrollTo(0, top);
}

/**
 * Records what a view has already shown. It adds no step to the history.
 * @param {Changes} changes
 */
export function remember(changes) {
    apply(current, changes);
    clearTimeout(pendingSave);
    pendingSave = setTimeout(saveState, SAVE_DELAY_MS);
}

/**
 * Only the theme and the run carry over to another view.
 * @param {string} view
 * @param {Changes} settings
 */
export function linkTo(view, settings = {}) {
    return `#${apply(new URLSearchParams(), { view, theme: getText('theme'), run: getText('run'), ...settings })}`;
}

/**
 * @param {Span} span
 * @param {Changes} settings
 */
export function linkToSpan(span, settings = {}) {
    return linkTo('timeline', { run: span.run.index, span: span.id, ...settings });
}

/**
 * @param {Finding} finding
 * @param {Span | null} span
 * @param {Line | null} line
 * @returns {string | null} null if it is nowhere on the timeline
 */
export function linkToFinding(finding, span = finding.focus, line = null) {
    const hasPlace = span || line || !Number.isNaN(finding.start);

    if (!hasPlace || !finding.run || Number.isNaN(finding.run.start)) {
        return null;
    }
    return linkTo('timeline', { run: finding.run.index, finding: finding.rank, span: span?.id, line: line?.index });
}

/**
 * The one in the link, else that of the first finding, else the first that suits the view.
 * @param {Report} report
 * @param {(run: Run) => unknown} suits
 * @returns {Run}
 */
export function currentRun(report, suits = () => true) {
    const ofFinding = report.findings[(getNumber('finding') || 1) - 1]?.run;

    return report.runs[getNumber('run')] ?? [ofFinding, ...report.runs].find((run) => run && suits(run)) ?? report.runs[0];
}
