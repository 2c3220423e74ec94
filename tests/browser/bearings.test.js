// The report keeps the user's place, finds what it has printed, and shows no more than it knows.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import {
    cleanUp, makeReport, makeReportWithStatus, NARROW, press, settle, shows, stateOnceItHas, withPage, writeInput, writeTracedRun,
} from './support.js';

const shop = makeReport('examples/shop');

after(cleanUp);

/** Each request is a chain of calls through the services that `servicesOf` lists. */
function writeChains(file, requests, servicesOf, nameOf = () => 'handle') {
    const hex = (number) => number.toString(16).padStart(16, '0');
    const spans = Array.from({ length: requests }, (_, request) => servicesOf(request).map((serviceName, depth) => ({
        traceId: hex(request + 1),
        id: hex(depth + 1),
        parentId: depth ? hex(depth) : undefined,
        name: nameOf(request),
        timestamp: Date.UTC(2024, 2, 25, 10, 0, request) * 1000 + depth * 100,
        duration: 10000 - depth * 1000,
        localEndpoint: { serviceName },
    })));

    return writeInput(file, JSON.stringify(spans.flat()));
}

/** Only the selected bar has an outline in the accent colour. Returns its width in pixels, or 0. */
async function widthOfSelectedBar(page) {
    await settle(page);
    return page.locator('.stage canvas').evaluate((canvas) => {
        const accent = Number.parseInt(getComputedStyle(canvas).getPropertyValue('--accent').trim().slice(1), 16);
        const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d');
        const columns = new Set();

        // Chromium warns on the console if one canvas is read twice.
        copy.drawImage(canvas, 0, 0);

        const pixels = new DataView(copy.getImageData(0, 0, canvas.width, canvas.height).data.buffer);
        for (let at = 0; at < pixels.byteLength / 4; at++) {
            if (pixels.getUint32(at * 4) >>> 8 === accent) {
                columns.add(at % canvas.width);
            }
        }
        return columns.size;
    });
}

async function showFirstFinding(page) {
    await page.getByRole('link', { name: 'Show on the timeline' }).first().click();
    await shows(page, '.details h2', 'row.lock');
}

async function countMatches(page, url, query) {
    await page.goto(`${url}#${new URLSearchParams({ view: 'timeline', q: query })}`);
    await page.waitForFunction((value) => document.getElementById('search')?.value === value, query);
    return Number.parseInt((await page.locator('.status').textContent()).replaceAll(',', ''));
}

test('the selection stays in view when the rows are rearranged', () => withPage(shop, async (page) => {
    await showFirstFinding(page);

    const width = await widthOfSelectedBar(page);
    assert.ok(width > 100);
    for (const key of ['c', 'c', ']']) {
        await press(page, key);
        assert.equal(await widthOfSelectedBar(page), width, key);
    }

    await press(page, '[', '[', '[', '[');
    assert.equal(await widthOfSelectedBar(page), 0);
    await press(page, ']', ']', ']', ']');
    assert.equal(await widthOfSelectedBar(page), width);
}));

test('a selection off the critical path keeps its row', () => withPage(`${shop}#view=timeline&q=smtp.send`, async (page) => {
    await press(page, 'n');
    await shows(page, '.details dt:text-is("critical path") + dd', /^no/);
    await page.getByRole('searchbox').fill('');
    await shows(page, '.status', /^32,120 spans/);
    await page.getByRole('button', { name: 'Critical path' }).click();
    assert.ok(await widthOfSelectedBar(page) > 0);
}));

test('the depth is that of the rows shown', () => withPage(shop, async (page) => {
    await showFirstFinding(page);
    assert.match(await page.locator('.toolbar').textContent(), /Depth 11 of 11/);
    await press(page, '[');
    await stateOnceItHas(page, 'depth');
    await page.reload();
    await shows(page, '.toolbar', 'Depth 10 of 11');
}));

test('search finds names, keys and ids as they are printed', () => withPage(shop, async (page) => {
    await shows(page, '.finding h2', /stockdb:row\.lock makes gateway:GET \/checkout erratic when lock\.waiters/);
    await showFirstFinding(page);

    const id = await page.locator('.details dt:text-is("span") + dd').textContent();
    for (const [query, expected] of [['stockdb:row.lock', 1100], ['gateway:GET /checkout', 1100], ['lock.waiters', 1100], [id.slice(0, 8), 1]]) {
        assert.equal(await countMatches(page, shop, query), expected, query);
    }
}));

test('search takes {id} for any id in a name', () => {
    const url = makeReport(writeChains('ids.json', 60, () => ['web'], (request) => (request < 40 ? `GET /users/${request}` : 'GET /users/all')));

    return withPage(url, async (page) => assert.equal(await countMatches(page, url, 'web:GET /users/{id}'), 40));
});

test('a search without a match says so', () => withPage(`${shop}#view=timeline&q=no(such`, async (page) => {
    await shows(page, '.no-rows', 'No span matches “no(such”');
    await page.getByRole('searchbox').fill('row.lock');
    await page.locator('.no-rows').waitFor({ state: 'hidden' });
}));

test('going back returns to the place in the findings', () => withPage(shop, async (page) => {
    const finding = page.locator('.finding').last();
    const link = finding.getByRole('link', { name: 'Show on the timeline' });

    await finding.locator('summary').click();
    await link.evaluate((element) => element.scrollIntoView({ block: 'center' }));

    const place = await link.boundingBox();
    assert.ok(await page.evaluate(() => scrollY) > 0);
    await link.click();
    await page.locator('.stage').waitFor();
    assert.equal(await page.evaluate(() => scrollY), 0);

    await page.goBack();
    await link.waitFor();
    await settle(page);
    assert.deepEqual(await link.boundingBox(), place);
    assert.ok(await finding.locator('.excerpt').first().isVisible());
}, { viewport: NARROW }));

test('a baseline that could not be compared is no sign of health', () => {
    const url = makeReportWithStatus(1, '--baseline', writeTracedRun('other'), writeChains('new.json', 60, () => ['api']));

    return withPage(url, async (page) => {
        const linksOf = (title) => page.locator('.finding', { hasText: title }).getByRole('link', { name: 'Show on the timeline' }).count();

        await shows(page, '.finding h2', 'is gone');
        assert.match(await page.locator('.warning').textContent(), /nothing was compared, as no type of request is in both inputs/);
        assert.doesNotMatch(await page.locator('main').textContent(), /Nothing stands out|could not be read/);
        assert.equal(await linksOf('is gone'), 0);
        assert.equal(await linksOf('is new'), 1);
    });
});

test('the graph keeps its arrows when many services start requests', () => {
    const url = makeReport(writeChains('mesh.json', 100, (request) => [`front${request}`, `back${request % 10}`]));

    return withPage(`${url}#view=graph`, async (page) => {
        await shows(page, '.hint', 'Only the 80 that take most time');
        assert.equal(await page.locator('.arrow').count(), 80);
        await shows(page, '.hint:visible', 'Scroll sideways');
    });
});
