// What the views of bottlenecks and predictions share.
/** @import { Report, Run } from '../data/types' */

/**
 * @param {Report} report
 * @param {Run} run which has neither
 */
export function explainNoDataflow({ about }, run) {
    if (run.isTraced) {
        return 'Each trace has a critical path of its own. Requests sums them up.';
    }
    if (about.dataflows.kept < about.dataflows.all && (run.latencies.length > 0 || run.isActivities)) {
        return 'This file had no room for this view of the run; --max-html keeps more.';
    }
    return 'This run has no timed work.';
}
