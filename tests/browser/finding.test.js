// Finding a function, reading its source, and keeping one's place.
import assert from 'node:assert/strict';
import { appendFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { section, suite } from './browser.js';
import { Recording, compile, newFolder } from './recording.js';

const archive = new Recording([compile('archive.cpp')]);
const archivePage = archive.page();
const shopPage = new Recording([compile('shop.cpp'), 40]).page();
const crowdPage = new Recording([compile('shapes.c'), 24, 2, 1]).page();

const scrollTop = (viewer, selector) => viewer.page.locator(selector).evaluate((element) => element.scrollTop);

suite('finding', {
  async 'search finds a name as it is shown, and instantiations differ'(viewer) {
    await viewer.open(archivePage, { view: 'functions', q: 'LruCache::lookup' });
    const shown = await viewer.page.locator('.list .name').allTextContents();
    assert.deepEqual(shown.sort(), ['LruCache::lookup ‹char›', 'LruCache::lookup ‹long›']);
    await viewer.search(shown[0]);
    assert.equal((await viewer.rows('.list')).length, 1);
    await viewer.press('Escape', '2');
    assert.match(await viewer.text('.matches'), /^1 match /);
  },

  async 'search finds a label with a name'(viewer) {
    await viewer.open(shopPage, { view: 'timeline', q: 'order · order-17' });
    await viewer.press('Enter');
    assert.equal((await viewer.facts('.panel')).Label, 'order-17');
    await viewer.search('print_receipt order-17');
    assert.match(await viewer.text('.matches'), /^1 match /);
  },

  async 'collapsing mutual recursion keeps the totals'(viewer) {
    await viewer.open(archivePage, { view: 'flame', collapse: 1 });
    for (const name of ['ping', 'pong']) {
      await viewer.search(`::${name}`);
      await viewer.press('Enter');
      assert.equal((await viewer.facts('.status'))['Wall time'], archive.summary().of(name)['total-ns']);
    }
  },

  async 'Back and reload keep the scroll and the chosen call'(viewer) {
    await viewer.open(crowdPage, { view: 'timeline', q: 'reply' });
    await viewer.press('Shift+Enter');
    await viewer.page.locator('.tracks').evaluate((element) => (element.scrollTop = 777));
    await viewer.settle();
    await viewer.settle();
    const place = async () => [await scrollTop(viewer, '.tracks'), await viewer.text('.panel')];
    const before = await place();
    assert.match(before[1], /^reply/);
    await viewer.click('reply', '.panel');
    await viewer.page.goBack();
    await viewer.settle();
    assert.deepEqual(await place(), [777, before[1]]);
    await viewer.page.reload();
    await viewer.page.waitForSelector('.tracks');
    await viewer.settle();
    assert.deepEqual(await place(), [777, before[1]]);
  },

  async 'a link into a closed thread shows its call'(viewer) {
    const closed = Array.from({ length: 25 }, (_, thread) => thread).join('_');
    await viewer.open(crowdPage, { view: 'functions', q: 'parse', closed });
    await viewer.page
      .locator(`${section('Slowest calls')} a`)
      .first()
      .click();
    await viewer.settle();
    await viewer.pointAt('.tracks', 'parse');
  },

  async 'details follow a search and a change of view'(viewer) {
    await viewer.open(shopPage, { view: 'functions' });
    await viewer.click('take_stock', '.list');
    await viewer.search('print_receipt');
    assert.equal(await viewer.text('.detail h1'), 'print_receipt');
    await viewer.search('no such function');
    assert.equal(await viewer.text('.detail'), '');
    await viewer.search('');
    await viewer.press('Escape', '5');
    await viewer.click('take_stock', '.list');
    await viewer.click('Temporaries', '.segments:has-text("Lost")');
    assert.equal(await viewer.text('.detail h1'), 'wrap');
  },

  async 'source is whole, or says that it is not'(viewer) {
    await viewer.open(archivePage, { view: 'functions', q: 'with_default' });
    assert.match(await viewer.text(section('Source')), /sink = 101;\d+}$/);
    await viewer.search('with_comment');
    assert.match(await viewer.text(section('Source')), /sink = 102;\d+}$/);

    const file = join(newFolder(), 'long.c');
    const body = (lines) => Array.from({ length: lines }, (_, line) => `  sink = ${line};\n`).join('');
    const functions = `void lengthy(void) {\n${body(200)}}\nvoid endless(void) {\n${body(600)}}\n`;
    writeFileSync(file, `volatile int sink;\n${functions}int main(void) { lengthy(); endless(); }\n`);
    const program = compile(file);
    await viewer.open(new Recording([program]).page(), { view: 'functions', q: 'lengthy' });
    assert.match(await viewer.text(section('Source')), /^Source\d.*sink = 199;\d+}$/);
    await viewer.search('endless');
    assert.match(await viewer.text(section('Source')), /may go on after line 703/);

    // Edited after the build, but before the run.
    appendFileSync(file, '// new\n');
    utimesSync(file, new Date(), new Date());
    await viewer.open(new Recording([program]).page(), { view: 'functions', q: 'lengthy' });
    assert.match(await viewer.text(`${section('Source')} .warning`), /changed since the build/);
  },

  async 'a double click near the bottom edge fits the call under it'(viewer) {
    await viewer.open(shopPage, { view: 'timeline', threads: 'odd' });
    const [x, y] = await viewer.pointAt('.tracks', 'wait_for_supplier', 0.7);
    await viewer.page.setViewportSize({ width: 1366, height: Math.round(y) + 12 });
    await viewer.settle();
    await viewer.page.mouse.dblclick(x, y, { delay: 30 });
    await viewer.settle();
    assert.match(await viewer.text('.panel strong'), /wait_for_supplier/);
    assert.notEqual(viewer.state('span'), null);
  },

  async 'the keyboard alone reaches a thread, a call, a wait and a sorted table'(viewer) {
    await viewer.open(shopPage);
    await viewer.press('2', 'n', '.');
    assert.match(await viewer.text('.panel strong'), /^main/);
    await viewer.press('v');
    assert.match(await viewer.text('.panel strong'), /^(Waits for|Pre-empted)/);
    await viewer.press('4');
    await viewer.page.locator('.list thead button', { hasText: 'Calls' }).focus();
    await viewer.press('Enter', 'Enter');
    assert.equal(viewer.state('fnsort'), '-calls');
  },
});
