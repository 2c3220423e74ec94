// The capacity of a manager, and its dashboard.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { cleanUp, makeReport, NARROW, openTab, readJson, settle, shows, stateOnceItHas, withPage, writeInput } from './support.js';

const RUN = 'examples/wq-run.tar.gz';
const recorded = makeReport(RUN);

after(cleanUp);

async function metersOf(page) {
    await settle(page);
    return page.locator('.meter').evaluateAll((meters) =>
        meters.map((meter) => [...meter.querySelectorAll('text')].map((text) => text.firstChild.textContent.replace(/\s/g, ' ')).join(': ')));
}

test('each category has the capacity that the command gives, and a verdict', () => withPage(recorded, async (page) => {
    await openTab(page, 'Capacity');

    for (const { category, capacity } of readJson('capacity', RUN)) {
        const cell = page.getByRole('row', { name: category }).getByRole('cell').nth(1);

        assert.equal(Number((await cell.textContent()).replaceAll(',', '')), Number(capacity.toPrecision(2)));
    }
    await shows(page, '.verdict', 'pack: More workers would not help');
    await shows(page, '.verdict', 'render: More workers would help');
}));

test('the dashboard opens on the busy manager', () => withPage(`${recorded}#view=capacity`, async (page) => {
    await shows(page, 'li', 'Moving files takes 98%');
    await shows(page, '.pie li', 'Receiving outputs95%');

    const meters = await metersOf(page);
    for (const expected of ['Workers: 3', 'Workers wanted: 2', 'Tasks waiting: 31', 'Cores offered: 6', 'Memory offered: 2.93 GiB']) {
        assert.ok(meters.includes(expected), `${expected} among ${meters}`);
    }
}));

test('another moment is chosen in the chart or the list, and kept in the link', () => withPage(`${recorded}#view=capacity`, async (page) => {
    await page.getByLabel('Moment').selectOption({ index: 0 });
    await shows(page, 'li', 'No worker is connected, with 80 tasks waiting');

    await page.locator('.history .moment', { hasText: '09:08:39' }).click();
    await shows(page, 'li', 'ask for more');
    assert.ok((await metersOf(page)).includes('Tasks waiting: 36'));
    assert.ok(Number((await stateOnceItHas(page, 'moment')).get('moment')) > 0);

    await page.reload();
    await shows(page, 'li', 'ask for more');
}));

test('it fits a phone', () => withPage(`${recorded}#view=capacity`, async (page) => {
    await shows(page, '.meter', 'Workers');
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), NARROW.width);
}, { viewport: NARROW }));

test('tables of task times are managers to choose from, whose names stay text', () => {
    const name = '<img src=x onerror=alert(1)>';
    const timed = writeInput('tasks/a.csv', `end,category,execution,transfer\n2024-03-25T10:00:10Z,${name},9,1\n2024-03-25T10:00:20Z,${name},9,1\n`);
    const untimed = writeInput('tasks/b.csv', 'category,execution,transfer\nfree,9,0\n');

    return withPage(`${makeReport(timed, untimed)}#view=capacity&moment=999`, async (page) => {
        await shows(page, 'td', name);
        await shows(page, '.pie li', 'Moving files');

        await page.getByLabel('Manager').first().selectOption({ index: 1 });
        await shows(page, 'td', 'no limit');
        assert.equal(await page.locator('.dashboard').count(), 0);
    });
});

test('a run without a manager has no such tab', () => withPage(makeReport('examples/spark-skew-events'), async (page) => {
    assert.ok(!(await page.locator('nav a').allTextContents()).includes('Capacity'));
}));
