// On generated runs, the page's figures are those of the commands. HPERF_SEEDS=N tries more runs.
import assert from 'node:assert/strict';
import { section, suite } from './browser.js';
import { Recording, answer, assertNear, compile, makePage } from './recording.js';

const [instrumented, plain] = [true, false].map((instrument) => compile('maze.c', { instrument }));
const MODES = [
  { program: instrumented, settings: {} },
  { program: plain, settings: {} },
  { program: instrumented, settings: { HPERF_TIMING: 'fast', HPERF_EVENTS: 200 } },
];
const SHAPES = [{}, { collapse: 1 }, { inverted: 1 }, { collapse: 1, inverted: 1 }];

const sorted = (rows) => rows.map((row) => JSON.stringify(row)).sort();
const roomsOf = ({ functions }) => functions.filter(({ name }) => name.startsWith('room_'));

async function checkTables(viewer, summary, sets) {
  for (const columns of sets) {
    await viewer.jump({ view: 'functions', library: 1, columns });
    const rows = await viewer.rows('.list');
    const keys = Object.keys(rows[0]);
    const expected = summary.functions.filter((row) => keys.slice(1).some((key) => row[key]));
    assert.deepEqual(
      ...[rows, expected].map((all) => sorted(all.map((row) => keys.map((key) => row[key] ?? null)))),
      columns,
    );
  }
}

/** However the graph is drawn, the paths through a function hold its total. */
async function checkGraphs(viewer, summary, totals) {
  for (const [metric, total] of Object.entries(totals)) {
    for (const [at, room] of roomsOf(summary).entries()) {
      const shape = SHAPES[at % SHAPES.length];
      await viewer.jump({ view: 'flame', library: 1, metric, q: room.name, ...shape });
      assert.equal(
        await viewer.figure('.matches'),
        room[total],
        `${total} of ${room.name} in ${JSON.stringify(shape)}`,
      );
    }
  }
}

async function checkWaits(viewer, { folder }) {
  const { waits, threads } = answer('waits', folder);
  await viewer.jump({ view: 'waits', waits: 'all' });
  assert.deepEqual(
    sorted((await viewer.rows('.list > .table')).map((row) => [row.total, row.count, row.max])),
    sorted(waits.map((wait) => [wait['total-ns'], wait.count, wait['max-ns']])),
  );
  assert.deepEqual(
    sorted((await viewer.rows(section('Each thread'))).map((row) => [row.running, row.preempted, row.blocked])),
    sorted(threads.map((thread) => [thread['running-ns'], thread['preempted-ns'], thread['blocked-ns']])),
  );
}

async function checkLines(viewer, { folder }) {
  await viewer.jump({ view: 'flame', library: 1, metric: 'cpu-self-ns' });
  const shown = (await viewer.rows(section('Hottest lines'))).map((row) => row.cpu);
  const { lines } = answer('report', folder, '--lines');
  assert.ok(shown.length > 0);
  assert.deepEqual(
    shown,
    lines.slice(0, shown.length).map((line) => line['cpu-self-ns']),
  );
}

/** Two ranges that meet add up to the whole run. */
async function checkRanges(viewer, summary, seed, keys) {
  const cut = Math.round(summary['wall-ns'] * (0.2 + ((seed * 0.37) % 0.6)));
  for (const [columns, key, slack] of keys) {
    const parts = [];
    for (const range of [`-1_${cut}`, `${cut}_1e12`]) {
      await viewer.jump({ view: 'functions', library: 1, columns, range });
      parts.push(...(await viewer.rows('.list')));
    }
    for (const room of roomsOf(summary)) {
      const sum = parts.reduce((total, row) => total + (row.name === room.name ? row[key] : 0), 0);
      assertNear(sum, room[key], slack * room[key]);
    }
  }
}

async function checkDiff(viewer, before, after) {
  const { functions } = answer('diff', before.folder, after.folder);
  await viewer.open(makePage('diff', before.folder, after.folder, '--html'), { unchanged: 1, q: 'room_' });
  const rows = await viewer.rows('.changes');
  for (const room of roomsOf({ functions })) {
    const row = rows.find(({ name }) => name === room.name);
    for (const key of ['allocs', 'alloc-bytes', 'temporaries', 'cpu-self-ns'])
      assert.equal(row[key], room[key].after - room[key].before, `${key} of ${room.name}`);
  }
}

const tests = Array.from({ length: Number(process.env.HPERF_SEEDS ?? MODES.length) }, (_, at) => {
  const seed = at + 1;
  const { program, settings } = MODES[at % MODES.length];
  async function test(viewer) {
    const recording = new Recording([program, seed], settings);
    const summary = recording.summary();
    const timed = program === instrumented;
    assert.equal(roomsOf(summary).length, 6);
    await viewer.open(recording.page());
    await checkTables(viewer, summary, [...(timed ? ['time'] : []), 'cpu', 'memory']);
    await checkGraphs(viewer, summary, { 'cpu-self-ns': 'cpu-total-ns', ...(timed && { 'self-ns': 'total-ns' }) });
    await checkWaits(viewer, recording);
    await checkLines(viewer, recording);
    const hasEveryBlock = timed && !settings.HPERF_EVENTS;
    await checkRanges(viewer, summary, seed, [
      ['cpu', 'samples', 0],
      ['memory', 'alloc-bytes', hasEveryBlock ? 0 : 0.01],
    ]);
    await checkDiff(viewer, recording, new Recording([program, seed + 100], settings));
  }
  return [`seed ${seed}`, test];
});

suite('agreement', Object.fromEntries(tests));
