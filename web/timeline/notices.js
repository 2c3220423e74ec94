// What the timeline says where its picture alone would mislead.
/** @import { Run } from '../data/types' */
/** @import { Timeline } from './model.js' */
import { html } from '../dom.js';
import { amount, count, shorten } from '../format.js';
import { getText, linkTo } from '../state.js';
import { currentQuery, describeRange } from './filter.js';

const LONGEST_QUERY_SHOWN = 80;

/** @param {Run} run */
function lacksSpans(run) {
    return run.spans.length < run.spanCount;
}

/** @param {Timeline} timeline */
function explainNoRows({ report, run, matches, isByResource }) {
    const query = currentQuery();

    if (run.isActivities) {
        return [html('h2', {}, 'Activities have no spans'), html('p', {}, html('a', { href: linkTo('bottlenecks') }, 'Bottlenecks'), ' has their timeline.')];
    }
    if (isByResource && matches?.size !== 0) {
        return [html('h2', {}, 'None of these spans has a lane'), html('p', {}, 'Switch off “By resource” to see them.')];
    }

    const hints = [
        query && 'Search looks for the whole text in names, ids, attribute values and log lines. It also takes a key, or key=value.',
        getText('critical') && 'Only spans on the critical path count; switch off “Critical path” for all.',
        describeRange(run) && `Only these count: ${describeRange(run)}.`,
        report.runs.length > 1 && 'Other runs are not searched.',
        lacksSpans(run) && `This file lacks ${count(run.spanCount - run.spans.length)} of the run's spans; --max-html keeps more.`,
    ];
    return [
        html('h2', {}, query ? `No span matches “${shorten(query, LONGEST_QUERY_SHOWN)}”` : 'No span to show'),
        ...hints.map((hint) => hint && html('p', {}, hint)),
    ];
}

/**
 * Lies over the canvas while that has no rows.
 * @param {Timeline} timeline
 */
export function createEmptyNotice(timeline) {
    const notice = html('div', { class: 'no-rows' });
    const refresh = () => {
        notice.hidden = timeline.rows.length > 0;
        notice.replaceChildren(html('div', {}, !notice.hidden && explainNoRows(timeline)));
    };

    timeline.listeners.push((change) => change === 'rows' && refresh());
    refresh();
    return notice;
}

/** @param {Run} run */
export function createGapsNotice(run) {
    return lacksSpans(run) && html('p', { class: 'gaps' },
        `The strip has only this file's ${count(run.spans.length)} of ${amount(run.spanCount, 'span')}, so a gap need not be idle time.`);
}
