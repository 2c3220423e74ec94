// The form that asks for the token.
import { html, panel, refill } from '../../dom.js';
import { canBeToken } from '../token.js';

/**
 * @param {boolean} wasRefused
 * @param {(token: string) => void} signIn
 */
export function signInForm(wasRefused, signIn) {
    const field = html('input', { 'type': 'password', 'aria-label': 'Token', 'placeholder': 'Token', 'autocomplete': 'off', 'required': true });
    const complaint = html('p', { class: 'bad', role: 'alert' }, wasRefused && 'The server refused that token.');
    const submit = (/** @type {Event} */ event) => {
        event.preventDefault();
        if (canBeToken(field.value.trim())) {
            signIn(field.value.trim());
        } else {
            refill(complaint, 'That is no token. Paste the one line of the file, and nothing else.');
        }
    };

    return html('form', { class: 'sign-in', submit }, panel('This server needs its token', null,
        html('p', {}, 'Unless it was given another file, this prints the token on the server’s machine:'),
        html('pre', { class: 'sample' }, 'cat ~/.local/state/lagstitch/token'),
        html('div', { class: 'toolbar' }, field, html('button', { class: 'primary' }, 'Sign in')),
        complaint,
        html('p', { class: 'hint' }, 'It is kept in this tab until you close it.')));
}
