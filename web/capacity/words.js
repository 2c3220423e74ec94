// Capacities in words.
import { count } from '../format.js';

/**
 * By what a category is bound.
 * @type {Map<string | null, string>}
 */
export const VERDICTS = new Map([['manager', 'More workers would not help'], ['workers', 'More workers would help']]);

/**
 * To two digits, as no more are known.
 * @param {number | null} capacity of tasks that were measured
 */
export function sayCapacity(capacity) {
    if (capacity === null) {
        return 'no limit';
    }
    return capacity < 10 ? String(Number(capacity.toPrecision(2))) : count(Number(capacity.toPrecision(2)));
}
