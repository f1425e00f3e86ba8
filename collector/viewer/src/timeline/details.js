// What the timeline says about one call, wait or sample, or about a range.
import { div, el, span } from '#page/core/dom.js';
import { marked } from '#page/core/doubt.js';
import { bytes, moment, percent, time } from '#page/core/format.js';
import { state } from '#page/core/state.js';
import { rangeText } from '#page/range/chosen.js';
import { heapInRange } from '#page/range/heap.js';
import { totalsInRange } from '#page/range/totals.js';
import { causeOf, toCause } from '#page/timeline/selection.js';
import { STATES, rowOfSample } from '#page/timeline/thread_painter.js';
import { shownThreads } from '#page/timeline/tracks.js';
import { spanAround } from '#page/timeline/viewport.js';
import { button, link } from '#page/widgets/controls.js';
import { badge, facts, figure, remark } from '#page/widgets/figures.js';
import {
  NO_SELECTION,
  functionColumn,
  functionLink,
  nameText,
  onTimeline,
  placeLink,
  placeNote,
  swatch,
} from '#page/widgets/links.js';
import { table } from '#page/widgets/table.js';

/** @import { Child } from '#page/core/dom.js' */
/** @import { Changes } from '#page/core/state.js' */
/** @import { Run } from '#page/model/run.js' */
/** @import { Interval } from '#page/range/chosen.js' */
/** @import { Column } from '#page/widgets/table.js' */

const MAX_CALLERS = 8;

/** @type {(run: Run, thread: number, call: number) => HTMLElement} */
export function callFacts(run, thread, call) {
  const calls = run.timelines[thread];
  const { overhead, counters } = calls.columns;
  const label = calls.label(call);
  const self = calls.self(call);
  const leftOut = calls.leftOut[call];
  const doubt = calls.open.has(call) && run.endDoubt(thread);
  /** @type {[string, Child][]} */
  const counted = Object.entries(counters).map(([name, values]) => {
    const { title, unit } = run.measure(name);
    return [title, figure(values[call], unit)];
  });
  return facts([
    label !== null && ['Label', label],
    ['Measured', figure(calls.duration[call], time, doubt)],
    overhead[call] > 0 && ['Without the profiler', figure(calls.corrected(call), time, doubt)],
    ['Measured self', self === null ? span('muted', 'unknown') : figure(self, time, doubt)],
    leftOut !== 0 && ['In calls left out', self === null ? span('muted', 'unknown') : figure(leftOut, time)],
    ...counted,
  ]);
}

/** @param {Run} run */
const stillOpen = ({ data }) =>
  data.snapshot ? badge('still open', 'At the snapshot') : badge('never returned', 'The process ended inside it');

/** @type {(run: Run, thread: number, call: number) => Child[]} */
export function callBadges(run, thread, call) {
  const { open, columns } = run.timelines[thread];
  return [
    open.has(call)
      ? stillOpen(run)
      : columns.unfinished.includes(call) &&
        badge('never returned', 'The thread ended, or jumped out, inside this call'),
    columns.inherited.includes(call) &&
      badge('inherited', 'The call was already open when recording began, and is not counted'),
  ];
}

/** @type {(closing: Changes, ...children: Child[]) => HTMLElement} */
function panelHeading(closing, ...children) {
  return div(
    'panel-heading',
    ...children,
    span('spring'),
    button('✕', 'Close (Esc)', () => state.go(closing)),
  );
}

/** @type {(run: Run, thread: number, call: number) => Child[]} */
export function callDetails(run, thread, call) {
  const calls = run.timelines[thread];
  const fn = calls.fn[call];
  /** @type {Child[]} */
  const callers = [];
  let caller = calls.parent[call];
  for (let shown = 0; caller >= 0 && shown < MAX_CALLERS; shown++, caller = calls.parent[caller]) {
    callers.push(shown > 0 && ' ← ', link(onTimeline(run, thread, caller), nameText(run.functions[calls.fn[caller]])));
  }
  const started = moment(calls.start[call], calls.duration[call] / 10);
  const { full } = run.data;
  const typical = Number(run.figure('calls', fn, full)) > 1 ? run.figure('p50-ns', fn, full) : null;
  return [
    panelHeading(
      NO_SELECTION,
      el('strong', { className: 'clip' }, swatch(run.functions[fn]), functionLink(run, fn)),
      placeNote(run.functions[fn]),
      ...callBadges(run, thread, call),
      span('muted', `at ${started} in ${run.threadName(thread)}`),
      typical !== null &&
        span('muted', `A typical call takes ${marked(typical, time, run.doubt('p50-ns', fn, full))}.`),
    ),
    callFacts(run, thread, call),
    callers.length > 0 && div('clip', span('muted', 'Called by '), ...callers, caller >= 0 && ' ← …'),
  ];
}

/** @type {(run: Run, thread: number, event: number) => string} */
export function waitTitle(run, thread, event) {
  const lane = run.waitLane(thread);
  const open = event === lane.open && lane.thread.stood?.wait;
  const group = open || run.data.waits?.groups[lane.groupOf(event)];
  if (lane.columns.wait[event] >= 0) return `Waits for ${group?.awaited ?? 'something'}`;
  return lane.columns.preempted[event] ? 'Pre-empted' : 'Blocked where no wrapper saw it';
}

/** @type {(run: Run, thread: number, event: number) => HTMLElement} */
export function waitFacts(run, thread, event) {
  const lane = run.waitLane(thread);
  const { duration, offCpu, wait, cause: causes } = lane.columns;
  if (wait[event] < 0)
    return facts([
      ['Off the CPU', figure(offCpu[event], time)],
      ['Somewhere within', figure(duration[event], time)],
    ]);
  const { waits } = run.data;
  const group = waits?.groups[lane.groupOf(event)];
  const place = (event === lane.open && lane.thread.stood?.wait?.place) || group?.place;
  const [blamed, cause] = [waits?.causes[causes[event]], causeOf(run, thread, event)];
  const verb = event === lane.open || group?.kind === 'lock' ? 'Held by' : 'Woken by';
  return facts([
    ['Waited', figure(duration[event], time, event === lane.open && run.endDoubt(thread))],
    place ? ['In', placeLink(run, place)] : false,
    blamed ? [verb, placeLink(run, blamed)] : false,
    cause
      ? [blamed ? 'In thread' : verb, link(toCause(run, thread, event) ?? {}, run.threadName(cause.thread))]
      : false,
  ]);
}

/** @type {(run: Run, thread: number, event: number) => Child[]} */
export function waitDetails(run, thread, event) {
  const lane = run.waitLane(thread);
  const { start, duration } = lane.columns;
  const group = lane.groupOf(event);
  const isDeadlock = event === lane.open && run.data.waits?.deadlocks.some((cycle) => cycle.includes(thread));
  return [
    panelHeading(
      NO_SELECTION,
      el('strong', { className: 'clip' }, waitTitle(run, thread, event)),
      event === lane.open && (isDeadlock ? badge('deadlock', 'It can never end') : stillOpen(run)),
      span('muted', `at ${moment(start[event], duration[event] / 10)} in ${run.threadName(thread)}`),
      group >= 0 && link({ view: 'waits', waits: 'all', group, q: null }, 'All such waits'),
    ),
    waitFacts(run, thread, event),
    causeOf(run, thread, event) && div('muted', 'G goes to that thread.'),
  ];
}

/** @type {(run: Run, thread: number, stretch: Interval) => Child[]} */
export function stateDetails(run, thread, stretch) {
  const parts = run.waitLane(thread).between(...stretch);
  const whole = Object.values(parts).reduce((sum, ns) => sum + ns);
  if (whole === 0) return [];
  const shares = [...STATES, /** @type {const} */ ({ key: 'unplaced', title: 'Blocked, at moments not known' })];
  return [
    el('strong', {}, 'Running'),
    parts.running < whole &&
      facts(shares.map(({ key, title }) => parts[key] > 0 && [title, `~${percent(parts[key] / whole)}`])),
  ];
}

/** @type {(run: Run, stack: number) => Child[]} */
export function sampleDetails(run, stack) {
  const { fn, parent } = run.whole.tree;
  const names = [];
  let row = rowOfSample(run, stack);
  const { name } = run.functions[fn[row]];
  while ((row = parent[row]) >= 0 && names.length < MAX_CALLERS) names.push(run.functions[fn[row]].shortName);
  const line = run.whole.lines.find(({ stacks }) => stacks.includes(stack));
  return [
    el('strong', {}, `A sample in ${name}`),
    line && placeNote(line.place),
    names.length > 0 && div('muted', `Called by ${names.join(' ← ')}${row >= 0 ? ' ← …' : ''}`),
  ];
}

/** @type {(run: Run, range: Interval) => Child[]} */
export function rangeDetails(run, range) {
  const threads = shownThreads(run);
  const everyThread = threads.length === run.threadOrder.length;
  const totals = everyThread ? run.totals : totalsInRange(run, range, threads);
  const wanted = run.timed
    ? ['self-ns', 'total-ns', 'calls', 'cpu-self-ns']
    : ['cpu-self-ns', 'cpu-total-ns', 'blocked-ns'];
  const keys = wanted.filter((key) => key in totals.figures);
  /** @type {Column<number>[]} */
  const columns = keys.map((key) => ({
    ...run.measure(key),
    value: (fn) => run.figure(key, fn, totals),
    doubt: (fn) => run.doubt(key, fn, totals),
    bar: key === keys[0],
  }));
  const rows = [...run.functions.keys()].filter((fn) => keys.some((key) => run.figure(key, fn, totals)));
  const heap = heapInRange(run, range);
  return [
    panelHeading(
      { range: null },
      el('strong', {}, rangeText(range)),
      link({ span: spanAround(...range) }, 'Zoom to it'),
    ),
    div(
      'range',
      div(
        '',
        facts([
          ['Length', figure(range[1] - range[0], time)],
          heap !== null && ['Largest heap', figure(heap.bytes, bytes, heap.doubt)],
        ]),
        remark(
          `Summed over ${everyThread ? 'all threads' : 'the threads shown'}. The other views now show only this range.`,
        ),
      ),
      table([functionColumn(run, 'Function', (/** @type {number} */ fn) => fn), ...columns], rows, {
        limit: 30,
        sortKey: 'rangesort',
        sortedBy: keys[0],
        whenEmpty: 'The timeline has no call, sample or wait in this range.',
      }),
    ),
  ];
}
