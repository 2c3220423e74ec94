// Writing JX, and links to the console.
/** @import { Attributes } from '../../dom.js' */
import { html } from '../../dom.js';
import { getText, linkTo } from '../../state.js';

export const IS_ERROR = 'level == "ERROR" or level == "FATAL"';

/** The query of the link that was just clicked. It is not in the address, so no link from elsewhere can run one. */
let clicked = '';

/**
 * As a string of JX.
 * @param {string} text
 */
export function quote(text) {
    return JSON.stringify(text);
}

/**
 * @param {string} url
 * @param {string} key
 */
export function fetchKey(url, key) {
    return `fetch(${quote(url)})[${quote(key)}]`;
}

/**
 * A click runs the query. Opened in any other way, the link only fills it in.
 * @param {string} query
 * @param {string} label
 * @param {Attributes} attributes
 */
export function queryLink(query, label, attributes = {}) {
    const click = (/** @type {MouseEvent} */ event) => {
        if (event.ctrlKey || event.metaKey || event.shiftKey) {
            return;
        }
        clicked = query;
        if (getText('view') === 'console' && getText('jx') === query) {
            event.preventDefault();
            dispatchEvent(new HashChangeEvent('hashchange'));
        }
    };

    return html('a', { ...attributes, href: linkTo('console', { jx: query }), title: query, click }, label);
}

/**
 * True only once for each click.
 * @param {string} query
 */
export function takeClickOn(query) {
    const wasClicked = query !== '' && clicked === query;

    clicked = '';
    return wasClicked;
}
