// Queries to start from, about logs that are really there.
/** @import { Fleet, Log } from '../types' */
import { getText } from '../../state.js';
import { fetchKey, IS_ERROR, quote } from './queries.js';

/** @typedef {[title: string, query: string]} Example */

/**
 * @param {Log[]} logs not empty
 * @param {(log: Log) => number} measure
 */
function greatest(logs, measure) {
    return logs.reduce((best, log) => (measure(log) > measure(best) ? log : best));
}

/**
 * A catalog answers for all servers, and any other only for itself.
 * @param {Fleet} fleet
 * @param {string} name of the server to ask if there is no catalog
 */
function widestServer({ servers }, name) {
    const up = servers.filter((server) => server.is_up);

    return (up.find((server) => server.is_catalog) ?? up.find((server) => server.name === name))?.url ?? location.origin;
}

/**
 * @param {Log[]} logs
 * @param {string} run its URL, quoted
 * @returns {(Example | false | undefined)[]}
 */
function examplesOfWorkflow(logs, run) {
    const manager = logs.find((log) => log.type === 'manager') ?? logs.find((log) => log.type === 'transactions');
    const hub = greatest(logs, (log) => log.links.length);

    return [
        manager && ['Tasks that failed', `${fetchKey(manager.url, 'tasks')}.select(default(exit, 0) != 0)`],
        logs.some((log) => log.type === 'strace') && ['Files that failing tasks missed', `fetch(${run})
  .select(type == "strace" and failures > 0)
  .project({"log": url, "command": command, "exit": exit, "missing": missing_files})`],
        hub.links.length > 0 && [`All that ${hub.name} leads to`, `walk(${quote(hub.url)})
  .project({"log": url, "type": type, "server": server, "records": records})`],
    ];
}

/**
 * They are about the run in the link, or else the latest.
 * @param {Fleet} fleet
 * @returns {Example[]}
 */
export function listExamples(fleet) {
    const logs = fleet.byRun.get(getText('run')) ?? [...fleet.byRun.values()][0];

    if (!logs) {
        return [['The logs of this server', `fetch(${quote(widestServer(fleet, fleet.name))})`]];
    }

    const longest = greatest(logs, (log) => log.records);
    const worst = greatest(logs, (log) => log.errors);
    const run = quote(`${widestServer(fleet, longest.server)}/runs/${encodeURIComponent(longest.run)}`);
    /** @type {(Example | false | undefined)[]} */
    const examples = [
        [`What went wrong in ${longest.run}`, `findings(${run})\n  .project({"severity": severity, "kind": kind, "title": title})`],
        ['The ten largest logs', `fetch(${run})\n  .project({"log": url, "server": server, "size": size, "records": records})\n  .sort(-size)[:10]`],
        worst.errors > 0 && [`Errors in ${worst.name}`, `${fetchKey(worst.url, 'messages')}\n  .select(${IS_ERROR})`],
        [`Search ${longest.name}`, `${fetchKey(longest.url, 'messages')}\n  .select(like(message, "(?i)fail|error|timeout"))`],
        ['Search every log', `[{"log": log["url"], "matches": len(log["messages"].select(like(message, "(?i)fail|error|timeout")))}
 for log in fetch(${run})]\n  .select(matches > 0).sort(-matches)`],
        ...examplesOfWorkflow(logs, run),
    ];

    return examples.flatMap((example) => (example ? [example] : []));
}
