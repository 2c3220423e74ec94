// The parts of JSON Lines that src/report/page/ puts into the page.

/**
 * @param {string} name
 * @returns {any[]} an item for each line
 */
export function readPart(name) {
    const text = document.getElementById(`data-${name}`)?.textContent ?? '';

    return JSON.parse(`[${text.trim().replaceAll('\n', ',')}]`);
}
