import { div, el, fill, span } from '#page/core/dom.js';
import { AT_LEAST, SAMPLED } from '#page/core/doubt.js';
import { bytes, count, percent, plural, time } from '#page/core/format.js';
import { leakKey, wholeCost } from '#page/memory/rankings.js';
import { measure } from '#page/model/measures.js';
import { caveats } from '#page/overview/caveats.js';
import { endingCards } from '#page/overview/endings.js';
import { callCards, cardRow, cpuCards, memoryCards } from '#page/overview/findings.js';
import { chosenRange } from '#page/range/chosen.js';
import { heapInRange } from '#page/range/heap.js';
import { livesTable } from '#page/waits/lives.js';
import { deadlockCards } from '#page/waits/stood.js';
import { facts, figure, remark } from '#page/widgets/figures.js';
import { KeptScroll } from '#page/widgets/kept_scroll.js';
import { table } from '#page/widgets/table.js';

/** @import { Run } from '#page/model/run.js' */
/** @import { Process, Tick } from '#page/model/types.js' */
/** @import { Column } from '#page/widgets/table.js' */

const SHOWN_ROWS = 8;
const SHOWN_THREADS = 16;

/** @type {(title: string, content: HTMLElement) => HTMLElement} */
const card = (title, content) => el('section', { className: 'card' }, el('h2', {}, title), content);

/** @param {Run} run */
function subtitle({ data }) {
  const { ending, host } = data.processes[data.firstProcess];
  const started = new Date(data.startedMs).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'medium' });
  const parts = [
    ending && ending[0].toUpperCase() + ending.slice(1),
    data.full.ranks && plural(data.full.ranks.list.length, 'rank'),
    data.processCount > 1 && plural(data.processCount, 'process', 'processes'),
    plural(data.threads.length, 'thread'),
    started + (host ? ` on ${host}` : ''),
  ];
  return remark(parts.filter(Boolean).join(' · '));
}

/** @param {Process} process */
const lifeDoubt = ({ endKnown }) => !endKnown && AT_LEAST;

/** @param {Run} run */
function runFacts(run) {
  const { duration, overhead, heap, threads, processes, samples, raw } = run.data;
  const calls = threads.reduce((sum, thread) => sum + thread.calls, 0);
  const measured = Number(run.sum('self-ns')) + (raw ? 0 : Number(overhead));
  const share = overhead !== null && measured > 0 && span('muted aside', percent(overhead / measured));
  const leaks = heap ? leakKey(heap) : 'leaked-bytes';
  const endDoubt = processes.some(lifeDoubt) && AT_LEAST;
  const callsDoubt = Object.keys(run.whole.doubts.calls).length > 0 && AT_LEAST;
  return facts([
    ['Duration', figure(duration, time, endDoubt)],
    samples !== null && ['CPU time', figure(samples.all, time, endDoubt)],
    ['Calls', figure(run.timed ? calls : null, count, callsDoubt)],
    run.timed && [raw ? 'Profiler’s cost' : 'Profiler’s cost, taken out', span('', figure(overhead, time), share)],
    ['Heap peak', figure(heap?.totals['peak-bytes'], bytes)],
    Boolean(heap?.totals['mapped-peak-bytes']) && ['Mapped at most', figure(heap?.totals['mapped-peak-bytes'], bytes)],
    ['Allocations', figure(heap?.totals.allocs, count)],
    [measure(leaks).title, figure(heap && wholeCost(run, heap, leaks), bytes)],
  ]);
}

/** @type {(run: Run, range: import('#page/range/chosen.js').Interval) => HTMLElement} */
function rangeFacts(run, range) {
  const heap = heapInRange(run, range);
  /** @type {(key: string) => HTMLElement} */
  const sum = (key) => figure(run.sum(key), measure(key).unit, run.totals.rangeDoubts?.[key]);
  return facts([
    ['Range', figure(range[1] - range[0], time)],
    run.sampled && ['CPU time', figure(run.cpu, time, SAMPLED)],
    ['Calls', sum('calls')],
    ['Heap peak', figure(heap?.bytes, bytes, heap?.doubt)],
    ['Allocations', sum('allocs')],
    ['Growth', figure(heap?.growth, measure('growth-bytes').unit, heap?.doubt)],
  ]);
}

/** @param {Run} run */
function headline(run) {
  const range = chosenRange();
  const figures = range ? rangeFacts(run, range) : runFacts(run);
  figures.classList.add('headline');
  return figures;
}

/** @param {Run} run */
function processTable(run) {
  const { processes } = run.data;
  /** @type {Column<Process>[]} */
  const columns = [
    { key: 'name', title: 'Process', value: (process) => run.processName(processes.indexOf(process)) },
    { key: 'ending', title: 'Ending', value: ({ ending }) => ending },
    { key: 'life', title: 'Lived', value: ({ start, end }) => end - start, doubt: lifeDoubt, unit: time },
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
  const element = div('scroll', sheet);
  const scroll = new KeptScroll(element, 'overviewy');
  function update() {
    const whole = chosenRange() ? ', over the whole run' : '';
    fill(
      sheet,
      el('h1', { className: 'command' }, command),
      subtitle(run),
      headline(run),
      ...deadlockCards(run),
      ...endingCards(run),
      div('caveats', ...caveats(run)),
      cardRow(...callCards(run)),
      cardRow(...cpuCards(run)),
      cardRow(...memoryCards(run)),
      cardRow(card('Threads', livesTable(run, SHOWN_THREADS))),
      cardRow(
        processes.length > 1 && card(`Processes${whole}`, processTable(run)),
        ticks.length > 0 && card(`Ticks${whole}`, tickTable(ticks)),
      ),
    );
    scroll.restore();
  }
  return { element, update };
}
