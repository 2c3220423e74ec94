// What stands in for an answer that is late, partial or missing.
/** @import { Child } from '../../dom.js' */
import { bullets, html, refill } from '../../dom.js';
import { count } from '../../format.js';

const MOST_ERRORS_SHOWN = 3;

/** @param {string} sentence */
export function loading(sentence) {
    return html('p', { class: 'loading', role: 'status' }, sentence);
}

/** @param {...Child} sentence */
export function nothing(...sentence) {
    return html('p', { class: 'nothing' }, sentence);
}

/**
 * @param {string} subject
 * @param {string[]} errors of an answer
 */
export function partial(subject, errors) {
    const rest = errors.slice(MOST_ERRORS_SHOWN);

    return errors.length > 0 && html('div', { class: 'notice partial', role: 'status' },
        html('b', {}, `${subject} is partial.`),
        bullets(errors.slice(0, MOST_ERRORS_SHOWN)),
        rest.length > 0 && html('details', {}, html('summary', {}, `${count(rest.length)} more`), bullets(rest)));
}

/**
 * @param {string} headline
 * @param {Error} error
 * @param {(() => void) | null} retry
 * @param {Child} [detail]
 */
export function failure(headline, error, retry, detail) {
    return html('div', { class: 'notice failure', role: 'alert' },
        html('b', {}, headline),
        html('p', {}, error.message),
        detail,
        retry && html('button', { click: () => retry() }, 'Try again'));
}

/**
 * Fills the box when the answer comes, unless the signal has said that it is no longer wanted.
 * @template {import('../types').Answer} Answer
 * @param {HTMLElement} box
 * @param {{ what: string, signal: AbortSignal, ask: () => Promise<Answer>, render: (answer: Answer) => Child | Child[] }} job
 */
export function loadInto(box, job) {
    const settle = (/** @type {(Child | Child[])[]} */ ...children) => job.signal.aborted || refill(box, ...children);

    refill(box, loading(`Reading ${job.what}…`));
    job.ask().then(
        (answer) => settle(partial('This', answer.errors), job.render(answer)),
        (error) => settle(failure(`Could not read ${job.what}.`, error, () => loadInto(box, job))));
    return box;
}
