// What the timeline says about one call, or about a range.
import { div, el, span } from '#page/core/dom.js';
import { bytes, count, moment, time } from '#page/core/format.js';
import { state } from '#page/core/state.js';
import { summariseRange } from '#page/timeline/range.js';
import { liveBytes } from '#page/timeline/series.js';
import { shownThreads } from '#page/timeline/tracks.js';
import { spanAround } from '#page/timeline/viewport.js';
import { button, link } from '#page/widgets/controls.js';
import { badge, facts, figure, remark } from '#page/widgets/figures.js';
import { functionColumn, functionLink, nameText, onTimeline, placeNote, swatch } from '#page/widgets/links.js';
import { table } from '#page/widgets/table.js';

/** @import { Child } from '#page/core/dom.js' */
/** @import { Run } from '#page/model/run.js' */
/** @import { RangeRow } from '#page/timeline/range.js' */

const MAX_CALLERS = 8;

/** @type {(run: Run, thread: number, call: number) => HTMLElement} */
export function callFacts(run, thread, call) {
  const calls = run.timelines[thread];
  const { overhead, counters } = calls.columns;
  const label = calls.label(call);
  const self = calls.self(call);
  const leftOut = calls.leftOut[call];
  /** @type {[string, Child][]} */
  const counted = Object.entries(counters).map(([name, values]) => {
    const { title, unit } = run.measure(name);
    return [title, figure(values[call], unit)];
  });
  return facts([
    label !== null && ['Label', label],
    ['Measured', figure(calls.duration[call], time)],
    overhead[call] > 0 && ['Without the profiler', figure(calls.corrected(call), time)],
    ['Measured self', self === null ? span('muted', 'unknown') : figure(self, time)],
    leftOut !== 0 && ['In calls left out', self === null ? span('muted', 'unknown') : figure(leftOut, time)],
    ...counted,
  ]);
}

/** @type {(run: Run, thread: number, call: number) => Child[]} */
export function callBadges(run, thread, call) {
  const { unfinished, inherited } = run.data.threads[thread].timeline;
  return [
    unfinished.includes(call) && badge('never returned', 'The thread ended, or jumped out, inside this call'),
    inherited.includes(call) &&
      badge('inherited', 'The call was already open when recording began, and is not counted'),
  ];
}

/** @type {(...children: Child[]) => HTMLElement} */
function panelHeading(...children) {
  const close = button('✕', 'Close (Esc)', () => state.go({ call: null, range: null }));
  return div('panel-heading', ...children, span('spring'), close);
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
  const typical = run.data.full.figures['p50-ns'][fn];
  return [
    panelHeading(
      el('strong', { className: 'clip' }, swatch(run.functions[fn]), functionLink(run, fn)),
      placeNote(run.functions[fn]),
      ...callBadges(run, thread, call),
      span('muted', `at ${started} in ${run.threadName(thread)}`),
      typical !== null && span('muted', `A typical call takes ${time(typical)}.`),
    ),
    callFacts(run, thread, call),
    callers.length > 0 && div('clip', span('muted', 'Called by '), ...callers, caller >= 0 && ' ← …'),
  ];
}

/** @type {(run: Run, from: number, to: number) => Child[]} */
export function rangeDetails(run, from, to) {
  const threads = shownThreads(run);
  const { rows, leftOut, undivided } = summariseRange(
    threads.map((thread) => run.timelines[thread]),
    from,
    to,
  );
  const peaks = run.data.processes.map(({ heap }) => (heap && liveBytes(heap.curve)(from, to)) || 0);
  const peak = peaks.reduce((most, value) => Math.max(most, value), 0);
  /** @type {import('#page/widgets/table.js').Column<RangeRow>[]} */
  const columns = [
    functionColumn(run, 'Function', (row) => row.fn),
    { key: 'self', title: 'Self', value: (row) => row.self, estimated: (row) => row.estimated, unit: time, bar: true },
    { key: 'total', title: 'Total', value: (row) => row.total, unit: time },
    { key: 'calls', title: 'Calls kept', value: (row) => row.calls, unit: count },
  ];
  const resolution = (to - from) / 100;
  return [
    panelHeading(
      el('strong', {}, `${moment(from, resolution)} to ${moment(to, resolution)}`),
      link({ span: spanAround(from, to) }, 'Zoom to it'),
    ),
    div(
      'range',
      div(
        '',
        facts([
          ['Length', figure(to - from, time)],
          peak > 0 && ['Largest heap', figure(peak, bytes)],
          leftOut > 0 && ['In calls left out', figure(leftOut, time, true)],
          undivided > 0 && ['Self time or calls left out', figure(undivided, time)],
        ]),
        remark('Times are as measured, summed over the threads shown.'),
      ),
      table(columns, rows, { limit: 30, whenEmpty: 'The timeline has no call in this range.' }),
    ),
  ];
}
