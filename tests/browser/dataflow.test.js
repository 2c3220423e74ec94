// Bottlenecks and predictions, and the other views of event logs and activities.
import assert from 'node:assert/strict';
import { readFileSync, statSync } from 'node:fs';
import { after, test } from 'node:test';
import {
    cleanUp, makeReport, NARROW, openTab, press, readJson, settle, shows, stateOnceItHas, visitAllViews, withPage, writeInput,
} from './support.js';

const MS = 1e6;
const EVENTS = 'examples/spark-skew-events';

const work = (worker, start, end, operator, type = 'processing') => ({ worker, start: start * MS, end: end * MS, type, operator });
const message = (from, to, sent, received) => ({ from, to, sent: sent * MS, received: received * MS, type: 'data' });
const writeActivities = (name, items) => writeInput(name, items.map((item) => `${JSON.stringify(item)}\n`).join(''));

/** The one path: a parses for 400 ms, sends for 100 ms, and b joins for 500 ms. b's warm-up leads nowhere. */
function writeRelay(name, [a, b, join] = ['a', 'b', 'join']) {
    return writeActivities(name, [work(a, 0, 400, 'parse'), message(a, b, 400, 500), work(b, 0, 250, 'warm up'), work(b, 500, 1000, join)]);
}

/** Rounds of 10 ms, which end when w0 has heard from all. w7 is the last in every round, and stalls in one. */
function writeRounds(workers, rounds) {
    const items = [];

    for (let round = 0, start = 0; round < rounds; round++) {
        const slowest = round === 100 ? 9 : 8;

        for (let index = 1; index < workers; index++) {
            const end = start + (index === 7 ? slowest : 4);

            items.push(work(`w${index}`, start, start + 2, 'map'), work(`w${index}`, start + 2, end, index === 7 && round === 100 ? 'stall' : 'fold'));
            items.push(message(`w${index}`, 'w0', end, end + 1), message('w0', `w${index}`, start + slowest + 1, start + slowest + 2));
        }
        start += slowest + 2;
    }
    return writeActivities('rounds.jsonl', items);
}

const events = makeReport(EVENTS);
const slowStage = ['stage 4', `${(readJson('bottlenecks', EVENTS)[0].operator['stage 4'].cp * 100).toFixed(1)}%`];
const relay = makeReport(writeRelay('relay.jsonl'));

after(cleanUp);

function rowsOf(page, title) {
    return page.getByRole('table', { name: title }).locator('[role=row]:not(.head)')
        .evaluateAll((rows) => rows.map((row) => [...row.children].slice(0, 3).map((cell) => cell.textContent)));
}

function cellsOf(page, selector) {
    return page.locator(selector).evaluateAll((rows) => rows.map((row) => [...row.children].map((cell) => cell.textContent.replaceAll('\u00a0', ' '))));
}

/** A point of the worker timeline, at that share of its time. */
async function pointAt(page, row, share, down = 11) {
    const { width } = await page.locator('.workers canvas').boundingBox();

    return { x: 260 + (width - 260) * share, y: 26 + row * 22 + down };
}

/** Read from a copy, since the browser warns of reading a canvas often. */
async function colourAt(page, ...where) {
    return page.locator('.workers canvas').evaluate((canvas, { x, y }) => {
        const pen = new OffscreenCanvas(1, 1).getContext('2d');

        pen.drawImage(canvas, -Math.round(x), -y);
        return [...pen.getImageData(0, 0, 1, 1).data];
    }, await pointAt(page, ...where));
}

test('the summaries and the matrix have the shares that follow by hand', () => withPage(`${relay}#view=bottlenecks`, async (page) => {
    await shows(page, 'h2', '1 critical path through 1 s');
    await shows(page, '.hint', '100 windows of 10 ms');
    assert.deepEqual(await page.locator('nav a').allTextContents(), ['Findings', 'Bottlenecks', 'What if', 'Inputs']);
    assert.deepEqual(await rowsOf(page, 'Activities'), [['processing', '90.0%', '92.0%'], ['data', '10.0%', '8.0%']]);
    assert.deepEqual(await rowsOf(page, 'Stragglers'), [['b', '50.0%', '60.0%'], ['a', '40.0%', '32.0%']]);
    assert.deepEqual(await rowsOf(page, 'Operators'), [['join', '50.0%', '40.0%'], ['parse', '40.0%', '32.0%'], ['warm up', '0.0%', '20.0%']]);
    assert.deepEqual(await rowsOf(page, 'Communication'), [['a → b', '10.0%', '8.0%']]);
    assert.deepEqual(await cellsOf(page, '.matrix tbody tr'), [['a', '', '10.0%'], ['b', '', '']]);
}));

test('a window has its own figures, and the link keeps it', () => withPage(`${relay}#view=bottlenecks`, async (page) => {
    const expected = [['b', '50.0%', '50.0%'], ['a', '50.0%', '50.0%']];

    await page.locator('.course').first().locator('.window').nth(10).click();
    assert.deepEqual(await rowsOf(page, 'Stragglers'), expected);
    assert.equal((await stateOnceItHas(page, 'window')).get('window'), '10');

    await page.reload();
    assert.deepEqual(await rowsOf(page, 'Stragglers'), expected);
    await page.getByLabel('Figures of').selectOption('45');
    assert.deepEqual(await rowsOf(page, 'Communication'), [['a → b', '100.0%', '100.0%']]);
}));

test('the worker timeline tells critical, idle and waiting stretches apart', () => withPage(`${relay}#view=bottlenecks`, async (page) => {
    const canvas = page.locator('.workers canvas');

    await settle(page);
    assert.deepEqual(await colourAt(page, 0, 0.95, 5), [0x7a, 0x2a, 0x04, 255]);
    assert.deepEqual(await colourAt(page, 0, 0.23, 5), [0xdf, 0xe3, 0xe9, 255]);
    assert.deepEqual(await colourAt(page, 0, 0.33, 5), [0, 0, 0, 0]);

    await canvas.hover({ position: await pointAt(page, 1, 0.2) });
    await shows(page, '.tip', /processing in parse\s400\sms from 0 on a/);
    await canvas.click({ position: await pointAt(page, 0, 0.75) });
    await shows(page, '.selection', 'processing in join · 500 ms from 500 ms on b. On 100.0% of the critical paths; participation 50.0%.');
    await press(page, 'ArrowLeft');
    await shows(page, '.selection', 'waiting · 250 ms from 250 ms on b. Waiting is never critical.');
    await press(page, 'ArrowDown', 'w');

    const state = await stateOnceItHas(page, 'from');
    assert.deepEqual([state.get('from'), state.get('to')], ['187500', '812500']);
    await page.reload();
    await shows(page, '.selection', 'processing in parse');
}));

test('windows without a path show as such, and unknown time is not waiting', () => {
    const items = [work('a', 0, 300, 'read'), work('a', 300, 500, null, 'waiting'), work('a', 500, 700, 'write'), work('a', 800, 1000, 'write')];

    return withPage(`${makeReport(writeActivities('stuck.jsonl', items))}#view=bottlenecks&window=35`, async (page) => {
        await shows(page, 'h2', 'No path leads through all 1 s');
        await shows(page, '.legend', 'no path (20 of 100 windows)');
        assert.equal(await page.locator('.course').first().locator('.pathless').count(), 20);
        assert.deepEqual(await rowsOf(page, 'Stragglers'), [['a', '–', '0.0%']]);

        await page.locator('.workers canvas').click({ position: await pointAt(page, 0, 0.75) });
        await shows(page, '.selection', 'unknown · 100 ms from 700 ms on a.');
    });
});

test('many activities fit the budget, and keep their critical stretches', () => {
    const url = makeReport(writeRounds(128, 200), '--max-html', '1MiB');

    assert.ok(statSync(new URL(url)).size <= 1 << 20);
    return withPage(`${url}#view=bottlenecks`, async (page) => {
        const stragglers = await rowsOf(page, 'Stragglers');

        assert.deepEqual(stragglers[0].slice(0, 2), ['w7', '80.0%']);
        assert.match(stragglers.at(-1)[0], /^12\d other workers$/);
        await shows(page, '.matrix th', '116 others');
        await shows(page, '.omissions', 'The others are merged');
        await shows(page, 'header', 'abridged');

        await page.getByRole('button', { name: 'Most critical' }).click();
        await shows(page, '.selection', 'processing in stall · 7 ms from 1.0020 s on w7. On 100.0% of the critical paths');
    });
});

test('an event log has the figures of the commands', () => withPage(`${events}#view=bottlenecks&window=50`, async (page) => {
    const window = readJson('bottlenecks', '--window', '500ms', EVENTS)[50];
    const rows = await rowsOf(page, 'Stragglers');

    assert.equal(rows.length, 3);
    for (const [worker, critical, time] of rows) {
        assert.ok(Math.abs(Number.parseFloat(critical) - window.straggler[worker] * 100) < 0.06, worker);
        assert.ok(Math.abs(Number.parseFloat(time) - window.straggler_time_share[worker] * 100) < 0.06, worker);
    }
    await page.getByLabel('Figures of').selectOption('');
    assert.deepEqual((await rowsOf(page, 'Operators'))[0].slice(0, 2), slowStage);

    const [prediction] = readJson('whatif', EVENTS);
    const seconds = (value) => `${Number(value.toPrecision(3))} s`;

    await openTab(page, 'What if');
    await shows(page, 'h2', 'The run took 36.9 s on 4 cores');
    await shows(page, '.replay', `${(Math.abs(prediction.replay_error) * 100).toFixed(1)}% off`);
    await shows(page, '.real text', 'as it had: 36.9 s');
    assert.equal(await page.locator('.cores .dot').count(), 9);
    assert.deepEqual((await cellsOf(page, '.cores tbody tr'))[5].slice(0, 3), ['8', '4', seconds(prediction.curve[5].predicted_s)]);
    await shows(page, '.fixes li:first-child', seconds(prediction.fixes[0].saved_s));
    assert.equal(await page.locator('.fixes li').count(), prediction.fixes.length);
}));

test('a fix among the findings leads to its task, with its phases and its event', () => withPage(events, async (page) => {
    await shows(page, '.excerpt', 'app-20261225090342-0000.gz:423TID 170 (task 18 in stage 4) ran for 13.0 s');
    await page.locator('.fixes').getByRole('link', { name: 'Even out the data of stage 4' }).click();
    await shows(page, '.details h2', 'TID 170');
    await shows(page, '.details dl', /processing1[23]\.\d s.*eventapp-20261225090342-0000\.gz:423/);
}));

test('an event log and its text logs are one run, with the lines of both', () => withPage(makeReport('examples/spark-skew', EVENTS), async (page) => {
    await page.getByRole('link', { name: 'driver/driver.log:538' }).click();
    await shows(page, '.record[aria-current]', 'Finished task 18.0 in stage 4.0 (TID 170)');
    await openTab(page, 'Bottlenecks');
    assert.equal(await page.getByLabel('Run', { exact: true }).count(), 0);
    assert.deepEqual((await rowsOf(page, 'Operators'))[0].slice(0, 2), slowStage);
}));

test('activities have fixes but no curve', () => withPage(relay, async (page) => {
    await shows(page, '.fixes li', '200 msMake the operator parse twice as fast');
    await openTab(page, 'What if');
    await shows(page, '.fixes li', '250 ms (25%)Make the operator join twice as fast');
    assert.equal(await page.locator('.cores').count(), 0);
}));

test('inputs say when an event log starts and ends', () => withPage(`${events}#view=inputs`, async (page) => {
    assert.deepEqual((await cellsOf(page, 'tbody tr'))[0].slice(-2), ['2026-12-25 09:03:40', '09:04:17']);
}));

test('each run has its own views, and one without explains itself', () => {
    const url = makeReport('examples/shop', 'examples/spark-skew', writeRelay('beside.jsonl'));

    return withPage(`${url}#view=bottlenecks`, async (page) => {
        const runs = page.locator('.picker', { hasText: /^Run/ }).locator('select');

        await shows(page, '.caveat', 'These logs count whole seconds');
        assert.equal((await rowsOf(page, 'Operators'))[0][0], 'stage 4');
        await runs.selectOption({ label: 'activities' });
        await shows(page, 'h2', '1 critical path through 1 s');
        await visitAllViews(page, async (title) => assert.doesNotMatch(await page.locator('main').innerText(), /NaN|undefined/, title));

        await openTab(page, 'What if');
        await runs.selectOption('0');
        await shows(page, '.panel', 'Each trace has a critical path of its own');
    });
});

test('names stay text and are masked, and every view fits a phone', async () => {
    const markup = '</script><img src=x onerror=alert(1)>';
    const odd = makeReport(writeRelay('odd.jsonl', [markup, 'db password=hunter2xyz', 'tenant-4711'.repeat(9)]), '--redact', '4711');

    assert.doesNotMatch(readFileSync(new URL(odd), 'utf8'), /hunter2xyz|tenant-4711/);
    await withPage(`${odd}#view=bottlenecks`, async (page) => {
        assert.deepEqual((await rowsOf(page, 'Stragglers')).map(([name]) => name), ['db password=[masked]', markup]);
    });
    for (const url of [odd, events]) {
        await withPage(url, (page) => visitAllViews(page, async (title) => {
            assert.equal(await page.locator('img').count(), 0, title);
            assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), title);
        }), { viewport: NARROW });
    }
});

test('a link that makes no sense opens anyway', () =>
    withPage(`${relay}#view=bottlenecks&run=9&window=1.5&lane=0&stretch=-1&from=5&to=1e300&row=1e9&order=x`, async (page) => {
        assert.deepEqual((await rowsOf(page, 'Stragglers'))[0], ['b', '50.0%', '60.0%']);
        await shows(page, '.selection', 'Select a stretch');
    }));
