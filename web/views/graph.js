// How the parts of the system stand to each other: services for traces, and types of object for logs.
/** @import { Call, ObjectType, Report, Run, View } from '../data/types' */
/** @import { Arrow, Box } from '../charts/network.js' */
import { drawNetwork } from '../charts/network.js';
import { html, panel } from '../dom.js';
import { amount, count, duration, percent } from '../format.js';
import { linkTo } from '../state.js';

/** More make a tangle, and take seconds to lay out. */
const MOST_ARROWS = 80;
const MOST_BOXES_WITHOUT_ARROWS = 8;

/** Of the critical path. */
const LEAST_HEAVY_SHARE = 0.25;

const KINDS = new Map([
    ['run', 'one for each run'], ['group', 'contains work'], ['unit', 'is attempted'], ['work', 'does the work'],
    ['resource', 'runs work'], ['host', 'runs work'], ['step', 'part of the work'], ['other', 'only mentioned'],
]);

/**
 * @param {Run} run
 * @param {string} service
 * @returns {Box}
 */
function boxOfService(run, service) {
    const incoming = run.calls.filter((call) => call.callee === service);
    const share = d3.sum(incoming, (call) => call.critical) / (d3.sum(run.calls, (call) => call.critical) || 1);
    const requests = d3.sum(incoming, (call) => (call.caller === null ? call.count : 0));

    return {
        id: service,
        title: service,
        lines: [`${percent(share)} of the critical path`, ...(requests ? [`starts ${amount(requests, 'request')}`] : [])],
        classes: share >= LEAST_HEAVY_SHARE ? 'heavy' : '',
        href: linkTo('timeline', { run: run.index, q: service }),
    };
}

/**
 * @param {Call} call
 * @returns {Arrow}
 */
function arrowOfCall(call) {
    return {
        from: call.caller ?? '',
        to: call.callee,
        lines: [amount(call.count, 'call'), `${duration(call.total / call.count)} each`, ...(call.failed ? [`✕ ${count(call.failed)} failed`] : [])],
        classes: call.failed ? 'failed' : '',
    };
}

/** @param {Run} run */
function showServices(run) {
    const between = run.calls.filter((call) => call.caller !== null);
    const arrows = between.slice(0, MOST_ARROWS).map(arrowOfCall);
    const linked = new Set(arrows.flatMap((arrow) => [arrow.from, arrow.to]));
    const entrances = run.calls.filter((call) => call.caller === null && !linked.has(call.callee)).map((call) => call.callee);
    const services = [...linked, ...entrances.slice(0, MOST_BOXES_WITHOUT_ARROWS)];
    const caption = [
        'An arrow stands for the calls from one service to another, with their mean time.',
        arrows.length < between.length && `Only the ${MOST_ARROWS} that take most time are drawn.`,
        entrances.length > MOST_BOXES_WITHOUT_ARROWS
        && `Of the services that start requests and have no arrow here, only the ${MOST_BOXES_WITHOUT_ARROWS} that take most time are drawn.`,
    ];

    return panel('Services', caption.filter(Boolean).join(' '),
        drawNetwork('Calls between services', services.map((service) => boxOfService(run, service)), arrows));
}

/**
 * @param {ObjectType} type
 * @returns {Box}
 */
function boxOfType(type) {
    return {
        id: type.type,
        title: [type.type, ...type.aliases].join(' = '),
        lines: [`${count(type.count)} · ${KINDS.get(type.kind)}`],
        classes: `kind-${type.kind} ${type.kind === 'work' ? 'heavy' : ''}`,
        href: linkTo('timeline', { q: type.type }),
    };
}

/**
 * A type may have another kind in another run. The one with most objects stands for it.
 * @param {Report} report
 */
function showTypes({ types: all, summary, runs }) {
    const isStated = runs.every((run) => run.isStated || run.isTraced || run.isActivities);
    const types = [...new Map(all.filter((type) => type.count).sort((a, b) => a.count - b.count).map((type) => [type.type, type])).values()].reverse();
    const arrows = types.flatMap((type) => type.parents
        .filter((parent) => parent.type !== type.type && types.some((known) => known.type === parent.type && (known.kind !== 'other' || type.kind === 'other')))
        .map((parent) => ({
            from: parent.type,
            to: type.type,
            lines: [parent.kind === 'runs on' ? 'runs' : 'contains', parent.basis === 'stated' ? 'as stated' : `by ${parent.basis}`],
            classes: parent.kind === 'runs on' ? 'dashed' : '',
        })));

    const exceedsHeading = types.some(({ type, kind, count }) =>
        kind !== 'other' && summary.types.some((own) => own.type === type && own.kind === kind && own.count < count));
    const caption = [
        isStated ? 'As the event log states them.' : 'Inferred from how ids appear together in the lines. Each arrow says why it is believed.',
        exceedsHeading && 'A box counts all that the lines name. The heading leaves out work never seen to run, and containers or workers that held nothing.',
    ];

    return panel('Types of object', caption.filter(Boolean).join(' '),
        drawNetwork('Types of object', types.map(boxOfType), arrows));
}

/** @param {Report} report */
function render(report) {
    return html('div', { class: 'stack' },
        report.runs.filter((run) => run.calls.length).map(showServices),
        report.types.length > 0 && showTypes(report));
}

/** @type {View} */
export const graphView = {
    name: 'graph',
    title: 'Graph',
    applies: (report) => report.types.length > 0 || report.runs.some((run) => run.calls.length > 0),
    render,
};
