// The spans. Their parts are flat arrays, and a span reads its cells only when it is asked.
/** @import { Link, Omission, Process, Run } from './types' */
import { readPart } from './parts.js';

const [RUN, ID, PARENT, BASIS, NAME, TYPE, KIND, OUTCOME, START, DURATION, WAIT, CRITICAL, GROUP, RECORDS] = d3.range(14);
const [PROCESS, IS_ASYNC, SPAN_ID, TRACE_ID, END_OF_TRACED] = d3.range(RECORDS + 1, RECORDS + 6);
const CELLS_IN_A_LINK = 3;
const END_OF_LIST = -2;

/** @type {Span[]} */
const NO_SPANS = [];

/** @typedef {{ cells: any[], marks: number[], strings: string[], processes: Map<number, Process> }} Tables */

export class Span {
    /**
     * @param {Tables} tables
     * @param {number} at its first cell
     * @param {Run} run
     */
    constructor(tables, at, run) {
        this.tables = tables;
        this.at = at;
        this.run = run;
        /** @type {Span | null} */
        this.parent = null;
        this.children = NO_SPANS;
        this.depth = 0;
        /** @type {Omission | null} */
        this.omitted = null;
        /** Where the first list of its marks starts, or -1. */
        this.firstMark = -1;
        /** @type {number[] | null} */
        this.knownMarks = null;
    }

    /** @param {number} cell */
    cell(cell) {
        return this.tables.cells[this.at + cell];
    }

    /** @returns {number} */
    get id() {
        return this.cell(ID);
    }

    /** @returns {string | null} */
    get basis() {
        return this.tables.strings[this.cell(BASIS)] ?? null;
    }

    get name() {
        return this.tables.strings[this.cell(NAME)];
    }

    get type() {
        return this.tables.strings[this.cell(TYPE)];
    }

    get kind() {
        return this.tables.strings[this.cell(KIND)];
    }

    /** @returns {string | null} */
    get outcome() {
        return this.cell(OUTCOME) < 0 ? null : this.tables.strings[this.cell(OUTCOME)];
    }

    /** @returns {number} */
    get start() {
        return this.cell(START) ?? NaN;
    }

    /** @returns {number} */
    get end() {
        return this.start + this.cell(DURATION);
    }

    /** @returns {number} */
    get wait() {
        return this.cell(WAIT);
    }

    /** @returns {number} its own time on the critical path, or -1 if it is not on it */
    get critical() {
        return this.cell(CRITICAL);
    }

    /** @returns {number} its index among the run's latencies, or -1 */
    get group() {
        return this.cell(GROUP);
    }

    /** @returns {number} */
    get recordCount() {
        return this.cell(RECORDS);
    }

    get process() {
        return this.run.isTraced ? this.tables.processes.get(this.cell(PROCESS)) ?? null : null;
    }

    get isAsync() {
        return this.run.isTraced && Boolean(this.cell(IS_ASYNC));
    }

    /** @returns {string | null} */
    get spanId() {
        return this.run.isTraced ? this.cell(SPAN_ID) : null;
    }

    /** @returns {string | null} only for a root */
    get traceId() {
        return this.run.isTraced ? this.cell(TRACE_ID) : null;
    }

    get linksAt() {
        return this.at + (this.run.isTraced ? END_OF_TRACED : RECORDS + 1);
    }

    get attributesAt() {
        return this.tables.cells.indexOf(END_OF_LIST, this.linksAt) + 1;
    }

    /** @returns {Link[]} to the spans that are in the file */
    get links() {
        const { cells, strings } = this.tables;
        const links = [];

        for (let at = this.linksAt; cells[at] !== END_OF_LIST; at += CELLS_IN_A_LINK) {
            const to = this.run.byId[cells[at]];

            if (to) {
                links.push({ to, kind: strings[cells[at + 1]], basis: strings[cells[at + 2]] ?? null });
            }
        }
        return links;
    }

    /** @returns {number[]} keys and values in turn, as indexes into the report's strings */
    get attributes() {
        return listAt(this.tables.cells, this.attributesAt);
    }

    /** @returns {number[]} the indexes of its lines, in any order */
    get marks() {
        this.knownMarks ??= this.firstMark < 0 ? [] : listAt(this.tables.marks, this.firstMark);
        return this.knownMarks;
    }
}

/**
 * @param {any[]} cells
 * @param {number} at
 */
function listAt(cells, at) {
    return cells.slice(at, cells.indexOf(END_OF_LIST, at));
}

/**
 * @param {Run[]} runs
 * @param {number[]} cells a run, a span and a list of lines, over and over
 */
function readMarks(runs, cells) {
    for (let at = 0; at < cells.length; at = cells.indexOf(END_OF_LIST, at) + 1) {
        const span = /** @type {Span} */ (runs[cells[at + RUN]].byId[cells[at + ID]]);

        if (span.firstMark < 0) {
            span.firstMark = at + ID + 1;
        } else {
            span.knownMarks = span.marks.concat(listAt(cells, at + ID + 1));
        }
    }
}

/** @param {Run} run */
function linkToParents(run) {
    for (const span of run.spans) {
        const parent = run.byId[span.cell(PARENT)];

        if (!parent) {
            run.roots.push(span);
            continue;
        }
        span.parent = parent;
        span.depth = parent.depth + 1;
        parent.children = parent.children === NO_SPANS ? [] : parent.children;
        parent.children.push(span);
    }
}

/**
 * Gives each run its spans, as trees.
 * @param {Run[]} runs
 * @param {string[]} strings
 */
export function readSpans(runs, strings) {
    // All traces are one run, so the number of a process needs none beside it.
    const processes = new Map(readPart('processes').map(([, id, service, host, attributes]) =>
        [id, { service: strings[service], host: strings[host] ?? null, attributes }]));
    const tables = { cells: readPart('spans'), marks: readPart('marks'), strings, processes };

    for (let at = 0; at < tables.cells.length;) {
        const span = new Span(tables, at, runs[tables.cells[at + RUN]]);

        span.run.byId[span.id] = span;
        at = tables.cells.indexOf(END_OF_LIST, span.attributesAt) + 1;
    }
    readMarks(runs, tables.marks);
    for (const run of runs) {
        run.spans = run.byId.filter((span) => span !== undefined);
        linkToParents(run);
    }
}
