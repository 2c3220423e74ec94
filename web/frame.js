// What surrounds a view, in the report and in the server's page: the heading, the tabs and the theme.
/** @import { Child } from './dom.js' */
import { html, keepingFocus } from './dom.js';
import { visible } from './format.js';
import { getText, linkTo, remember, returnToPlace, saveState } from './state.js';

/** @typedef {{ name: string, title: string }} Tab */

/**
 * @typedef {object} Frame
 * @property {string} name of what the page is about
 * @property {Child[]} description
 * @property {Tab[]} tabs
 * @property {Tab} shown
 * @property {Child} [tool] stands beside the button for the theme
 */

const prefersDark = matchMedia('(prefers-color-scheme: dark)');

let redraw = () => {};

function currentTheme() {
    const chosen = getText('theme');

    if (chosen === 'dark' || chosen === 'light') {
        return chosen;
    }
    return prefersDark.matches ? 'dark' : 'light';
}

function themeButton() {
    const otherTheme = currentTheme() === 'dark' ? 'light' : 'dark';
    const switchTheme = () => {
        remember({ theme: otherTheme });
        saveState();
        redraw();
    };

    return html('button', { 'class': 'theme', 'data-key': 'theme', 'click': switchTheme, 'title': `Switch to the ${otherTheme} theme` },
        otherTheme === 'dark' ? 'Dark' : 'Light');
}

/** @param {Frame} frame */
function heading({ name, description, tabs, shown, tool }) {
    const showTab = (/** @type {Tab} */ tab) =>
        html('a', { 'href': linkTo(tab.name), 'data-key': `tab ${tab.name}`, 'aria-current': tab.name === shown.name && 'page' }, tab.title);

    return html('header', {},
        html('div', { class: 'identity' },
            html('h1', {}, html('span', { class: 'brand' }, 'lagstitch'), name),
            html('p', {}, description)),
        html('div', { class: 'corner' }, tool, themeButton()),
        html('nav', { 'aria-label': 'Views' }, tabs.map(showTab)));
}

/**
 * @param {Frame} frame
 * @param {() => Child} render is called once the theme is set, since a canvas reads its colours
 */
export function showFrame(frame, render) {
    document.documentElement.dataset.theme = currentTheme();
    document.title = visible([frame.shown.title, frame.name, 'lagstitch'].filter(Boolean).join(' · '));
    keepingFocus(document.body, () => {
        document.getElementById('app')?.remove();
        document.body.append(html('div', { id: 'app', class: `app-${frame.shown.name}` }, heading(frame), html('main', {}, render())));
    });
    returnToPlace();
}

/** @param {() => void} show is called now, and whenever the link or the theme changes */
export function startPage(show) {
    redraw = show;
    show();
    addEventListener('hashchange', show);
    prefersDark.addEventListener('change', show);

    // Going back should find the view as it was left. The browser's own attempt comes before the view is there.
    history.scrollRestoration = 'manual';
    addEventListener('scroll', () => remember({}));
    addEventListener('click', (event) => event.target instanceof Element && event.target.closest('a') && saveState(), true);
}
