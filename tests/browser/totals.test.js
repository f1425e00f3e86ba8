// The views of exact totals, held against `hperf report --json`.
import assert from 'node:assert/strict';
import { section, suite } from './browser.js';
import { Recording, compile, measured } from './recording.js';

const ORDERS = 40;
const recording = new Recording([compile('shop.cpp'), ORDERS], { HPERF_COUNTERS: 'cpu-time' });
const page = recording.page();
const summary = recording.summary();
const { of, heap } = summary;
const instrumented = summary.functions.filter((row) => row.kind !== 'unwound');
const sum = (value, functions = instrumented) => functions.reduce((total, row) => total + measured(value(row)), 0);
const figureOf = (row, key) => (key in row ? row[key] : row.counters[key]);
const names = (rows) => rows.map(({ name }) => name.replace(/.*::/, ''));

async function everyRow(viewer) {
  const more = viewer.page.locator('.list .more button');
  while (await more.count()) await more.click();
  return viewer.rows('.list');
}

async function checkColumns(viewer, expected, keys) {
  const rows = await everyRow(viewer);
  const sorted = (items) => items.map((item) => JSON.stringify(item)).sort();
  const ran = expected.functions.filter((row) => keys.some((key) => figureOf(row, key)));
  assert.deepEqual(
    sorted(rows.map((row) => keys.map((key) => row[key]))),
    sorted(ran.map((row) => keys.map((key) => figureOf(row, key)))),
  );
  for (const name of ['print_receipt', 'wrap']) {
    const row = rows.find((candidate) => candidate.name === expected.of(name).name);
    for (const key of keys) assert.equal(row[key], figureOf(expected.of(name), key), `${key} of ${name}`);
  }
}

suite('totals', {
  async 'the overview has the run’s figures, and its findings lead into the views'(viewer) {
    await viewer.open(page);
    const headline = await viewer.facts('.headline');
    assert.equal(
      headline.Calls,
      sum((row) => row.calls),
    );
    assert.equal(headline['Heap peak'], heap['peak-bytes']);
    assert.equal(headline.Allocations, heap.allocs);
    assert.equal(headline.Lost, ORDERS * 100);
    assert.match(await viewer.text(), /shopExited with status 0 · 3 threads/);
    assert.deepEqual(
      (await viewer.rows(section('Ticks'))).map(({ tag, count }) => [tag, count]),
      [['checkout', ORDERS]],
    );
    assert.match(await viewer.text(section('Most waiting')), /wait_for_supplier/);

    await viewer.page.locator(`${section('Lost')} li a`).click();
    assert.match(await viewer.text('.detail h1'), /print_receipt/);
    await viewer.page.goBack();
    await viewer.click('take_order', section('Calls far slower'));
    assert.equal(await viewer.text('.detail h1'), 'take_order');
  },

  async 'the table has every function’s figures'(viewer) {
    await viewer.open(page);
    await viewer.click('Functions', 'nav');
    await viewer.click('Standard library');
    await checkColumns(viewer, summary, ['self-ns', 'total-ns', 'calls', 'p50-ns', 'p99-ns', 'max-ns', 'allocs']);
    await viewer.click('Memory', 'main');
    await checkColumns(viewer, summary, ['allocs', 'alloc-bytes', 'leaked-bytes', 'peak-bytes', 'temporaries']);
    await viewer.click('Counters');
    await checkColumns(viewer, summary, ['self-ns', 'cpu-time']);
  },

  async '--raw leaves the profiler’s cost in'(viewer) {
    await viewer.open(recording.page('--raw'), { view: 'functions', library: 1 });
    await checkColumns(viewer, recording.summary('--raw'), ['self-ns', 'total-ns', 'allocs']);
  },

  async 'folding the standard library loses nothing'(viewer) {
    await viewer.open(page, { view: 'functions' });
    const rows = await everyRow(viewer);
    assert.ok(rows.length < summary.functions.length / 2);
    assert.equal(
      sum((row) => row['self-ns'], rows),
      sum((row) => row['self-ns']),
    );
    assert.equal(
      sum((row) => row.allocs, rows),
      heap.allocs,
    );
    await viewer.click('[runtime]', '.list');
    assert.match(await viewer.text('.detail'), /to start a thread/);
  },

  async 'the table sorts, searches and follows the keys'(viewer) {
    await viewer.open(page, { view: 'functions' });
    await viewer.click('Calls', '.list thead');
    assert.deepEqual(names(await viewer.rows('.list')).slice(0, 2), ['count_coin', 'fibonacci']);
    await viewer.press('j');
    assert.equal((await viewer.facts('.detail')).Calls, ORDERS * 25);
    await viewer.click('Calls', '.list thead');
    const called = (await viewer.rows('.list')).filter((row) => row.calls > 0);
    assert.deepEqual(names(called).slice(-2), ['fibonacci', 'count_coin']);
    await viewer.search('TAKE shop.cpp');
    assert.deepEqual(names(await viewer.rows('.list')).sort(), ['take_order', 'take_stock']);
  },

  async 'a function has its callers, callees, durations and source'(viewer) {
    await viewer.open(page, { view: 'functions', q: 'fibonacci' });
    const expected = of('fibonacci');
    const facts = await viewer.facts('.detail');
    assert.deepEqual(
      [facts.Total, facts.Min, facts.p50, facts.Max],
      ['total-ns', 'min-ns', 'p50-ns', 'max-ns'].map((key) => expected[key]),
    );
    const callers = await viewer.rows('section:has(> h2:text-is("Callers"))');
    assert.deepEqual(callers, [
      { name: 'order', calls: ORDERS, value: expected['total-ns'] },
      { name: expected.name, calls: ORDERS * 24, value: null },
    ]);
    const bars = await viewer.page
      .locator('.histogram > div')
      .evaluateAll((all) => all.map((bar) => bar.dataset.amount));
    assert.equal(sum(Number, bars), expected.calls);
    assert.deepEqual(
      (await viewer.rows(section('By thread'))).map((row) => row.calls),
      [ORDERS * 12.5, ORDERS * 12.5],
    );
    assert.match(await viewer.text('.source .marked'), /int fibonacci\(int n\)/);
    assert.doesNotMatch(await viewer.text('.source'), /take_order/);
    assert.equal(
      await viewer.page.getAttribute('text=Open in VS Code', 'href'),
      `vscode://file${encodeURI(expected.file)}:${expected.line}`,
    );

    await viewer.page.locator('.sandwich').scrollIntoViewIfNeeded();
    await viewer.page.mouse.click(...(await viewer.pointAt('.sandwich .flame:first-child', 'take_order')));
    assert.match(await viewer.text('.detail h1'), /take_order/);
    assert.deepEqual(names(await viewer.rows('section:has(> h2:text-is("Callees"))')), ['order']);
  },

  async 'the flame graph sums to the totals of each metric'(viewer) {
    await viewer.open(page, { library: 1 });
    await viewer.click('Flame graph', 'nav');
    const totals = {
      'Wall time': sum((row) => row['self-ns']),
      'CPU time': sum((row) => row.counters['cpu-time']),
      Calls: sum((row) => row.calls),
      Allocations: heap.allocs,
      'Allocated bytes': heap['alloc-bytes'],
      'Bytes at peak': sum((row) => row['peak-bytes'], summary.functions),
      'Leaked bytes': heap['leaked-bytes'],
    };
    for (const [metric, total] of Object.entries(totals)) {
      await viewer.choose('metric', metric);
      assert.equal((await viewer.facts('.status'))[metric], total, metric);
      await viewer.press('i');
      assert.equal((await viewer.facts('.status'))[metric], total, metric);
    }
  },

  async 'the flame graph zooms, inverts, searches and shows one thread'(viewer) {
    await viewer.open(page, { view: 'flame', q: 'wait_for' });
    const waited = of('wait_for_supplier');
    assert.equal(Number(await viewer.page.getAttribute('.matches data', 'value')), waited['total-ns']);
    await viewer.press('Enter');
    assert.equal((await viewer.facts('.status'))['Wall time'], waited['total-ns']);
    await viewer.press('ArrowUp');
    assert.equal((await viewer.facts('.status'))['Wall time'], of('order')['total-ns']);
    await viewer.click('Reset zoom');
    assert.match(await viewer.text('.status'), /^All threads/);

    await viewer.choose('metric', 'Calls');
    await viewer.click('Inverted');
    await viewer.press('u');
    await viewer.page.mouse.click(...(await viewer.pointAt('.flame', 'count_coin', 0.1)));
    await viewer.settle();
    assert.equal((await viewer.facts('.status')).Calls, of('count_coin').calls);
    await viewer.press('p');
    assert.equal((await viewer.facts('.status')).Calls, of('count_coin').calls / 2);

    await viewer.choose('thread', 'All threads');
    await viewer.choose('metric', 'Waiting');
    await viewer.search('wait_for');
    await viewer.press('Enter');
    assert.equal((await viewer.facts('.status')).Waiting, waited['self-ns'] - waited.counters['cpu-time']);
  },

  async 'recursion collapses, and a function’s calls merge'(viewer) {
    await viewer.open(page, { view: 'flame', metric: 'calls', q: 'fibonacci' });
    await viewer.press('Enter');
    assert.equal((await viewer.facts('.status')).Self, ORDERS);
    await viewer.press('r', 'Enter');
    assert.equal((await viewer.facts('.status')).Self, of('fibonacci').calls);
    await viewer.click('Merge all its calls');
    await viewer.press('i', 'ArrowDown');
    assert.match(await viewer.text('.status'), /^order/);
    assert.equal((await viewer.facts('.status')).Calls, of('fibonacci').calls);
  },

  async 'all callers share out a function’s own calls'(viewer) {
    await viewer.open(page, { view: 'functions', q: 'take_order' });
    await viewer.click('all callers');
    await viewer.choose('metric', 'Calls');
    assert.equal((await viewer.facts('.status')).Calls, ORDERS);
    await viewer.press('ArrowDown');
    assert.match(await viewer.text('.status'), /^work/);
    assert.equal((await viewer.facts('.status')).Calls, ORDERS);
  },

  async 'matches hold only what the re-rooted graph has'(viewer) {
    await viewer.open(page, { view: 'functions', q: 'take_order' });
    await viewer.click('all callees');
    await viewer.search('wait_for');
    assert.equal(await viewer.figure('.matches'), of('wait_for_supplier')['total-ns']);
    await viewer.search('take_stock');
    assert.equal(await viewer.figure('.matches'), 0);
  },

  async 'a histogram ends at the longest call'(viewer) {
    await viewer.open(page, { view: 'functions', q: 'take_order' });
    const max = await viewer.text(`${section('Duration of a call')} .facts > :last-child dd`);
    const titles = await viewer.page.locator('.histogram > div').evaluateAll((bars) => bars.map((bar) => bar.title));
    assert.ok(titles.at(-1).endsWith(` to ${max.replace('~', '')}: 1 call`), titles.at(-1));
  },

  async 'a search that finds nothing claims nothing of the run'(viewer) {
    await viewer.open(page, { q: 'no such function' });
    assert.match(await viewer.text(section('Calls far slower')), /None matches the search\.$/);
    assert.doesNotMatch(await viewer.text(), /No call took|Nothing was|No wait|No block/);
  },

  async 'memory has the sites behind the peak, leaks and temporaries'(viewer) {
    await viewer.open(page);
    await viewer.click('Memory', 'nav');
    const facts = await viewer.facts('.toolbar');
    assert.deepEqual(
      [
        facts.Peak,
        facts.Allocations,
        facts.Allocated,
        facts.Frees,
        facts.Lost + facts['Kept to the end'] + facts['Kept by the runtime'],
      ],
      ['peak-bytes', 'allocs', 'alloc-bytes', 'frees', 'leaked-bytes'].map((key) => heap[key]),
    );
    const [largest] = await viewer.rows('.list');
    assert.deepEqual([largest.name, largest['peak-bytes']], [of('take_stock').name, 1 << 20]);
    await viewer.click('Lost', '.segments:has-text("Lost")');
    const { name, leaks, allocs, 'lost-bytes': lost } = of('print_receipt');
    assert.deepEqual(await viewer.rows('.list'), [{ name, allocs, 'lost-blocks': leaks, 'lost-bytes': lost }]);
    assert.match(await viewer.text('.source .marked'), /malloc\(100\).*40 allocations/);
    assert.match(await viewer.text('.frames'), /print_receipt.*take_order.*work/);
    await viewer.click('Temporaries', '.segments:has-text("Lost")');
    assert.equal((await viewer.rows('.list'))[0].temporaries, of('wrap').temporaries);
  },

  async 'a range of the heap’s curve has its own peak and leaks'(viewer) {
    await viewer.open(page, { view: 'memory' });
    const rowOf = async (name) => (await viewer.rows('.list')).find((row) => row.name === of(name).name);
    await viewer.drag('.curve', 0.01, 0.999, 60);
    assert.equal((await rowOf('take_stock'))['peak-bytes'], 1 << 20);
    assert.equal((await rowOf('print_receipt'))['peak-bytes'], 0);
    assert.equal((await rowOf('print_receipt'))['kept-bytes'], of('print_receipt')['leaked-bytes']);
    assert.equal((await rowOf('wrap'))['alloc-bytes'], of('wrap')['alloc-bytes']);
    assert.equal((await rowOf('wrap'))['kept-bytes'], 0);

    await viewer.open(page, { view: 'memory', range: '-1_1e12' });
    const { Largest, Growth } = await viewer.facts('.lower');
    assert.deepEqual([Largest, Growth], [heap['peak-bytes'], heap['leaked-bytes']]);

    const slowOrder = recording.reports.flatMap(({ events }) => events).find((event) => event.label === 'order-7');
    await viewer.open(page, { view: 'memory', range: `${recording.moment(slowOrder.timestamp)}_1e12` });
    assert.equal(await rowOf('take_stock'), undefined);
    assert.ok((await rowOf('print_receipt'))['peak-bytes'] >= (ORDERS - 2) * 100);
    await viewer.click('Show it on the timeline');
    assert.match(await viewer.text('.panel'), /wait_for_supplier/);
  },

  async 'keys, the palette, the theme and the URL'(viewer) {
    await viewer.open(page);
    await viewer.press('?');
    assert.match(await viewer.text('dialog[open]'), /Collapse recursion/);
    await viewer.press('Escape', '5');
    assert.equal(await viewer.text('nav [aria-current]'), 'Memory');
    await viewer.press('Control+p', ...'receipt', 'Enter');
    assert.match(await viewer.text('.detail h1'), /print_receipt/);

    const background = () => viewer.page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const light = await background();
    await viewer.press('t', '/', ...'wrap');
    await viewer.page.reload();
    assert.equal(await viewer.text('.detail h1'), 'wrap');
    assert.deepEqual(names(await viewer.rows('.list')), ['wrap']);
    const dark = await background();
    assert.notEqual(dark, light);
    await viewer.page.emulateMedia({ colorScheme: 'dark' });
    await viewer.open(page);
    assert.equal(await background(), dark);
  },

  async 'every view fits a laptop, and survives a URL that is out of date'(viewer) {
    const keys = ['fn', 'site', 'thread', 'call', 'focus', 'around', 'span', 'range', 'pinned', 'metric', 'fnsort'];
    for (const value of ['99999_5', '-1', 'constructor']) {
      await viewer.open(page, Object.fromEntries(keys.map((key) => [key, value])));
      for (const view of '123456') {
        await viewer.press(view);
        const overflow = await viewer.page.evaluate(() => {
          const { scrollWidth, scrollHeight } = document.documentElement;
          return [scrollWidth - innerWidth, scrollHeight - innerHeight];
        });
        assert.deepEqual(overflow, [0, 0]);
      }
    }
  },
});
