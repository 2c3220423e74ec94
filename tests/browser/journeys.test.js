// What a user does with a report, from the first finding to the line that shows it.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { cleanUp, makeReport, NARROW, openTab, press, settle, shows, stateOnceItHas, withPage, writeTracedRun } from './support.js';

const spark = makeReport('examples/spark-skew');
const shop = makeReport('examples/shop');

after(cleanUp);

async function pixelsOf(page) {
    await settle(page);
    return page.locator('.stage canvas').evaluate((canvas) => canvas.toDataURL());
}

test('a finding in logs leads to its span and to the cited line', () => withPage(spark, async (page) => {
    const finding = page.locator('.finding').first();

    await shows(page, '.finding h2', 'One task held up stage 4');
    await finding.locator('.dot.outstanding').waitFor();
    assert.equal(await finding.locator('.dot').count(), 48);
    assert.deepEqual(await finding.locator('.excerpt').first().locator('.number').allTextContents(), ['536', '537', '538', '539', '540']);

    await finding.getByRole('link', { name: 'driver/driver.log:538' }).click();
    await shows(page, '.details h2', 'TID 170');
    await shows(page, '.record[aria-current]', 'Finished task 18.0 in stage 4.0 (TID 170) in 12993 ms');
    await shows(page, '.details', '5 records in 2 files');
    await shows(page, '.details dd', 'executor 0 (a record names both)');
    await shows(page, '.details section', /Shares records with.*stage 4/);

    await page.goBack();
    await shows(page, '.finding h2', 'One task held up stage 4');
}));

test('a finding in traces leads to its span and to its log line', () => withPage(makeReport(writeTracedRun('cart')), async (page) => {
    await shows(page, '.finding figure', 'table=stock');
    await page.getByRole('link', { name: 'Show on the timeline' }).first().click();
    await shows(page, '.details h2', 'SELECT');
    await shows(page, '.details dl', 'tablestock');

    await page.locator('.record .place').click();
    await shows(page, '.record[aria-current]', /WARN.*db\.log:\d+waited 92 ms for a row lock/);
}));

test('a click on the canvas selects what is drawn there', () => withPage(`${spark}#view=timeline`, async (page) => {
    const canvas = page.locator('.stage canvas');

    await settle(page);
    await canvas.click({ position: { x: 120, y: 58 } });
    await shows(page, '.details h2', 'job 0');
    await canvas.click({ position: { x: 120, y: 80 } });
    await shows(page, '.details h2', 'stage 0');

    await canvas.click({ position: { x: 22, y: 58 } });
    await canvas.click({ position: { x: 120, y: 80 } });
    await shows(page, '.details h2', 'job 1');
}));

test('the keys select, fold and search', () => withPage(`${spark}#view=timeline`, async (page) => {
    await press(page, 'ArrowDown', 'ArrowDown', 'ArrowDown', 'ArrowRight', 'ArrowDown');
    await shows(page, '.details h2', /TID \d task/);
    await press(page, '[', '[', '[', ']', 'Escape', 'ArrowDown', 'ArrowDown', 'ArrowDown');
    await shows(page, '.toolbar', 'Depth 2 of 4');
    await shows(page, '.details h2', 'job 1');

    await press(page, '/');
    await page.keyboard.type('in 12993 ms');
    await shows(page, '.status', '3 of 323 spans');
    await press(page, 'Enter', 'n');
    await shows(page, '.details h2', 'TID 170');
}));

test('zoom, pan and grouping are in the link, which gives the same picture', () => withPage(`${spark}#view=timeline`, async (page) => {
    const pictures = [await pixelsOf(page)];

    await press(page, 'w', 'w');
    pictures.push(await pixelsOf(page));

    const zoomed = await stateOnceItHas(page, 'from');
    await page.mouse.move(700, 400);
    await page.mouse.down();
    await page.mouse.move(600, 400, { steps: 4 });
    await page.mouse.up();
    pictures.push(await pixelsOf(page));
    await press(page, 'g');
    pictures.push(await pixelsOf(page));

    const panned = await stateOnceItHas(page, 'group');
    assert.equal(new Set(pictures).size, pictures.length);
    assert.ok(Number(panned.get('from')) > Number(zoomed.get('from')));

    await page.reload();
    assert.equal(await pixelsOf(page), pictures.at(-1));
}));

test('a range of the histogram selects those spans', () => withPage(`${shop}#view=requests`, async (page) => {
    const overlay = page.locator('.brush .overlay');

    await overlay.scrollIntoViewIfNeeded();

    const box = await overlay.boundingBox();
    await page.mouse.move(box.x + box.width * 0.6, box.y + 20);
    await page.mouse.down();
    await page.mouse.move(box.x + box.width, box.y + 20, { steps: 4 });
    await page.mouse.up();

    const chosen = Number.parseInt(await page.getByText(/^\d+ took from/).textContent());
    assert.ok(chosen > 20 && chosen < 400);
    await page.getByRole('link', { name: 'Show them on the timeline' }).click();
    await shows(page, '.status', new RegExp(`^${chosen} of 32,120 spans`));
}));

test('the charts keep the slowest request, and the flame graph widens', () => withPage(`${shop}#view=requests`, async (page) => {
    await shows(page, '[aria-label="Latency over time"]', 'slowest 797\u00a0ms');
    await shows(page, '[aria-label="Latency by node"]', 'payment on node1');
    await page.locator('.frame.hot', { hasText: 'card.authorize' }).click();
    await stateOnceItHas(page, 'frame');
    assert.equal(await page.locator('.frame').count(), 1);
}));

test('the graphs name services and types, and lead to their spans', async () => {
    await withPage(`${shop}#view=graph`, async (page) => {
        await shows(page, '.box.heavy', 'payment64% of the critical path');
        assert.equal(await page.locator('.arrow').count(), 6);
    });
    await withPage(`${spark}#view=graph`, async (page) => {
        await shows(page, '.arrow', 'by shared record');
        await page.locator('.box', { hasText: /^job/ }).click();
        assert.equal(await page.getByRole('searchbox').inputValue(), 'job');
    });
});

test('templates start with errors, and inputs say what was skipped', () => withPage(spark, async (page) => {
    await openTab(page, 'Templates');
    assert.match(await page.locator('.template-row').first().textContent(), /^ERROR/);
    await page.getByRole('searchbox').fill('Got assigned');
    await page.locator('.template-row summary').click();
    await shows(page, '.template-row[open]', /296.*Got assigned task <id>.*stderr:\d+/);

    await openTab(page, 'Inputs');
    await shows(page, 'li', 'skipped 2 empty files');
    await shows(page, 'tr', /driver\/driver\.log.*YY.MM.DD hh:mm:ss.*LEVEL LOGGER MESSAGE813/);
    await page.getByText('Licences').click();
    await shows(page, 'pre', 'Mike Bostock');
}));

test('a baseline is drawn before beside after', () => {
    const url = makeReport('--baseline', writeTracedRun('before'), writeTracedRun('after', { slow: 290 }));

    return withPage(url, (page) => shows(page, '.finding figure', /27\sms before.*67\sms after/));
});

test('an abridged report says so, and still has its finding', () => withPage(makeReport('--max-html', '1MiB', 'examples/shop'), async (page) => {
    await page.getByRole('link', { name: 'Show on the timeline' }).first().click();
    await shows(page, '.details h2', 'row.lock');
    await shows(page, '.gaps', 'of 32,120 spans');
    await openTab(page, 'Requests');
    await shows(page, 'tr', 'GET /checkout1,100');
    await page.getByRole('link', { name: 'abridged' }).click();
    await shows(page, '.panel:first-child li', /^[\d,]+ of 32,120 spans$/);
}));

test('the theme follows the system until it is chosen', () => withPage(spark, async (page) => {
    const isDark = () => page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)) < 128);

    assert.equal(await isDark(), true);
    await page.getByRole('button', { name: 'Light' }).click();
    await openTab(page, 'Timeline');
    await page.reload();
    assert.equal(await isDark(), false);
}, { colorScheme: 'dark', viewport: NARROW }));
