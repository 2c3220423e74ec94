// Fitting text into pixels. System fonts differ in width by a quarter, so it is measured.
import { shorten, visible } from '../format.js';

export const FONT = '12px system-ui, sans-serif';
export const BOLD_FONT = `600 ${FONT}`;

const FEWEST_CHARACTERS = 4;
const NARROWEST_CHARACTER = 3;

const pen = /** @type {CanvasRenderingContext2D} */ (document.createElement('canvas').getContext('2d'));

/**
 * @param {string} text
 * @param {string} font
 */
export function widthOf(text, font = FONT) {
    pen.font = font;
    return pen.measureText(visible(text)).width;
}

/**
 * Nothing if hardly any of it fits.
 * @param {string} text
 * @param {number} room
 * @param {string} font
 */
export function fit(text, room, font = FONT) {
    let characters = Math.min(text.length, Math.floor(room / NARROWEST_CHARACTER));

    while (characters >= Math.min(FEWEST_CHARACTERS, text.length) && characters > 0) {
        const shown = shorten(text, characters);
        const width = widthOf(shown, font);

        if (width <= room) {
            return shown;
        }
        characters = Math.min(Math.ceil((characters * room) / width), characters - 1);
    }
    return '';
}
