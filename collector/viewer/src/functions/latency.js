import { div } from '#page/core/dom.js';
import { plural, time } from '#page/core/format.js';
import { facts, figure, remark } from '#page/widgets/figures.js';
import { histogram } from '#page/widgets/histogram.js';

const MAX_BARS = 48;
const MIN_BARS = 16;
// A bar is never narrower than the buckets in which durations are recorded, or there would be false gaps.
const MAX_BARS_PER_DOUBLING = 4;
const LABELS = 5;

/**
 * Sums the buckets into bars on a logarithmic axis.
 * @param {[number, number][]} latency
 */
function bars(latency) {
  const doublings = latency.map(([ns]) => Math.log2(Math.max(ns, 1)));
  const range = doublings[doublings.length - 1] - doublings[0];
  const step = Math.max(range / (MAX_BARS - 1), 1 / MAX_BARS_PER_DOUBLING);
  const used = Math.floor(range / step) + 1;
  const padding = Math.min(Math.max(Math.ceil((MIN_BARS - used) / 2), 0), Math.floor(doublings[0] / step));
  const amounts = new Array(Math.max(used + padding, MIN_BARS)).fill(0);
  latency.forEach(([, calls], at) => (amounts[Math.floor((doublings[at] - doublings[0]) / step) + padding] += calls));
  /** @param {number} bar */
  const edge = (bar) => time(2 ** (doublings[0] + (bar - padding) * step));
  const every = Math.ceil(amounts.length / LABELS);
  return amounts.map((amount, bar) => ({
    amount,
    title: `${edge(bar)} to ${edge(bar + 1)}: ${plural(amount, 'call')}`,
    label: bar % every === 0 && bar + every / 2 <= amounts.length ? edge(bar) : undefined,
  }));
}

/** @type {(run: import('#page/model/run.js').Run, fn: number) => HTMLElement} */
export function latencyChart(run, fn) {
  const { latency } = run.functions[fn];
  if (latency.length === 0) return remark('No call was timed.');
  const marks = ['min-ns', 'p50-ns', 'p90-ns', 'p99-ns', 'max-ns'];
  return div(
    '',
    facts(marks.map((key) => [run.measure(key).title, figure(run.figure(key, fn), time)])),
    histogram(bars(latency)),
    run.totals.estimated[fn] && remark('These are the calls that were timed. The others were only counted.'),
  );
}
