// Every view of a page in Firefox, opened from its file.
import assert from 'node:assert/strict';
import { launchFirefox, suite } from './browser.js';
import { Recording, compile } from './recording.js';

const recording = new Recording([compile('cafe.c')]);
const { of, heap } = recording.summary();

suite(
  'firefox',
  {
    async 'every view draws, and follows the mouse, the keys and Back'(viewer) {
      await viewer.open(recording.page());
      assert.equal((await viewer.facts('.headline'))['Heap peak'], heap['peak-bytes']);
      await viewer.visitEveryView();
      assert.match(await viewer.text('.list'), /till_lock/);
      await viewer.press('2');
      assert.ok((await viewer.pixelsIn('.tracks', 'running')) > 100);
      await viewer.pointAt('.tracks', 'main');
      await viewer.press('3');
      await viewer.page.mouse.click(...(await viewer.pointAt('.flame', 'main')));
      assert.equal((await viewer.facts('.status'))['Wall time'], of('main')['total-ns']);
      await viewer.press('5');
      await viewer.drag('.curve', 0.01, 0.98, 60);
      assert.equal((await viewer.rows('.list'))[0].name, 'stack_cups');
      await viewer.page.evaluate(() => history.back());
      await viewer.page.getByText('Drag on the curve').waitFor();
    },
  },
  launchFirefox,
);
