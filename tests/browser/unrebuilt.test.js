// A program that was not rebuilt: its CPU time, its waits and its memory.
import assert from 'node:assert/strict';
import { section, suite } from './browser.js';
import { Recording, answer, assertNear, compile } from './recording.js';

const cafe = compile('cafe.c', { instrument: false });
const recording = new Recording([cafe]);
const page = recording.page();
const { of, heap, cpu } = recording.summary();
const [CUPS, SPILLS] = [4000 * 1000, 500 * 200];

const byName = async (viewer, selector) =>
  Object.fromEntries((await viewer.rows(selector)).map((row) => [row.name, row]));

suite('unrebuilt', {
  async 'it opens on a graph of CPU time, beside the hottest line'(viewer) {
    await viewer.open(page);
    assert.equal(await viewer.text('nav [aria-current]'), 'Flame graph');
    await viewer.pointAt('.flame', 'grind', 0.3);
    assert.equal((await viewer.facts('.tooltip'))['CPU time'], of('grind')['cpu-total-ns']);
    assert.match(await viewer.text('.source .marked'), /%\d+ +for .* the hot line/);
    assert.equal(
      await viewer.figure('.source .marked'),
      answer('report', recording.folder, '--lines').lines[0]['cpu-self-ns'],
    );
    await viewer.press('1');
    assert.equal((await viewer.facts('.headline'))['CPU time'], cpu.ns);
  },

  async 'a view without data says what would fill it'(viewer) {
    const settings = { HPERF_SAMPLE: 'off', HPERF_WAITS: 'off', HPERF_HEAP: 'off', HPERF_FOLLOW: 'all' };
    await viewer.open(new Recording([compile('shapes.c', { instrument: false }), 1, 1, 1], settings).page());
    const advice = { Memory: /HPERF_HEAP=on/, Waits: /HPERF_WAITS=on/ };
    await viewer.visitEveryView(async (tab) =>
      assert.match(await viewer.text(), advice[tab] ?? /-finstrument-functions/),
    );
  },

  async 'a thread’s lane shows its states and its samples'(viewer) {
    const { thread, 'sample-events': samples } = recording.reports.find((report) => report.thread.main);
    const offsets = samples['offset-ns'];
    const sampled = recording.moment(thread.start) + offsets[Math.floor(offsets.length / 3)];
    await viewer.open(page, { view: 'timeline', span: `${sampled - 1e5}_${sampled}` });
    await viewer.pointAt('.tracks', 'A sample in grind');
    await viewer.press('0');
    assert.ok((await viewer.pixelsIn('.tracks', 'running')) > 100);
    assert.ok((await viewer.pixelsIn('.tracks', 'blocked')) > 100);
  },

  async 'a wait has its cause, an arrow and a jump to that thread'(viewer) {
    const expected = answer('waits', recording.folder).waits.find(({ kind }) => kind === 'lock');
    await viewer.open(page, { view: 'waits', q: 'till_lock' });
    const [row] = await viewer.rows('.list');
    assert.deepEqual(
      [row.name, row.cause, row.total, row.count],
      ['take_payment', 'count_till', expected['total-ns'], 1],
    );
    assert.equal((await viewer.rows(section('Held by')))[0].total, expected.causes[0]['total-ns']);
    await viewer.page.locator(`${section('Longest waits')} a`).click();
    await viewer.search('');
    assert.match(await viewer.text('.panel'), /^Waits for the lock till_lock.*Held bycount_till.*In threadowner/);
    assert.ok((await viewer.pixelsIn('.tracks', 'arrow')) > 30);
    await viewer.press('Escape', 'g');
    assert.match(await viewer.text('.panel'), /^Waits for a sleep.* in owner/);
  },

  async 'memory has lost blocks apart from kept ones, and mappings'(viewer) {
    await viewer.open(page, { view: 'memory', sites: 'lost' });
    const facts = await viewer.facts('.toolbar');
    assert.deepEqual([facts.Lost, facts['Mapped at most']], [heap['lost-bytes'], 8 << 20]);
    assert.deepEqual(await viewer.rows('.list'), [
      { name: 'spill', 'lost-bytes': SPILLS, 'lost-blocks': 500, allocs: 500 },
    ]);
    await viewer.click('Kept to the end', '.segments:has-text("Lost")');
    const kept = await byName(viewer, '.list');
    assert.deepEqual([kept.print_menu['reachable-bytes'], kept.spill], [777, undefined]);
    await viewer.click('Mappings');
    assert.equal((await byName(viewer, '.list')).dig_cellar['mapped-bytes'], 8 << 20);
  },

  async 'a range narrows every view'(viewer) {
    await viewer.open(page, { view: 'functions', range: recording.range('cleared', 'frothed') });
    const rows = await byName(viewer, '.list');
    assert.deepEqual([rows.grind, rows.froth.samples], [undefined, of('froth').samples]);
    await viewer.press('1');
    assert.match(await viewer.text(section('Most CPU time')), /^Most CPU timeAllfroth/);
    await viewer.press('3');
    assert.match(await viewer.text('.source .marked'), /sink \^= turn/);
    await viewer.press('6');
    assert.doesNotMatch(await viewer.text('.list'), /till_lock/);
    await viewer.press('Escape');
    assert.match(await viewer.text('.list'), /till_lock/);

    await viewer.drag('.whole-run', 0, 0.5, 10);
    const [, half] = viewer.interval('range');
    await viewer.press('[');
    assertNear(viewer.interval('range')[1], half / 2, 1);
  },

  async 'a range of the curve names its functions, whatever events were dropped'(viewer) {
    const heapOnly = new Recording([cafe], { HPERF_SAMPLE: 'off', HPERF_WAITS: 'off' });
    for (const run of [heapOnly, new Recording([compile('cafe.c')], { HPERF_EVENTS: 1000 })]) {
      const between = async (...marks) => {
        await viewer.jump({ view: 'memory', range: run.range(...marks) });
        return byName(viewer, '.list');
      };
      await viewer.open(run.page());
      const first = await between('opened', 'ground');
      assertNear(first.stack_cups['growth-bytes'], CUPS, CUPS / 100);
      assertNear(first.stack_cups['peak-bytes'], CUPS, CUPS / 100);
      assert.deepEqual([first.spill, first.stir], [undefined, undefined]);
      assertNear((await between('ground', 'cleared')).stack_cups['growth-bytes'], -CUPS, CUPS / 100);
      const last = await between('cleared', 'frothed');
      assertNear(last.spill['kept-bytes'], SPILLS, SPILLS / 16);
      assertNear(last.stir.allocs, 100_000, 100_000 / 16);
      assert.match(await viewer.text('.list data'), /^~/);

      await viewer.drag('.curve', 0.001, 0.995, 60);
      assert.equal((await viewer.facts('.lower')).Growth, run.summary().heap['leaked-bytes']);
    }
  },

  async 'a child’s curve has its own peak beside it'(viewer) {
    const family = new Recording([cafe, 'fork'], { HPERF_FOLLOW: 'all' });
    await viewer.open(family.page(), { view: 'memory' });
    assert.equal((await viewer.rows('.list'))[0].name, 'stack_cups');
    await viewer.choose('process', { index: 1 });
    assert.deepEqual(
      (await viewer.rows('.list')).map((row) => [row.name, row['peak-bytes']]),
      [['carry_tray', 1 << 20]],
    );
    assert.equal((await viewer.facts('.toolbar'))['Peak of this process'], 1 << 20);
  },
});
