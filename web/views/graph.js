// How the parts of the system stand to each other: services for traces, and types of object for logs.
/** @import { Call, ObjectType, Report, Run, View } from '../data/types' */
/** @import { Arrow, Box } from '../charts/network.js' */
import { drawNetwork } from '../charts/network.js';
import { html, panel } from '../dom.js';
import { amount, count, duration, percent } from '../format.js';
import { linkTo } from '../state.js';

/** More make a tangle, and take seconds to lay out. */
const MOST_CALLS = 80;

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
    const calls = run.calls.slice(0, MOST_CALLS);
    const services = new Set(calls.flatMap((call) => [call.caller ?? call.callee, call.callee]));
    const cut = calls.length < run.calls.length ? ` Only the ${MOST_CALLS} that take most time are drawn.` : '';

    return panel('Services', `An arrow stands for the calls from one service to another, with their mean time.${cut}`,
        drawNetwork('Calls between services', [...services].map((service) => boxOfService(run, service)),
            calls.filter((call) => call.caller !== null).map(arrowOfCall)));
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
 * @param {ObjectType[]} all
 */
function showTypes(all) {
    const types = [...new Map([...all].sort((a, b) => a.count - b.count).map((type) => [type.type, type])).values()].reverse();
    const arrows = types.flatMap((type) => type.parents
        .filter((parent) => parent.type !== type.type && types.some((known) => known.type === parent.type && (known.kind !== 'other' || type.kind === 'other')))
        .map((parent) => ({
            from: parent.type,
            to: type.type,
            lines: [parent.kind === 'runs on' ? 'runs' : 'contains', `by ${parent.basis}`],
            classes: parent.kind === 'runs on' ? 'dashed' : '',
        })));

    return panel('Types of object', 'Inferred from how ids appear together in the lines. Each arrow says why it is believed.',
        drawNetwork('Types of object', types.map(boxOfType), arrows));
}

/** @param {Report} report */
function render(report) {
    return html('div', { class: 'stack' },
        report.runs.filter((run) => run.calls.length).map(showServices),
        report.types.length > 0 && showTypes(report.types));
}

/** @type {View} */
export const graphView = {
    name: 'graph',
    title: 'Graph',
    applies: (report) => report.types.length > 0 || report.runs.some((run) => run.calls.length > 0),
    render,
};
