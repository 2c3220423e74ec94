// The log lines. There may be a few hundred thousand, so one becomes an object only when it is asked for.
/** @import { Line, Source, Span } from './types' */
import { readPart, textOfPart } from './parts.js';

const [SOURCE, NUMBER, TIME, LEVEL, TEMPLATE, WIDTH] = [0, 1, 2, 3, 4, 5];

export class Lines {
    /**
     * @param {Map<number, Source>} sources
     * @param {string[]} strings
     */
    constructor(sources, strings) {
        this.sources = sources;
        this.strings = strings;
        /** @type {number[]} */
        this.cells = readPart('lines');
        this.count = this.cells.length / WIDTH;
        this.texts = textOfPart('texts');
        this.textStarts = new Int32Array(this.count);
        /** @type {Map<number, Line>} */
        this.made = new Map();
        /** @type {WeakSet<Span>} */
        this.ordered = new WeakSet();

        for (let at = this.texts.indexOf('\n['); at >= 0; at = this.texts.indexOf('\n[', at + 1)) {
            const comma = this.texts.indexOf(',', at);

            this.textStarts[Number(this.texts.slice(at + '\n['.length, comma))] = comma + 1;
        }
    }

    /** @param {number} index */
    timeOf(index) {
        return this.cells[index * WIDTH + TIME] ?? NaN;
    }

    /** @param {number} index */
    levelOf(index) {
        return this.cells[index * WIDTH + LEVEL];
    }

    /** @param {number} index */
    templateOf(index) {
        return this.strings[this.cells[index * WIDTH + TEMPLATE]];
    }

    /**
     * @param {number} index
     * @returns {string} its template if the file had no room for more
     */
    textOf(index) {
        const start = this.textStarts[index];

        return start ? JSON.parse(this.texts.slice(start, this.texts.indexOf(']\n', start))) : this.templateOf(index);
    }

    /** @param {number} index */
    has(index) {
        return Number.isInteger(index) && index >= 0 && index < this.count;
    }

    /**
     * @param {number} index
     * @returns {Line} the same object each time
     */
    at(index) {
        const line = this.made.get(index) ?? {
            index,
            source: /** @type {Source} */ (this.sources.get(this.cells[index * WIDTH + SOURCE])),
            number: this.cells[index * WIDTH + NUMBER],
            time: this.timeOf(index),
            level: this.levelOf(index),
            text: this.textOf(index),
            isQuoted: this.textStarts[index] > 0,
        };

        this.made.set(index, line);
        return line;
    }

    /**
     * @param {Span} span
     * @returns {number[]} its lines in order of time
     */
    of(span) {
        const by = (/** @type {number} */ cell, /** @type {number} */ a, /** @type {number} */ b) =>
            this.cells[a * WIDTH + cell] - this.cells[b * WIDTH + cell];

        if (span.marks.length > 1 && !this.ordered.has(span)) {
            span.marks.sort((a, b) => by(TIME, a, b) || by(SOURCE, a, b) || by(NUMBER, a, b));
            this.ordered.add(span);
        }
        return span.marks;
    }

    /** @param {number[]} indexes */
    countSources(indexes) {
        return new Set(indexes.map((index) => this.cells[index * WIDTH + SOURCE])).size;
    }
}

/**
 * @param {Span[]} spans
 * @param {number[]} lines
 * @returns {[Span, number][]} those that have any of the lines, with how many
 */
export function spansWithLines(spans, lines) {
    const wanted = new Set(lines);
    /** @type {[Span, number][]} */
    const found = [];

    for (const span of lines.length ? spans : []) {
        let shared = 0;

        for (const line of span.marks) {
            shared += Number(wanted.has(line));
        }
        if (shared) {
            found.push([span, shared]);
        }
    }
    return found;
}
