// Everything about one function.
import { div, el, span } from '#page/core/dom.js';
import { SAMPLED, partDoubt } from '#page/core/doubt.js';
import { count, moment, plural, time } from '#page/core/format.js';
import { state } from '#page/core/state.js';
import { latencyChart } from '#page/functions/latency.js';
import { sandwich } from '#page/functions/sandwich.js';
import { metricKeys } from '#page/model/measures.js';
import { chosenRange } from '#page/range/chosen.js';
import { spreadFacts } from '#page/ranks/spread.js';
import { link } from '#page/widgets/controls.js';
import { badge, facts, figure, remark, section, warning } from '#page/widgets/figures.js';
import { hotLineTable } from '#page/widgets/hot_lines.js';
import { functionLink, nameText, onTimeline, openBadge, placeNote, sourcePath, swatch } from '#page/widgets/links.js';
import { functionSource } from '#page/widgets/source.js';
import { table } from '#page/widgets/table.js';

/** @import { Child } from '#page/core/dom.js' */
/** @import { Run } from '#page/model/run.js' */
/** @import { Column } from '#page/widgets/table.js' */

const SHORT_LIST = 6;
const SLOWEST = 50;

/** @type {(run: Run, fn: number, side: 'caller' | 'callee', key: string) => HTMLElement} */
function neighbours(run, fn, side, key) {
  const { chiefMetric, cpuEdges, edges: chiefEdges } = run.totals;
  const edges = (key !== chiefMetric && cpuEdges) || chiefEdges;
  const isWallTime = key === 'self-ns';
  const own = side === 'caller' ? edges.callee : edges.caller;
  const rows = [...own.keys()].filter((edge) => own[edge] === fn && (edges.calls[edge] > 0 || edges.value[edge]));
  /** @param {number} edge */
  function doubt(edge) {
    const ofCallee = run.doubt(isWallTime ? 'total-ns' : key, edges.callee[edge]);
    return key === 'cpu-self-ns' ? SAMPLED : partDoubt(ofCallee);
  }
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
      doubt: (edge) => run.doubt('calls', edges.callee[edge]),
    },
    {
      key: 'value',
      title: isWallTime ? 'Total' : run.measure(key).title,
      value: (edge) => edges.value[edge],
      unit: run.measure(key).unit,
      doubt,
      bar: true,
    },
  ];
  return table(isWallTime ? columns : [columns[0], columns[2]], rows, { limit: SHORT_LIST, sortedBy: 'value' });
}

/** @type {(run: Run, fn: number) => HTMLElement} */
function slowestCalls(run, fn) {
  /** @type {{thread: number, call: number, duration: number}[]} */
  const found = [];
  const [from, to] = chosenRange() ?? [-Infinity, Infinity];
  run.timelines.forEach((calls, thread) => {
    const inherited = new Set(calls.columns.inherited);
    for (let call = calls.fn.indexOf(fn); call >= 0; call = calls.fn.indexOf(fn, call + 1)) {
      const inRange = calls.start[call] <= to && calls.end(call) > from;
      if (calls.depth[call] >= 0 && inRange && !inherited.has(call))
        found.push({ thread, call, duration: calls.corrected(call) });
    }
  });
  const rows = found.sort((left, right) => right.duration - left.duration).slice(0, SLOWEST);
  /** @typedef {(typeof rows)[number]} Row */
  /** @param {Row} row */
  const labelOf = ({ thread, call }) => run.timelines[thread].label(call) ?? '';
  /** @param {Row} row */
  const start = ({ thread, call }) => run.timelines[thread].start[call];
  /** @param {Row} row */
  const isOpen = ({ thread, call }) => run.timelines[thread].open.has(call);
  /** @type {Column<Row>[]} */
  const columns = [
    {
      key: 'thread',
      title: 'Thread',
      value: () => '',
      cell: (row) =>
        span(
          '',
          link(onTimeline(run, row.thread, row.call), run.threadName(row.thread)),
          isOpen(row) && badge('open', 'It had not returned by the end'),
        ),
    },
    ...(rows.some(labelOf) ? [{ key: 'label', title: 'Label', value: labelOf }] : []),
    { key: 'start', title: 'At', value: start, unit: (ns) => moment(ns, run.data.duration / 1000) },
    {
      key: 'duration',
      title: 'Took',
      value: (row) => row.duration,
      unit: time,
      doubt: (row) => isOpen(row) && run.endDoubt(row.thread),
      bar: true,
    },
  ];
  const onPick = (/** @type {Row} */ row) => state.go(onTimeline(run, row.thread, row.call));
  const partial = found.length > 0 && found.length < Number(run.figure('calls', fn));
  return div(
    '',
    table(columns, rows, { limit: SHORT_LIST, onPick, whenEmpty: 'The timeline has none of its calls.' }),
    partial && remark(`Of the ${plural(found.length, 'call')} on the timeline.`),
  );
}

/** @type {(run: Run, fn: number, chief: string) => Child} */
function byThread(run, fn, chief) {
  const { tree, threads } = run.totals;
  const keys = [{ 'self-ns': 'calls', 'cpu-self-ns': 'samples' }[chief] ?? 'allocs', chief];
  if (!keys.every((key) => key in tree.columns)) return false;
  const rows = threads.flatMap((share, thread) => {
    const own = share ? [...share.row.keys()].filter((at) => tree.fn[share.row[at]] === fn) : [];
    const sums = keys.map((key) => own.reduce((sum, at) => sum + Number(share?.columns[key][at]), 0));
    return sums.some(Boolean) ? [{ thread, sums }] : [];
  });
  /** @type {Column<(typeof rows)[number]>[]} */
  const columns = keys.map((key, at) => ({
    ...run.measure(key),
    value: ({ sums }) => sums[at],
    doubt: () => partDoubt(run.doubt(key, fn)),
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
  const heading = el('h1', {}, swatch(info), nameText(info), openBadge(run, fn));
  const timed = run.figure('calls', fn, run.whole) !== null;
  if (info.plumbing && !state.flag('library') && !run.figure('cpu-total-ns', fn)) {
    return [
      heading,
      remark('It counts as part of its callers. ', link({ library: true }, 'Show the standard library')),
    ];
  }
  const placeholder = {
    [run.runtime]: 'What the standard library spends outside all other functions, such as to start a thread.',
    [run.leftOut]: 'The timeline leaves the shortest calls out, so a range cannot tell whose time this is.',
    [run.outside]: 'These reports do not say which functions allocated outside instrumented calls, and when.',
  }[fn];
  if (placeholder) return [heading, remark(placeholder)];
  const always = timed ? ['self-ns', 'total-ns', 'calls'] : [];
  const keys = metricKeys(
    ({ key, ofSingleCalls }) =>
      !ofSingleCalls &&
      (timed || key !== 'running-ns') &&
      (always.includes(key) ? run.figure(key, fn) !== null : Boolean(run.figure(key, fn))),
    [...always, 'running-ns', 'cpu-time', 'waiting-ns', 'cpu-self-ns', 'cpu-total-ns', 'samples', 'blocked-ns'],
  );
  const chief = run.sampled && !timed && run.figure('cpu-total-ns', fn) ? 'cpu-self-ns' : run.totals.chiefMetric;
  const spread = timed && run.totals.ranks?.rows.find((row) => row.fn === fn)?.spreads['self-ns'];
  const lines = run.totals.lines.filter(({ place }) => place.fn === fn && place.line !== null);
  const hasPaths = run.figure(chief === 'self-ns' ? 'total-ns' : chief === 'cpu-self-ns' ? 'cpu-total-ns' : chief, fn);
  return [
    heading,
    info.signature !== info.shortName && el('p', { className: 'signature' }, info.signature),
    sourcePath(info),
    facts(
      keys.map((key) => [
        run.measure(key).title,
        figure(run.figure(key, fn), run.measure(key).unit, run.doubt(key, fn)),
      ]),
    ),
    info.tooShort && warning('Its calls are shorter than the hooks around them, so its times are rough.'),
    !timed &&
      run.timed &&
      remark('It has no hooks and is known only from stacks, so its calls were not counted or timed.'),
    spread && section('Self time over ranks', spreadFacts(spread, time, partDoubt(run.doubt('self-ns', fn)))),
    lines.length > 0 && section('Hottest lines', hotLineTable(run, lines, { limit: SHORT_LIST / 2 })),
    timed && section('Duration of a call', latencyChart(run, fn)),
    timed && section('Slowest calls', slowestCalls(run, fn)),
    Boolean(hasPaths) && section('Between its callers and callees', sandwich(run, fn, chief)),
    section('Callers', neighbours(run, fn, 'caller', chief)),
    section('Callees', neighbours(run, fn, 'callee', chief)),
    byThread(run, fn, chief),
    section('Source', functionSource(run, fn)),
  ];
}
