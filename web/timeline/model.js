// What the timeline shows: its rows, its stretch of time and its selection. The link mirrors it.
/** @import { Period } from '../canvas/surface.js' */
/** @import { Finding, Line, Report, Run, Span } from '../data/types' */
/** @import { Row } from './rows.js' */
import { bounded, SHORTEST_PERIOD } from '../canvas/surface.js';
import { lengthOf, rootOf } from '../parts/spans.js';
import { getNumber, getText, remember } from '../state.js';
import { currentQuery, findMatches } from './filter.js';
import { ancestorsOf, countLevels, levelsAtFirst, rowsByHierarchy, rowsByResource } from './rows.js';

/** @typedef {'rows' | 'arrangement' | 'period' | 'selection'} Change */

const MARGIN = 0.04;

/** How much longer than a span its container may be, and still be shown whole with it. */
const WIDEST_CONTEXT = 25;

/** A trace with more spans opens only down to the one selected. */
const MOST_SPANS_OPENED = 300;
const MOST_FOLDS_IN_A_LINK = 60;

/** A link that says nothing of folds opens the selection. */
const NO_FOLDS = 'none';

/**
 * With room on the right for the labels of the bars.
 * @param {number} from
 * @param {number} to
 * @returns {Period}
 */
export function padded(from, to) {
    const length = Math.max(to - from, SHORTEST_PERIOD);

    return [from - length * MARGIN / 2, from + length * (1 + 2 * MARGIN)];
}

/** @returns {Map<number, boolean>} */
function readFolds() {
    const folds = getText('folds').split('.').filter((fold) => fold && fold !== NO_FOLDS);

    return new Map(folds.map((fold) => [Number(fold.slice(1)), fold.startsWith('o')]));
}

export class Timeline {
    /**
     * @param {Report} report
     * @param {Run} run
     */
    constructor(report, run) {
        this.report = report;
        this.run = run;
        this.opened = readFolds();
        this.levelCount = countLevels(run);
        this.levels = getNumber('depth') >= 1 ? getNumber('depth') : levelsAtFirst(run);
        this.matches = findMatches(report, run);
        /** @type {Span | null} */
        this.selected = run.byId[getNumber('span')] ?? null;
        /** @type {Line | null} */
        this.line = report.lines.has(getNumber('line')) ? report.lines.at(getNumber('line')) : null;
        /** @type {Finding | null} */
        this.finding = report.findings.find((finding) => finding.rank === getNumber('finding') && finding.run === run) ?? null;
        /** @type {Row[]} */
        this.rows = [];
        /** @type {((change: Change) => void)[]} */
        this.listeners = [];

        /** Null while it follows the rows in view. */
        this.period = this.firstPeriod();
        if (this.selected && !getText('folds')) {
            this.reveal(this.selected);
        }
        this.layOut();
    }

    get isByResource() {
        return getText('group') === 'resource';
    }

    get hasLevels() {
        return !this.isByResource && !this.matches;
    }

    /** Folds and a revealed selection make it differ from `levels`. */
    get levelsShown() {
        return (d3.max(this.rows, (row) => row.span?.depth) ?? 0) + 1;
    }

    /** @returns {Period} */
    get whole() {
        return padded(this.run.start || 0, this.run.end || 0);
    }

    /** @returns {Period | null} */
    firstPeriod() {
        if (getNumber('from') < getNumber('to')) {
            return bounded([getNumber('from'), getNumber('to')], this.whole);
        }

        const around = this.selected ? this.periodAround(this.selected) : [];
        const times = [...around, this.finding?.start, this.finding?.end, this.line?.time].filter(Number.isFinite);
        const [from, to] = d3.extent(/** @type {number[]} */ (times));
        return from === undefined || from === to ? null : padded(from, to);
    }

    /**
     * @param {Span} span
     * @returns {Period}
     */
    periodAround(span) {
        const context = this.run.isTraced ? rootOf(span) : span.parent;
        const reach = lengthOf(span) * WIDEST_CONTEXT;

        if (context && (this.run.isTraced || lengthOf(context) <= reach)) {
            return [Math.min(context.start, span.start), Math.max(context.end, span.end)];
        }
        return [Math.max(span.start - reach / 4, this.run.start), Math.min(span.end + reach / 4, this.run.end)];
    }

    /** @param {Span} span */
    reveal(span) {
        const inTrace = this.run.isTraced ? [rootOf(span)] : [];

        for (let at = 0; at < inTrace.length && inTrace.length <= MOST_SPANS_OPENED; at++) {
            inTrace.push(...inTrace[at].children.slice(0, MOST_SPANS_OPENED));
        }
        for (const upper of [...(inTrace.length <= MOST_SPANS_OPENED ? inTrace : []), ...ancestorsOf([span])]) {
            if (upper.children.length) {
                this.opened.set(upper.id, true);
            }
        }
    }

    /** @param {Change} change */
    announce(change) {
        this.listeners.forEach((listener) => listener(change));
    }

    /** Only a search may leave the selection out. */
    layOut() {
        const { matches, selected } = this;
        const shown = matches && selected && !currentQuery() ? new Set(matches).add(selected) : matches;

        this.rows = this.isByResource
            ? rowsByResource(shown ?? this.run.spans)
            : rowsByHierarchy(this.run, this.levels, this.opened, shown);
        this.announce('rows');
    }

    /** Lays out after a change that moves all rows, so that the view has to find its place again. */
    rearrange() {
        this.saveFolds();
        this.layOut();
        this.announce('arrangement');
    }

    /** @param {Span | null} span */
    rowOf(span) {
        return span ? this.rows.findIndex((row) => row.span === span || row.lane.includes(span)) : -1;
    }

    /** The selection's row, or that of the container in which it is folded away. */
    rowNearSelection() {
        const own = this.rowOf(this.selected);

        if (own >= 0 || !this.selected) {
            return own;
        }

        const containers = ancestorsOf([this.selected]);
        return this.rows.reduce((innermost, { span }, at) => (span && containers.has(span) ? at : innermost), -1);
    }

    /**
     * Changes what is asked for. Folds made by hand would hide the answer, so they go.
     * So does the zoom, unless the view stays with the selection.
     * @param {Record<string, string | null>} changes
     */
    refilter(changes) {
        remember(changes);
        this.opened.clear();
        this.matches = findMatches(this.report, this.run);
        if (!this.selected || currentQuery()) {
            this.setPeriod(null);
        } else if (!this.matches) {
            this.reveal(this.selected);
        }
        this.rearrange();
    }

    toggleGrouping() {
        remember({ group: this.isByResource ? null : 'resource' });
        if (this.selected && !this.matches) {
            this.reveal(this.selected);
        }
        this.rearrange();
    }

    /** Opens everything to one level below the deepest row. */
    showMoreLevels() {
        if (this.hasLevels) {
            this.opened.clear();
            this.setLevels(Math.min(this.levelsShown + 1, this.levelCount));
        }
    }

    /** Folds the deepest rows away, and opens nothing. */
    showFewerLevels() {
        if (this.hasLevels) {
            const levels = Math.max(this.levelsShown - 1, 1);

            this.opened = new Map([...this.opened].filter(([id]) => (this.run.byId[id]?.depth ?? levels) + 1 < levels));
            this.setLevels(Math.min(this.levels, levels));
        }
    }

    /** @param {number} levels */
    setLevels(levels) {
        this.levels = levels;
        remember({ depth: levels });
        this.rearrange();
    }

    /**
     * @param {Span} span
     * @param {boolean} isOpen
     */
    fold(span, isOpen) {
        this.opened.set(span.id, isOpen);
        this.saveFolds();
        this.layOut();
    }

    saveFolds() {
        const folds = [...this.opened].slice(-MOST_FOLDS_IN_A_LINK).map(([id, isOpen]) => `${isOpen ? 'o' : 's'}${id}`);

        remember({ folds: folds.join('.') || NO_FOLDS });
    }

    /**
     * @param {Span | null} span
     * @param {Line | null} line
     */
    select(span, line = null) {
        this.selected = span;
        this.line = line;
        remember({ span: span?.id, line: line?.index });
        this.announce('selection');
    }

    /**
     * Opens what hides it, selects it, and zooms to it.
     * @param {Span} span
     */
    goTo(span) {
        this.reveal(span);
        this.saveFolds();
        this.layOut();
        this.select(span);
        if (!Number.isNaN(span.start)) {
            this.setPeriod(padded(...this.periodAround(span)));
        }
    }

    /** @param {Period | null} period */
    setPeriod(period) {
        this.period = period && bounded(period, this.whole);
        remember({ from: this.period && Math.floor(this.period[0]), to: this.period && Math.ceil(this.period[1]) });
        this.announce('period');
    }
}
