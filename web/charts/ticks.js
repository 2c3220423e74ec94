// Round positions for axes of time and duration.
import { countsFromZero, date, DAY, duration, elapsed, HOUR, MINUTE, SECOND, sinceEpoch, timeOfDay } from '../format.js';

/** @typedef {{ value: number, label: string }} Tick */

const CLOCK_STEPS = [
    ...[1, 2, 5, 10, 15, 30].map((count) => count * SECOND),
    ...[1, 2, 5, 10, 15, 30].map((count) => count * MINUTE),
    ...[1, 2, 3, 6, 12].map((count) => count * HOUR),
];

const ROUND_FORMS = [/^10*\s/, /^[35]0*\s/, /./];

/** @param {number} least */
function decimalStep(least) {
    const power = 10 ** Math.floor(Math.log10(Math.max(least, 1)));

    return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}

/** @param {number} least */
function stepFor(least) {
    if (least <= SECOND) {
        return decimalStep(least);
    }
    return CLOCK_STEPS.find((step) => step >= least) ?? decimalStep(least / DAY) * DAY;
}

/**
 * @param {number} from
 * @param {number} to
 * @param {number} step
 * @param {number} phase a value that is round
 */
function multiples(from, to, step, phase) {
    const first = Math.ceil((from - phase) / step);
    const last = Math.floor((to - phase) / step);

    return d3.range(first, last + 1).map((index) => phase + index * step);
}

/**
 * @param {number} from
 * @param {number} to
 * @param {number} most
 * @returns {Tick[]}
 */
export function timeTicks(from, to, most) {
    const step = stepFor((to - from) / Math.max(most, 1));
    const decimals = Math.max(Math.ceil(Math.log10(SECOND / step) - Number.EPSILON), 0);
    const onClock = (/** @type {number} */ value) => (step >= DAY ? date(value) : timeOfDay(value, decimals));

    return multiples(from, to, step, -(sinceEpoch(0) % step))
        .map((value) => ({ value, label: countsFromZero(from) ? elapsed(value, step) : onClock(value) }));
}

/**
 * @param {number} from
 * @param {number} to
 * @param {number} most
 * @param {number} zero from which the labels count
 * @returns {Tick[]}
 */
export function durationTicks(from, to, most, zero = 0) {
    return multiples(from, to, stepFor((to - from) / Math.max(most, 1)), zero)
        .map((value) => ({ value, label: duration(value - zero) }));
}

/**
 * @param {number} from above 0
 * @param {number} to
 * @param {number} most
 * @returns {Tick[]}
 */
export function logarithmicTicks(from, to, most) {
    const short = d3.range(Math.log10(SECOND)).flatMap((exponent) => [1, 1.5, 2, 3, 4, 5, 7].map((factor) => factor * 10 ** exponent));
    const round = [...short, ...CLOCK_STEPS, DAY].filter((value) => value >= from && value <= to);
    const leastRatio = (to / from) ** (1 / most);
    /** @type {number[]} */
    const values = [];

    // The roundest get their places first.
    for (const value of ROUND_FORMS.flatMap((form) => round.filter((value) => form.test(duration(value))))) {
        if (values.every((other) => Math.max(value / other, other / value) >= leastRatio)) {
            values.push(value);
        }
    }
    return values.map((value) => ({ value, label: duration(value) }));
}

/**
 * @param {number} from
 * @param {number} to
 * @param {number} most
 * @returns {Tick[]}
 */
export function numberTicks(from, to, most) {
    const say = d3.format(Math.max(-from, to) >= 10000 ? '~s' : '~g');

    return d3.ticks(from, to, most).map((value) => ({ value, label: say(value) }));
}
