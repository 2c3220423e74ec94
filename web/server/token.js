// The token lasts as long as the tab, and never stays in the address bar or the history.

const KEY = 'token';

/** For a browser that is set to refuse all storage. */
let unstored = '';

export function getToken() {
    try {
        return sessionStorage.getItem(KEY) ?? '';
    } catch {
        return unstored;
    }
}

/** @param {string} token empty to forget it */
export function setToken(token) {
    try {
        sessionStorage.setItem(KEY, token);
    } catch {
        unstored = token;
    }
}

/**
 * Nothing else can be sent in a header.
 * @param {string} text
 */
export function canBeToken(text) {
    return /^[!-~]+$/.test(text);
}

/** @returns {boolean} whether the link had one */
export function takeTokenFromLink() {
    const state = new URLSearchParams(location.hash.slice(1));
    const token = state.get(KEY);

    if (token === null) {
        return false;
    }
    state.delete(KEY);
    history.replaceState(null, '', `#${state}`);
    if (canBeToken(token)) {
        setToken(token);
    }
    return true;
}
