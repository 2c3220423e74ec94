// Asking for the managers again and again, for as long as someone can see them.
/** @import { CapacityAnswer } from '../types' */
import { askForCapacity } from '../api.js';

const PAUSE_MS = 2000;

/** @param {AbortSignal} signal */
async function untilVisible(signal) {
    while (document.hidden) {
        await new Promise((resolve) => document.addEventListener('visibilitychange', resolve, { once: true, signal }));
    }
}

/**
 * The pause is at least as long as the answer took, so that a slow fleet is not kept busy.
 * @param {AbortSignal} signal
 * @param {(outcome: CapacityAnswer | Error) => void} receive
 */
export async function pollCapacity(signal, receive) {
    while (!signal.aborted) {
        const start = performance.now();
        const outcome = await askForCapacity(signal).catch((/** @type {Error} */ error) => error);

        if (signal.aborted) {
            return;
        }
        receive(outcome);
        await new Promise((resolve) => setTimeout(resolve, Math.max(PAUSE_MS, performance.now() - start)));
        await untilVisible(signal);
    }
}
