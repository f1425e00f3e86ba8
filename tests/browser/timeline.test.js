// The timeline, held against the events of the reports.
import assert from 'node:assert/strict';
import { section, suite } from './browser.js';
import { Recording, assertNear, compile } from './recording.js';

const shop = compile('shop.cpp');
const recording = new Recording([shop, 40], { HPERF_COUNTERS: 'cpu-time' });
const page = recording.page('--raw');
const { of } = recording.summary('--raw');
// Totals and events are each rounded to whole nanoseconds.
const near = (actual, expected, slack = 2) => assertNear(actual, expected, slack);
const length = ([from, to]) => to - from;

suite('timeline', {
  async 'a function’s slowest call is one click away'(viewer) {
    await viewer.open(page, { view: 'functions', q: 'take_order' });
    const [slowest] = await viewer.rows(section('Slowest calls'));
    near(slowest.duration, of('take_order')['max-ns']);
    assert.equal(slowest.label, 'order-7');
    await viewer.page
      .locator(`${section('Slowest calls')} tbody tr`)
      .first()
      .click();
    await viewer.settle();
    assert.equal(await viewer.text('nav [aria-current]'), 'Timeline');
    assert.match(await viewer.text('.panel'), /take_order.* in clerk-odd/);
    assert.equal((await viewer.facts('.panel')).Measured, slowest.duration);
    assert.ok(length(viewer.interval('span')) < 1.3 * slowest.duration);
  },

  async 'a click gives a call’s details, and keys walk from it'(viewer) {
    await viewer.open(page, { view: 'timeline', threads: 'odd', q: 'wait_for_supplier' });
    await viewer.press('Enter', 'Escape', 'Escape');
    assert.equal(await viewer.text('.panel'), '');
    await viewer.page.mouse.click(...(await viewer.pointAt('.tracks', 'wait_for_supplier')));
    await viewer.settle();
    const facts = await viewer.facts('.panel');
    near(facts.Measured, of('wait_for_supplier')['total-ns']);
    assert.equal(facts.Label, 'order-7');
    assert.ok(facts['CPU time'] < facts.Measured / 10);
    await viewer.press(',');
    assert.match(await viewer.text('.panel strong'), /print_receipt/);
    await viewer.press('ArrowUp', '.');
    assert.equal((await viewer.facts('.panel')).Label, 'order-9');
    await viewer.press('ArrowDown', 'f');
    assert.match(await viewer.text('.panel strong'), /count_coin/);
    await viewer.pointAt('.tracks', 'count_coin');
    await viewer.press('q');
    assert.equal(await viewer.page.isVisible('.panel'), false);
    await viewer.press('q', 'Escape');
    assert.equal(await viewer.text('.panel'), '');
  },

  async 'the heap and counters are tracks on the same axis'(viewer) {
    await viewer.open(page, { view: 'timeline', q: 'take_stock' });
    await viewer.press('Enter');
    await viewer.pointAt('.tracks', 'MiB live', 0.7);
    await viewer.search('wait_for_supplier');
    await viewer.press('Enter');
    await viewer.pointAt('.tracks', 'KiB live');
    await viewer.pointAt('.tracks', '%');
    assert.match(await viewer.text('.tooltip strong'), /^CPU time: <?\d(\.\d)?%/);
  },

  async 'keys, the wheel, a drag and the minimap move the view'(viewer) {
    await viewer.open(page, { view: 'timeline' });
    await viewer.press('w');
    const first = viewer.interval('span');
    await viewer.press('w');
    const second = viewer.interval('span');
    assert.ok(length(second) < length(first));
    await viewer.press('d');
    assert.ok(viewer.interval('span')[0] > second[0]);
    await viewer.press('a');
    await viewer.drag('.tracks', 0.5, 0.25, 100);
    near(viewer.interval('span')[0] - second[0], length(second) / 4, length(second) / 100);

    await viewer.page.keyboard.down('Control');
    await viewer.page.mouse.wheel(0, -100);
    await viewer.page.keyboard.up('Control');
    await viewer.settle();
    assert.ok(length(viewer.interval('span')) < 0.9 * length(second));
    await viewer.press('0');
    assert.equal(viewer.state('span'), null);
    await viewer.drag('.axis', 0.25, 0.5, 20);
    const [from, to] = viewer.interval('span');
    near(to, 2 * from, from / 50);
  },

  async 'a range sums its calls'(viewer) {
    await viewer.open(page, { view: 'timeline' });
    await viewer.drag('.axis', 0, 0.9999, 52);
    const rows = await viewer.rows('.panel');
    for (const name of ['count_coin', 'fibonacci', 'wait_for_supplier']) {
      const row = rows.find((candidate) => candidate.name === of(name).name);
      assert.equal(row.calls, of(name).calls);
      near(row['total-ns'], of(name)['total-ns'], row.calls + 1);
      near(row['self-ns'], of(name)['self-ns'], 2 * row.calls);
    }
    await viewer.search('order-7');
    await viewer.press('Enter', 'Escape', 'r');
    const calls = Object.fromEntries((await viewer.rows('.panel')).map((row) => [row.name, row.calls]));
    assert.equal(calls[of('wait_for_supplier').name], 1);
  },

  async 'search steps through names and labels, and a pinned thread outlasts the filter'(viewer) {
    await viewer.open(page, { view: 'timeline', threads: 'odd' });
    await viewer.search('order-3');
    assert.match(await viewer.text('.matches'), /^6 matches/);
    await viewer.press('Enter', 'Enter', 'Enter', 'Shift+Enter');
    assert.equal((await viewer.facts('.panel')).Label, 'order-31');
    await viewer.page.fill('[name=threads]', 'even');
    assert.match(await viewer.text('.matches'), /^5 matches/);
    await viewer.press('Escape', 'p');
    assert.match(await viewer.text('.matches'), /^11 matches/);
  },

  async 'time in calls that were left out is not self time'(viewer) {
    const thinned = new Recording([shop, 2000], { HPERF_EVENTS: 2000 });
    const thinnedPage = thinned.page('--raw');
    const dropped = thinned.reports.reduce((sum, report) => sum + report['dropped-events'], 0);
    await viewer.open(thinnedPage, { library: 1 });
    assert.match(await viewer.text('.caveats'), new RegExp(`leaves out ${dropped.toLocaleString('en-US')} events`));
    await viewer.press('2');
    assert.match(await viewer.text('.toolbar'), /Short calls left out/);
    await viewer.search('::work');
    await viewer.press('Enter');
    const first = await viewer.facts('.panel');
    await viewer.press('Enter');
    const second = await viewer.facts('.panel');
    assert.ok(first['In calls left out'] > 0);
    const self = thinned.summary('--raw').of('work')['self-ns'];
    near(first['Measured self'] + second['Measured self'], self, 2000);
  },
});
