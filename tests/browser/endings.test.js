// A deadlocked program, in a snapshot and after it was killed.
import assert from 'node:assert/strict';
import { section, suite } from './browser.js';
import { compile, makePage, snapshotAndKill } from './recording.js';

const { snapshot, killed } = await snapshotAndKill(compile('stuck.c'));
const page = makePage('view', killed);
const DINERS = Array.from({ length: 7 }, (_, seat) => `diner-${seat}`);

suite('endings', {
  async 'the overview has the deadlock, every thread, and times that are only bounds'(viewer) {
    await viewer.open(page);
    const deadlock = await viewer.text('.deadlock');
    assert.match(
      deadlock,
      /diner-0 \(\d+\) has waited ≥[^,]* in take_knife[^,]* for the lock knife_lock, held by diner-1/,
    );
    assert.match(
      deadlock,
      /diner-1 \(\d+\) has waited ≥[^,]* in take_fork[^,]* for the lock fork_lock, held by diner-0/,
    );
    const stood = await viewer.page.locator('.stood > div:first-child a').allTextContents();
    assert.deepEqual(stood.map((name) => name.split(' ')[0]).sort(), [...DINERS, 'stuck']);
    assert.match(await viewer.text('.headline'), /^Duration≥/);
    const lives = await viewer.page.locator(`${section('Threads')} [data-column=life]`).allTextContents();
    assert.deepEqual(
      lives.map((life) => life[0]),
      Array(8).fill('≥'),
    );
  },

  async 'open calls are marked in every view'(viewer) {
    await viewer.open(page, { view: 'functions', q: 'queue_up' });
    assert.match(await viewer.text('.banner'), /was killed without warning/);
    assert.match(await viewer.text('.list tbody'), /^queue_upopen.*≥/);
    await viewer.press('3', 'Enter');
    assert.match(await viewer.text('.status'), /^queue_upopenWall time≥/);
    await viewer.search('fork_lock');
    await viewer.press('Escape', '6');
    assert.match(await viewer.text(), /^Deadlock of 2 threads/);
    assert.match(await viewer.text('.list [data-column=total]'), /^≥/);
  },

  async 'the call that began last is drawn'(viewer) {
    await viewer.open(page, { view: 'timeline' });
    for (const [seat, diner] of DINERS.entries()) {
      await viewer.page.fill('[name=threads]', diner);
      await viewer.settle();
      await viewer.pointAt('.tracks', ['take_knife', 'take_fork'][seat] ?? 'queue_up', 0.95);
      assert.match(await viewer.text('.tooltip'), /never returnedMeasured≥/);
    }
  },

  async 'live blocks are not called leaks'(viewer) {
    for (const folder of [snapshot, killed]) {
      await viewer.open(makePage('view', folder), { columns: 'memory', sites: 'leaks' });
      await viewer.visitEveryView(async () => assert.doesNotMatch(await viewer.text(), /leak/i));
      await viewer.press('5');
      assert.match(await viewer.text('.list thead'), /Still allocated/);
      assert.equal((await viewer.rows('.list'))[0]['leaked-bytes'], 5000);
    }
  },
});
