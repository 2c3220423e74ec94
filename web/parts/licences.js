// The licences of the libraries that are built into a page.
import { html } from '../dom.js';

/** @param {string} page what to call it */
export function licences(page) {
    const notices = /** @type {HTMLTemplateElement} */ (document.getElementById('notices')).content.textContent;

    return html('details', {}, html('summary', {}, `Licences of d3 and dagre, which ${page} contains`), html('pre', {}, notices));
}
