import { div } from '#page/core/dom.js';
import { plural, time } from '#page/core/format.js';
import { facts, figure, remark } from '#page/widgets/figures.js';
import { histogram } from '#page/widgets/histogram.js';

const MAX_BARS = 48;
// A bar is never narrower than the buckets in which durations are recorded, or there would be false gaps.
const MAX_BARS_PER_DOUBLING = 4;
const BARS_PER_LABEL = 8;

/**
 * Sums the buckets into bars on a logarithmic axis, from the shortest call to the longest.
 * @type {(latency: [number, number][], min: number, max: number) => import('#page/widgets/histogram.js').Bar[]}
 */
function bars(latency, min, max) {
  const [first, last] = [min, max].map((ns) => Math.log2(Math.max(ns, 1)));
  const length = Math.min(Math.max(Math.floor((last - first) * MAX_BARS_PER_DOUBLING), 1), MAX_BARS);
  const step = (last - first) / length;
  const amounts = new Array(length).fill(0);
  for (const [ns, calls] of latency) {
    const bar = Math.floor((Math.log2(Math.max(ns, 1)) - first) / (step || 1));
    amounts[Math.min(Math.max(bar, 0), length - 1)] += calls;
  }
  /** @param {number} bar */
  const edge = (bar) => time(bar === 0 ? min : bar === length ? max : 2 ** (first + bar * step));
  const every = Math.ceil(length / (MAX_BARS / BARS_PER_LABEL));
  return amounts.map((amount, bar) => ({
    amount,
    title: `${edge(bar)} to ${edge(bar + 1)}: ${plural(amount, 'call')}`,
    label: bar % every === 0 && bar + every / 2 <= length ? edge(bar) : undefined,
  }));
}

/** @type {(run: import('#page/model/run.js').Run, fn: number) => HTMLElement} */
export function latencyChart(run, fn) {
  const { whole } = run;
  const { latency } = run.functions[fn];
  const [min, max] = ['min-ns', 'max-ns'].map((key) => run.figure(key, fn, whole));
  if (latency.length === 0 || min === null || max === null) return remark('No call was timed.');
  const marks = ['min-ns', 'p50-ns', 'p90-ns', 'p99-ns', 'max-ns'];
  const timed = latency.reduce((sum, [, calls]) => sum + calls, 0);
  return div(
    '',
    facts(
      marks.map((key) => [run.measure(key).title, figure(run.figure(key, fn, whole), time, run.doubt(key, fn, whole))]),
    ),
    timed > 1 && histogram(bars(latency, min, max)),
    whole.doubts['total-ns'][fn]?.standing === 'estimated' &&
      remark('These are the calls that were timed. The others were only counted.'),
    run.totals !== whole && remark('These are of the whole run.'),
  );
}
