// The graph of links between the logs of a run, or around one log.
/** @import { Fleet, Log, View } from '../types' */
/** @import { Box } from '../../charts/network.js' */
/** @import { Node } from '../links/fold.js' */
import { drawNetwork } from '../../charts/network.js';
import { html, panel } from '../../dom.js';
import { amount, count } from '../../format.js';
import { picker } from '../../parts/pickers.js';
import { getText, linkTo } from '../../state.js';
import { isTroubled } from '../fleet.js';
import { foldLinks, reach } from '../links/fold.js';
import { createLogTable, troubleSwitch } from '../parts/log-table.js';
import { nothing } from '../parts/notices.js';
import { searchBox } from '../parts/search.js';
import { linkToLog } from '../parts/words.js';

/** @param {Log[]} logs */
function nameOfFold(logs) {
    return amount(logs.length, logs[0].type === 'log' ? 'log' : `${logs[0].type} log`);
}

/** @param {Log} log */
function troubleOf({ errors, exit, state }) {
    return [exit && `exit ${exit}`, errors && amount(errors, 'error'), state === 'abandoned' && state].filter(Boolean).join(', ');
}

/**
 * @param {Node} node
 * @returns {Box}
 */
function boxOf({ id, logs }) {
    const [log] = logs;
    const troubled = logs.filter(isTroubled).length;
    const servers = new Set(logs.map((own) => own.server)).size;
    const place = servers > 1 ? amount(servers, 'server') : log.server;
    const isFold = logs.length > 1;
    const isChosen = id === getText(isFold ? 'open' : 'log');
    const trouble = isFold ? `${count(troubled)} with trouble` : troubleOf(log);

    return {
        id,
        key: `node ${id}`,
        title: isFold ? `${isChosen ? '−' : '+'} ${log.type} × ${count(logs.length)}` : log.name,
        lines: [isFold ? `on ${place}` : `${log.type} on ${place}`, ...(troubled ? [`✕ ${trouble}`] : [])],
        classes: [isFold && 'fold', troubled && 'troubled', isChosen && 'current'].filter(Boolean).join(' '),
        href: isFold ? linkTo('links', { log: getText('log'), open: isChosen ? null : id }) : linkToLog(log),
    };
}

/**
 * Hundreds of boxes would say less than a table does.
 * @param {Node} fold
 */
function showOpened({ logs }) {
    const { box, tally, update } = createLogTable(logs);
    const opened = panel(nameOfFold(logs), null, html('div', { class: 'toolbar' }, searchBox('Search these logs', update), troubleSwitch(update), tally), box);

    // A step of the history that has been seen before keeps its own place.
    if (!history.state) {
        requestAnimationFrame(() => {
            opened.tabIndex = -1;
            opened.focus({ preventScroll: true });
            opened.querySelector('tbody tr:nth-child(3), tbody tr:last-child')?.scrollIntoView({ block: 'nearest' });
        });
    }
    return opened;
}

/**
 * @param {Fleet} fleet
 * @param {Log[]} starts
 * @param {Log | undefined} centre
 */
function showGraph(fleet, starts, centre) {
    const linked = reach(fleet, starts.filter((log) => log.links.length));
    const { nodes, edges, logsLeftOut, edgesLeftOut, isCrowded } = foldLinks(fleet, linked, centre);
    const lone = starts.filter((log) => !log.links.length).length;
    const unlisted = new Set(linked.flatMap((log) => log.links.filter((id) => !fleet.byId.has(id)))).size;
    const omissions = [
        lone && `${amount(lone, 'log')} without links`,
        unlisted && `${amount(unlisted, 'linked log')} that no server listed`,
        logsLeftOut && `${amount(logsLeftOut, 'log')} far from the top`,
        edgesLeftOut && `${amount(edgesLeftOut, 'line')} ${isCrowded ? 'for want of room' : 'between boxes that are joined through others'}`,
    ].filter(Boolean);
    const arrows = edges.map(({ from, to }) => ({ from: from.id, to: to.id, lines: [], classes: 'undirected' }));
    const opened = nodes.find(({ id, logs }) => id === getText('open') && logs.length > 1);

    if (!nodes.length) {
        return { graph: nothing('Nothing here has links. They join the logs of a workflow, and those of a command under the monitor to those of its children.') };
    }
    return {
        opened,
        graph: [
            drawNetwork('Links between logs', nodes.map(boxOf), arrows, opened?.id ?? centre?.uuid),
            omissions.length > 0 && html('p', { class: 'hint' }, `Not drawn: ${omissions.join('; ')}.`),
        ],
    };
}

/** @param {Fleet} fleet */
function render(fleet) {
    const runs = [...fleet.byRun.keys()];
    const centre = fleet.byId.get(getText('log'));
    const run = centre?.run ?? runs.find((own) => own === getText('run')) ?? fleet.logs.find((log) => log.links.length)?.run ?? runs[0];
    const { graph, opened } = showGraph(fleet, centre ? [centre] : fleet.byRun.get(run) ?? [], centre);
    const choose = picker('Run', runs.sort().map((own) => [own, own]), run, (chosen) => {
        location.hash = linkTo('links', { run: chosen });
    });

    return [
        panel(centre ? `Links around ${centre.name}` : 'Links', 'A box leads to its log. One with a + stands for several logs of a type, and lists them below.',
            runs.length > 0 && html('div', { class: 'toolbar' }, choose, centre && html('a', { class: 'button', href: linkTo('links', { run }) }, 'The whole run')),
            graph),
        opened && showOpened(opened),
    ];
}

/** @type {View} */
export const linksView = { name: 'links', title: 'Links', render };
