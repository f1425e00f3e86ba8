import { div, el, fill, span } from '#page/core/dom.js';
import { bytes, count, percent, plural, time } from '#page/core/format.js';
import { matcher } from '#page/core/search.js';
import { ownLeaks } from '#page/memory/rankings.js';
import { abruptEndings, caveats } from '#page/overview/caveats.js';
import { cardRow, memoryCards, timeCards } from '#page/overview/findings.js';
import { link } from '#page/widgets/controls.js';
import { facts, figure, remark } from '#page/widgets/figures.js';
import { table } from '#page/widgets/table.js';

/** @import { Run } from '#page/model/run.js' */
/** @import { Process, Tick } from '#page/model/types.js' */
/** @import { Column } from '#page/widgets/table.js' */

const SHOWN_ROWS = 8;

/** @type {(title: string, content: HTMLElement) => HTMLElement} */
const card = (title, content) => el('section', { className: 'card' }, el('h2', {}, title), content);

/** @param {Run} run */
function subtitle({ data }) {
  const { ending, host } = data.processes[data.firstProcess];
  const started = new Date(data.startedMs).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'medium' });
  const parts = [
    ending && ending[0].toUpperCase() + ending.slice(1),
    data.ranks && plural(data.ranks.list.length, 'rank'),
    data.processCount > 1 && plural(data.processCount, 'process', 'processes'),
    plural(data.threads.length, 'thread'),
    started + (host ? ` on ${host}` : ''),
  ];
  return remark(parts.filter(Boolean).join(' · '));
}

/** @param {Run} run */
function headline(run) {
  const { duration, overhead, heap, threads, raw } = run.data;
  const calls = threads.reduce((sum, thread) => sum + thread.calls, 0);
  const measured = run.sum('self-ns') + (raw ? 0 : Number(overhead));
  const share = overhead !== null && measured > 0 && span('muted aside', percent(overhead / measured));
  const figures = facts([
    ['Duration', figure(duration, time)],
    ['Calls', figure(run.timed ? calls : null, count)],
    [
      raw ? 'Profiler’s cost' : 'Profiler’s cost, taken out',
      span('', figure(run.timed ? overhead : null, time), share),
    ],
    ['Heap peak', figure(heap?.totals['peak-bytes'], bytes)],
    ['Allocations', figure(heap?.totals.allocs, count)],
    ['Leaked', figure(heap && ownLeaks(heap, 'leaked-bytes'), bytes)],
  ]);
  figures.classList.add('headline');
  return figures;
}

/** @param {Run} run */
function threadTable(run) {
  const { threads } = run.data;
  const matches = matcher();
  /** @type {Column<number>[]} */
  const columns = [
    {
      key: 'name',
      title: 'Thread',
      value: (thread) => run.threadName(thread),
      cell: (thread) => link({ view: 'flame', thread, around: null, focus: null }, run.threadName(thread)),
    },
    { key: 'life', title: 'Lived', value: (thread) => threads[thread].end - threads[thread].start, unit: time },
    { key: 'calls', title: 'Calls', value: (thread) => (run.timed ? threads[thread].calls : null), unit: count },
    {
      key: 'total',
      title: 'In functions',
      value: (thread) => (run.timed ? threads[thread].total : null),
      unit: time,
      bar: true,
    },
  ];
  const rows = run.threadOrder.filter((thread) => matches(run.threadName(thread)));
  return table(columns, rows, {
    limit: SHOWN_ROWS,
    sortKey: 'threadsort',
    sortedBy: 'total',
    whenEmpty: 'None matches the search.',
  });
}

/** @param {Run} run */
function processTable(run) {
  const { processes } = run.data;
  /** @type {Column<Process>[]} */
  const columns = [
    { key: 'name', title: 'Process', value: (process) => run.processName(processes.indexOf(process)) },
    { key: 'ending', title: 'Ending', value: ({ ending }) => ending },
    { key: 'life', title: 'Lived', value: ({ start, end }) => end - start, unit: time },
    { key: 'peak', title: 'Heap peak', value: ({ heap }) => heap?.peakBytes ?? null, unit: bytes, bar: true },
  ];
  return table(columns, processes, { limit: SHOWN_ROWS, sortKey: 'processsort' });
}

/** @param {Tick[]} ticks */
function tickTable(ticks) {
  /** @type {Column<Tick>[]} */
  const columns = [
    { key: 'tag', title: 'Tag', value: (tick) => tick.tag },
    { key: 'count', title: 'Count', value: (tick) => tick.count, unit: count },
    { key: 'total', title: 'Total', value: (tick) => tick.total, unit: time, bar: true },
    { key: 'min', title: 'Min', value: (tick) => tick.min, unit: time },
    { key: 'mean', title: 'Mean', value: (tick) => (tick.count > 0 ? tick.total / tick.count : null), unit: time },
    { key: 'max', title: 'Max', value: (tick) => tick.max, unit: time },
  ];
  return table(columns, ticks, { limit: SHOWN_ROWS, sortKey: 'ticksort', sortedBy: 'total' });
}

/**
 * @param {Run} run
 * @returns {import('#page/model/types.js').View}
 */
export function overviewView(run) {
  const { command, processes, ticks } = run.data;
  const sheet = div('sheet');
  const update = () =>
    fill(
      sheet,
      el('h1', { className: 'command' }, command),
      subtitle(run),
      headline(run),
      ...abruptEndings(run),
      div('caveats', ...caveats(run)),
      cardRow(...timeCards(run)),
      cardRow(...memoryCards(run)),
      cardRow(
        card('Threads', threadTable(run)),
        ...(processes.length > 1 ? [card('Processes', processTable(run))] : []),
      ),
      ticks.length > 0 && cardRow(card('Ticks', tickTable(ticks))),
    );
  return { element: div('scroll', sheet), update };
}
