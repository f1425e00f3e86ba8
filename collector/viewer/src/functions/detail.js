// Everything about one function.
import { div, el, span } from '#page/core/dom.js';
import { bytes, count, moment, plural, time } from '#page/core/format.js';
import { state } from '#page/core/state.js';
import { latencyChart } from '#page/functions/latency.js';
import { sandwich } from '#page/functions/sandwich.js';
import { metricKeys } from '#page/model/measures.js';
import { spreadFacts } from '#page/ranks/spread.js';
import { link } from '#page/widgets/controls.js';
import { facts, figure, remark, section, warning } from '#page/widgets/figures.js';
import { functionLink, nameText, onTimeline, placeNote, sourcePath, swatch } from '#page/widgets/links.js';
import { sourceExcerpt } from '#page/widgets/source.js';
import { table } from '#page/widgets/table.js';

/** @import { Child } from '#page/core/dom.js' */
/** @import { Run } from '#page/model/run.js' */
/** @import { Column } from '#page/widgets/table.js' */

const SHORT_LIST = 6;
const SLOWEST = 50;

/** @type {(run: Run, fn: number, side: 'caller' | 'callee') => HTMLElement} */
function neighbours(run, fn, side) {
  const { edges } = run.totals;
  const own = side === 'caller' ? edges.callee : edges.caller;
  const rows = [...own.keys()].filter((edge) => own[edge] === fn);
  /** @param {number} other */
  const name = (other) =>
    other < 0
      ? span('muted', 'the start of a thread')
      : span('', swatch(run.functions[other]), functionLink(run, other), placeNote(run.functions[other]));
  /** @type {Column<number>[]} */
  const columns = [
    { key: 'name', title: 'Function', value: () => '', cell: (edge) => name(edges[side][edge]) },
    {
      key: 'calls',
      title: 'Calls',
      value: (edge) => (run.figure('calls', edges.callee[edge]) === null ? null : edges.calls[edge]),
      unit: count,
    },
    {
      key: 'value',
      title: run.timed ? 'Total' : 'Allocated',
      value: (edge) => edges.value[edge],
      unit: run.timed ? time : bytes,
      estimated: (edge) => run.timed && run.totals.estimated[edges.callee[edge]],
      bar: true,
    },
  ];
  return table(run.timed ? columns : [columns[0], columns[2]], rows, { limit: SHORT_LIST, sortedBy: 'value' });
}

/** @type {(run: Run, fn: number) => HTMLElement} */
function slowestCalls(run, fn) {
  /** @type {{thread: number, call: number, duration: number}[]} */
  const found = [];
  run.timelines.forEach((calls, thread) => {
    const inherited = new Set(calls.columns.inherited);
    for (let call = calls.fn.indexOf(fn); call >= 0; call = calls.fn.indexOf(fn, call + 1)) {
      if (calls.depth[call] >= 0 && !inherited.has(call)) found.push({ thread, call, duration: calls.corrected(call) });
    }
  });
  const rows = found.sort((left, right) => right.duration - left.duration).slice(0, SLOWEST);
  /** @typedef {(typeof rows)[number]} Row */
  /** @param {Row} row */
  const labelOf = ({ thread, call }) => run.timelines[thread].label(call) ?? '';
  /** @param {Row} row */
  const start = ({ thread, call }) => run.timelines[thread].start[call];
  /** @type {Column<Row>[]} */
  const columns = [
    {
      key: 'thread',
      title: 'Thread',
      value: () => '',
      cell: ({ thread, call }) => link(onTimeline(run, thread, call), run.threadName(thread)),
    },
    ...(rows.some(labelOf) ? [{ key: 'label', title: 'Label', value: labelOf }] : []),
    { key: 'start', title: 'At', value: start, unit: (ns) => moment(ns, run.data.duration / 1000) },
    { key: 'duration', title: 'Took', value: (row) => row.duration, unit: time, bar: true },
  ];
  const onPick = (/** @type {Row} */ row) => state.go(onTimeline(run, row.thread, row.call));
  const partial = found.length > 0 && found.length < Number(run.figure('calls', fn));
  return div(
    '',
    table(columns, rows, { limit: SHORT_LIST, onPick, whenEmpty: 'The timeline has none of its calls.' }),
    partial && remark(`Of the ${plural(found.length, 'call')} on the timeline.`),
  );
}

/** @type {(run: Run, fn: number) => Child} */
function byThread(run, fn) {
  const { tree, threads } = run.totals;
  const keys = run.timed ? ['calls', 'self-ns'] : ['allocs', 'alloc-bytes'];
  const rows = threads.flatMap((share, thread) => {
    const own = share ? [...share.row.keys()].filter((at) => tree.fn[share.row[at]] === fn) : [];
    const sums = keys.map((key) => own.reduce((sum, at) => sum + Number(share?.columns[key][at]), 0));
    return sums.some(Boolean) ? [{ thread, sums }] : [];
  });
  /** @type {Column<(typeof rows)[number]>[]} */
  const columns = keys.map((key, at) => ({
    ...run.measure(key),
    value: ({ sums }) => sums[at],
    estimated: () => run.isEstimate(key, fn),
    bar: at === 1,
  }));
  columns.unshift({ key: 'thread', title: 'Thread', value: ({ thread }) => run.threadName(thread) });
  const missing = threads.includes(null) && remark('This page has no separate totals for some threads.');
  return (
    rows.length > 1 && section('By thread', table(columns, rows, { limit: SHORT_LIST, sortedBy: keys[1] }), missing)
  );
}

/** @type {(run: Run, fn: number) => Child[]} */
export function functionDetail(run, fn) {
  const info = run.functions[fn];
  const heading = el('h1', {}, swatch(info), nameText(info));
  if (info.plumbing && !state.flag('library')) {
    return [
      heading,
      remark('It counts as part of its callers. ', link({ library: true }, 'Show the standard library')),
    ];
  }
  if (!(fn in run.data.full.estimated)) {
    return [
      heading,
      remark('What the standard library spends outside all other functions, such as to start a thread.'),
    ];
  }
  const timed = run.figure('calls', fn) !== null;
  const keys = metricKeys(
    ({ key, ofSingleCalls }) => !ofSingleCalls && run.figure(key, fn) !== null,
    ['self-ns', 'total-ns', 'calls', 'cpu-time', 'waiting-ns'],
  );
  const spread = run.data.ranks?.rows.find((row) => row.fn === fn)?.spreads['self-ns'];
  return [
    heading,
    info.signature !== info.shortName && el('p', { className: 'signature' }, info.signature),
    sourcePath(info),
    facts(
      keys.map((key) => [
        run.measure(key).title,
        figure(run.figure(key, fn), run.measure(key).unit, run.isEstimate(key, fn)),
      ]),
    ),
    info.tooShort && warning('Its calls are shorter than the hooks around them, so its times are rough.'),
    !timed && remark('It is known only from the stacks of allocations, so its calls and times were not measured.'),
    spread && section('Self time over ranks', spreadFacts(spread, time, run.isEstimate('self-ns', fn))),
    timed && section('Duration of a call', latencyChart(run, fn)),
    timed && section('Slowest calls', slowestCalls(run, fn)),
    (run.timed ? timed : run.data.heap !== null) && section('Between its callers and callees', sandwich(run, fn)),
    section('Callers', neighbours(run, fn, 'caller')),
    section('Callees', neighbours(run, fn, 'callee')),
    byThread(run, fn),
    section(
      'Source',
      sourceExcerpt(run, info, (source) => source.functionEnds[Number(info.line)] ?? Number(info.line)),
    ),
  ];
}
