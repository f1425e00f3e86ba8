import assert from 'node:assert/strict';
import { suite } from './browser.js';
import { HPERF, Recording, compile, makePage, succeed } from './recording.js';

const shop = compile('shop.cpp');
const [few, many] = [4, 40].map((orders) => new Recording([shop, orders]));
const [before, after] = [few.summary(), many.summary()];
const page = makePage('diff', few.folder, many.folder, '--html');
const growth = (name, key) => after.of(name)[key] - before.of(name)[key];

/** Red less blue, at the left end of the frame under a point. */
function redness(viewer, [, y]) {
  return viewer.page.locator('.flame canvas').evaluate((canvas, screenY) => {
    const [red, , blue] = canvas
      .getContext('2d')
      .getImageData(14, screenY - canvas.getBoundingClientRect().y, 1, 1).data;
    return red - blue;
  }, y);
}

suite('diff', {
  async 'the table has the differences between the two reports'(viewer) {
    await viewer.open(page);
    const rows = await viewer.rows('.changes');
    for (const name of ['wrap', 'print_receipt']) {
      const row = rows.find((candidate) => candidate.name === after.of(name).name);
      for (const key of ['calls', 'allocs', 'leaked-bytes', 'temporaries', 'self-ns'])
        assert.equal(row[key], growth(name, key));
    }
    assert.match(await viewer.text('.changes'), /wait_for_suppliernew/);
    await viewer.choose('metric', 'Calls');
    assert.match((await viewer.rows('.changes'))[0].name, /count_coin/);
  },

  async 'a path that grew is red, and one that shrank is blue'(viewer) {
    await viewer.open(page, { metric: 'calls' });
    const point = await viewer.pointAt('.flame', 'count_coin', 0.1);
    const { Before, After } = await viewer.facts('.tooltip');
    assert.deepEqual([Before, After], [before.of('count_coin').calls, after.of('count_coin').calls]);
    assert.ok((await redness(viewer, point)) > 100);
    await viewer.open(makePage('diff', many.folder, few.folder, '--html'), { metric: 'calls' });
    assert.ok((await redness(viewer, await viewer.pointAt('.flame', 'count_coin', 0.1))) < -100);
  },

  async 'noise is not painted, and only what the command names is listed'(viewer) {
    const again = new Recording([shop, 40]);
    const text = succeed([HPERF, 'diff', many.folder, again.folder]);
    await viewer.open(makePage('diff', many.folder, again.folder, '--html'));
    const listed = (await viewer.rows('.changes')).map(({ name }) => name);
    const named = after.functions.map(({ name }) => name).filter((name) => text.includes(`  ${name}  `));
    assert.deepEqual(
      listed.filter((name) => !name.startsWith('[')).sort(),
      named.filter((name) => !name.startsWith('[')).sort(),
    );
    await viewer.search('wait_for_supplier');
    await viewer.press('Enter');
    const point = await viewer.pointAt('.flame', 'wait_for_supplier');
    const isNamed = /wait_for_supplier/.test(text.split(/^Self time/m)[1]?.split('\n\n')[0] ?? '');
    assert.equal((await viewer.facts('.tooltip')).Change.endsWith('(noise)'), !isNamed);
    // The neutral grey is a little blue.
    assert.equal((await redness(viewer, point)) === -8, !isNamed);
  },

  async 'a run that crashed is no gain'(viewer) {
    await viewer.open(makePage('diff', many.folder, new Recording([shop, 4, 'crash']).folder, '--html'));
    assert.match(await viewer.text('.warning'), /^The run after was cut short: .*SIGSEGV/);
    assert.equal(await viewer.page.locator('.toolbar .shrank').count(), 0);
    assert.match(await viewer.text('.changes thead'), /Still allocated/);
  },

  async 'a run against itself has no changes'(viewer) {
    await viewer.open(makePage('diff', few.folder, few.folder, '--html'));
    assert.equal(await viewer.text('.changes'), 'No function changed.');
    await viewer.click('List unchanged functions');
    assert.match(await viewer.text('.changes'), /count_coin/);
  },
});
