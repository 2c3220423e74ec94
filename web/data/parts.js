// The parts of JSON Lines that src/report/page/ puts into the page.

/** @param {string} name */
export function textOfPart(name) {
    return document.getElementById(`data-${name}`)?.textContent ?? '';
}

/**
 * @param {string} name
 * @returns {any[]} an item for each line
 */
export function readPart(name) {
    return JSON.parse(`[${textOfPart(name).trim().replaceAll('\n', ',')}]`);
}
