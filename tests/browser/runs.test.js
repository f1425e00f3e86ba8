// Runs that end badly, lack something, or come from elsewhere.
import assert from 'node:assert/strict';
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inflateSync } from 'node:zlib';
import { section, suite } from './browser.js';
import { PROGRAMS, Recording, compile, makePage, newFolder } from './recording.js';

const MARKUP = '</script><img src=x onerror=alert(1)>';
const shop = compile('shop.cpp');
const shapes = compile('shapes.c');

/** The page of a file from another writer, whose events are 100 ns apart. */
function plainPage(untimed) {
  const file = join(newFolder(), 'plain.json');
  const events = untimed.map((event, at) => ({ ...event, timestamp: { sec: 1_798_216_137, nsec: 100 * at } }));
  writeFileSync(
    file,
    JSON.stringify({ filetype: 'hperf-report', version: 1, 'unique-id': 1, 'num-events': events.length, events }),
  );
  return makePage('view', file);
}

suite('runs', {
  async 'markup in names, labels, paths and source shows as typed'(viewer) {
    const folder = join(newFolder(), MARKUP);
    mkdirSync(folder, { recursive: true });
    copyFileSync(join(PROGRAMS, 'markup.c'), join(folder, 'markup.c'));
    const recording = new Recording([compile(join(folder, 'markup.c')), MARKUP]);
    // The kernel keeps only 15 bytes of a thread's name.
    recording.edit((report) => void (report.thread.name = MARKUP));
    const page = recording.page('--arguments');
    assert.ok(!readFileSync(page, 'utf8').includes('onerror'));
    const shows = async (selector) => assert.ok((await viewer.text(selector)).includes(MARKUP), selector);

    await viewer.open(page);
    for (const place of ['.command', 'title', ...['Most self time', 'Threads', 'Ticks'].map(section)])
      await shows(place);
    await viewer.press('2');
    await viewer.search('leak');
    await viewer.press('Enter', 'Escape', 'ArrowUp', 'f');
    await viewer.search('');
    await viewer.press('Escape');
    await viewer.pointAt('.tracks', MARKUP);
    await shows('.panel strong');
    assert.equal((await viewer.facts('.panel')).Label, MARKUP);
    await viewer.press('3');
    await viewer.pointAt('.flame', MARKUP);
    await shows('[name=thread]');
    await viewer.press('4');
    assert.equal(await viewer.text('.detail h1'), MARKUP);
    await viewer.press('Control+p');
    await shows('.palette');
    await viewer.press('Escape', '5');
    await viewer.click('leak', '.list');
    for (const place of ['.detail > p', '.source', '.frames']) await shows(place);
    await viewer.visitEveryView(async () => assert.equal(await viewer.page.locator('img').count(), 0));

    await viewer.open(makePage('diff', recording.folder, recording.folder, '--html'), { unchanged: 1 });
    await shows('.changes');
  },

  async 'long names are listed by their ends, and lose nothing that tells them apart there'(viewer) {
    const listed = {
      'Index::add': 'Index::add',
      'library::version_3::detail::lexer<std::vector<int>>::scan': 'lexer::scan',
      'library::version_3::function<void (std::size_t)>::operator()': 'function::operator()',
      'library::version_3::detail::iterator<int>::operator->': 'iterator::operator->',
      'library::version_3::detail::stream<char>::operator<<': 'stream::operator<<',
      'library::version_3::Reader::parse(std::string const&)': 'Reader::parse(std::string const&)',
      'a scope whose name has a > and a :: is not C++ at all': 'a scope whose name has a > and a :: is not C++ at all',
    };
    const events = Object.keys(listed).flatMap((name) =>
      ['func-enter', 'func-leave'].map((type) => ({ type, 'func-name': name })),
    );
    await viewer.open(plainPage(events), { view: 'functions' });
    const shown = await viewer.page
      .locator('.list .name')
      .evaluateAll((all) => all.map((name) => [name.title, name.textContent]));
    assert.deepEqual(Object.fromEntries(shown), listed);
  },

  async 'a crash shows its signal and its stack'(viewer) {
    await viewer.open(new Recording([shop, 2, 'crash']).page());
    assert.match(await viewer.text('.ending'), /was ended by SIGSEGV.*drop_the_till.*main/);
    assert.doesNotMatch(await viewer.text(section('Calls far slower')), /main/);
    await viewer.search('drop_the_till');
    await viewer.page.locator('nav a', { hasText: 'Timeline' }).click();
    await viewer.page.press('header [name=q]', 'Enter');
    assert.match(await viewer.text('.panel'), /never returned/);
  },

  async 'a page without source text has none'(viewer) {
    const recording = new Recording([shop, 2]);
    const page = recording.page('--no-source');
    await viewer.open(page, { view: 'functions' });
    assert.match(await viewer.text(section('Source')), /made without source text/);
    const dataOf = (file) =>
      inflateSync(Buffer.from(/id="profile"[^>]*>([^<]*)/.exec(readFileSync(file))[1], 'base64'));
    assert.ok(dataOf(recording.page()).includes('usleep(20'));
    assert.ok(!dataOf(page).includes('usleep(20'));
  },

  async 'what was not measured is missing, not zero'(viewer) {
    await viewer.open(new Recording([shop, 2], { HPERF_HEAP: 'off', HPERF_EVENTS: 0 }).page());
    const headline = await viewer.facts('.headline');
    assert.deepEqual([headline['Heap peak'], headline.Allocations, headline.Leaked], [null, null, null]);
    await viewer.visitEveryView();
    await viewer.press('5');
    assert.match(await viewer.text(), /The heap was not recorded/);

    const plain = new Recording([compile('shop.cpp', { instrument: false }), 0], { HPERF_SAMPLE: 'off' });
    await viewer.open(plain.page());
    assert.match(await viewer.text('.caveats'), /-finstrument-functions/);
    assert.equal((await viewer.facts('.headline')).Calls, null);
    await viewer.visitEveryView();
    await viewer.press('5');
    assert.equal((await viewer.facts('.toolbar')).Peak, plain.summary().heap['peak-bytes']);
  },

  async 'estimates and calls too short to time are marked'(viewer) {
    const recording = new Recording([shapes, 1, 200_000, 1], { HPERF_TIMING: 'fast' });
    await viewer.open(recording.page(), { view: 'functions' });
    const { functions } = recording.summary();
    assert.ok(functions.some((row) => row.estimated) && functions.some((row) => row['too-short']));
    for (const row of functions.filter(({ calls }) => calls > 0)) {
      const line = `.list tr:has(.name[title="${row.name}"])`;
      assert.equal(
        /^~|\.\./.test(await viewer.text(`${line} [data-column=self-ns] data`)),
        Boolean(row['self-estimated']),
      );
      assert.equal((await viewer.text(line)).includes('*'), Boolean(row['too-short']));
    }
    await viewer.click('reply', '.list');
    for (const place of [
      'section:has(> h2:text-is("Callers")) [data-column=value]',
      `${section('Duration of a call')} dd`,
    ])
      assert.match(await viewer.text(place), /^[~<]/, place);
    await viewer.press('3');
    assert.match(await viewer.text('.status data'), /^~/);
  },

  async 'ranks show min, mean, max and the outlier'(viewer) {
    const folder = newFolder();
    const ranks = [100, 100, 400, 100].map((rounds, rank) => {
      const job = { SLURM_JOB_ID: 7, SLURM_STEP_ID: 0, SLURM_PROCID: rank, SLURM_NTASKS: 4 };
      return new Recording([shapes, 1, rounds, 1], job, folder);
    });
    await viewer.open(ranks[0].page());
    assert.match(await viewer.text(), /4 ranks/);
    await viewer.visitEveryView();
    await viewer.click('Calls', '.toolbar');
    await viewer.click('parse', '.list');
    assert.deepEqual(await viewer.facts('.detail'), { Min: 100, Mean: 175, Max: 400, Outlier: 'rank 2' });
    assert.deepEqual(
      (await viewer.rows('.detail')).map((row) => row.value),
      [400, 100, 100, 100],
    );
  },

  async 'ranks fold the standard library as the table does, and a missing one is named'(viewer) {
    const folder = newFolder();
    const [first] = [0, 2].map((rank) => {
      const job = { SLURM_JOB_ID: 7, SLURM_STEP_ID: 0, SLURM_PROCID: rank, SLURM_NTASKS: 4 };
      return new Recording([shop, 4], job, folder);
    });
    await viewer.open(first.page('--raw'));
    assert.match(await viewer.text('.caveats'), /no reports of ranks 1 and 3\b/);
    const selves = [];
    for (const library of ['', 1]) {
      const state = { q: 'take_order', ...(library && { library }) };
      await viewer.jump({ ...state, view: 'functions' });
      const [{ 'self-ns': self }] = await viewer.rows('.list');
      await viewer.jump({ ...state, view: 'ranks' });
      const [{ min, max }] = await viewer.rows('.list');
      assert.equal(min + max, self);
      selves.push(self);
    }
    assert.equal(selves[1], first.summary('--raw').of('take_order')['self-ns']);
    assert.ok(selves[0] > selves[1]);
  },

  async 'a plain hperf file has a page too'(viewer) {
    const events = [
      { type: 'func-enter', 'func-name': 'parse' },
      { type: 'mem-alloc', ptr: 94558, size: 64 },
      { type: 'func-leave', 'func-name': 'parse' },
    ];
    await viewer.open(plainPage(events));
    await viewer.visitEveryView();
    await viewer.press('4');
    const facts = await viewer.facts('.detail');
    assert.deepEqual([facts.Total, facts.Calls, facts.Leaked], [200, 1, 64]);
  },

  async 'a stack 30,000 deep opens'(viewer) {
    await viewer.open(new Recording([shapes, 1, 1, 30_000]).page());
    await viewer.visitEveryView();
    await viewer.search('reply');
    await viewer.click('Functions', 'nav');
    await viewer.page.locator(`${section('Slowest calls')} tbody tr`).click();
    await viewer.settle();
    await viewer.pointAt('.tracks', 'reply');
    await viewer.press('3');
    await viewer.choose('metric', 'Calls');
    await viewer.press('Enter');
    assert.match(await viewer.text('.status'), /^reply/);
    await viewer.press('i', 'ArrowDown');
    assert.equal((await viewer.facts('.status')).Calls, 30_000);
    await viewer.press('i', 'r', 'ArrowDown', 'ArrowDown');
    assert.equal((await viewer.facts('.status')).Self, 30_000);
  },

  async 'a run of 2,000 threads opens'(viewer) {
    await viewer.open(new Recording([shapes, 2000, 3, 1]).page());
    assert.match(await viewer.text(), /2,001 threads/);
    await viewer.visitEveryView();
    await viewer.press('2');
    await viewer.search('reply');
    assert.match(await viewer.text('.matches'), /^6,000 matches/);
    await viewer.press('Shift+Enter');
    await viewer.pointAt('.tracks', 'reply');
  },

  async 'a page that has to leave calls out says so, and keeps its totals'(viewer) {
    const recording = new Recording([shapes, 2, 160_000, 1], { HPERF_EVENTS: 'all' });
    await viewer.open(recording.page('--raw'), { q: 'serve' });
    assert.match(await viewer.text('.caveats'), /leaves the 80,00\d shortest calls off the timeline/);
    assert.equal((await viewer.facts('.headline')).Calls, 2 * 160_000 * 4 + 3);
    await viewer.open(recording.page('--raw'), { view: 'timeline', range: '0_1e12' });
    const [shown, expected] = [await viewer.rows('.panel'), recording.summary('--raw').of('serve')];
    assert.ok(shown.find(({ name }) => name === '[calls left out]')['self-ns'] > 0);
    assert.ok(Math.abs(shown.find(({ name }) => name === 'serve')['self-ns'] / expected['self-ns'] - 1) < 0.05);
  },

  async 'a page that was cut short says so'(viewer) {
    const page = new Recording([shapes, 1, 1, 1]).page();
    writeFileSync(page, readFileSync(page, 'utf8').replace(/.{400}(?=<\/script>\s*<\/body>)/, ''));
    await viewer.load(page);
    await viewer.page.getByText('Its profile is damaged or cut short').waitFor();
  },
});
