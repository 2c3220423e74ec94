// Search boxes, whose text is kept in the link.
import { html } from '../../dom.js';
import { getText, remember } from '../../state.js';

/**
 * @param {string} label
 * @param {() => void} update is called after each change
 */
export function searchBox(label, update) {
    const change = () => {
        remember({ q: box.value });
        update();
    };
    const box = html('input', { 'type': 'search', 'aria-label': label, 'placeholder': `${label}  ( / )`, 'spellcheck': 'false', 'data-key': 'search', 'input': change });

    box.value = getText('q');
    return box;
}

/** @returns {(text: string) => boolean} whether a text in lower case has every word of the search */
export function currentSearch() {
    const words = getText('q').toLowerCase().split(/\s+/).filter(Boolean);

    return (text) => words.every((word) => text.includes(word));
}

export function focusSearchOnSlash() {
    addEventListener('keydown', (event) => {
        const isTyping = event.target instanceof HTMLInputElement || event.target instanceof HTMLTextAreaElement;
        const box = /** @type {HTMLElement | null} */ (document.querySelector('input[type="search"], textarea'));

        if (event.key === '/' && !isTyping && !event.ctrlKey && !event.metaKey && box) {
            event.preventDefault();
            box.focus();
        }
    });
}
