// The totals of a range, from the timelines. They have the shape of the run's own, so every view can show either.
import { CallTree, gather } from '#page/model/call_tree.js';
import { addCalls } from '#page/range/calls.js';
import { addHeap } from '#page/range/heap.js';
import { addSamples } from '#page/range/samples.js';
import { Tally } from '#page/range/tally.js';
import { addWaits } from '#page/range/waits.js';

/** @import { Run } from '#page/model/run.js' */
/** @import { Columns, Edges, Ranks, Share, Spread, Totals } from '#page/model/types.js' */
/** @import { Interval } from '#page/range/chosen.js' */

/** Each figure that includes callees, and the one that it is summed from. */
const WITH_CALLEES = { 'total-ns': 'self-ns', 'cpu-total-ns': 'cpu-self-ns' };
// As in the collector's rank_spread.
const OUTLIER_RATIO = 1.25;

/** Sums threads' shares by path and by function. */
class Summer {
  /** @param {Tally} tally */
  constructor({ run, paths, doubts }) {
    this.functionCount = run.functions.length;
    this.paths = { parent: [...paths.parent], fn: [...paths.fn] };
    this.tree = new CallTree(this.paths);
    this.outermost = this.tree.outermostFlags();
    this.keys = Object.keys(doubts).filter((key) => !(key in WITH_CALLEES));
  }

  /** @type {(shares: Share[], keys?: string[]) => Columns} */
  columns(shares, keys = this.keys) {
    /** @param {string} key */
    const column = (key) => {
      const sums = new Array(this.tree.size).fill(0);
      for (const { row, columns } of shares) row.forEach((target, at) => (sums[target] += columns[key][at]));
      return sums;
    };
    return Object.fromEntries(keys.map((key) => [key, column(key)]));
  }

  /**
   * Each row's value with its callees, but none for a row inside another call of its function.
   * @param {number[]} column
   */
  inclusive(column) {
    return this.tree.weigh(Float64Array.from(column)).total.map((value, row) => value * this.outermost[row]);
  }

  /** @param {Columns} columns */
  figures(columns) {
    /** @param {ArrayLike<number>} values */
    const byFunction = (values) => Array.from(gather(values, this.paths.fn, this.functionCount));
    const figures = Object.fromEntries(Object.entries(columns).map(([key, column]) => [key, byFunction(column)]));
    for (const [key, own] of Object.entries(WITH_CALLEES)) {
      if (own in columns) figures[key] = byFunction(this.inclusive(columns[own]));
    }
    return figures;
  }

  /** @type {(columns: Columns, key: string) => Edges} */
  edges(columns, key) {
    const { parent, fn } = this.paths;
    const values = this.inclusive(columns[key] ?? []);
    /** @type {Edges} */
    const edges = { caller: [], callee: [], calls: [], value: [] };
    /** @type {Map<number, number>} */
    const known = new Map();
    for (let row = 0; row < parent.length; row++) {
      const [caller, calls] = [fn[parent[row]] ?? -1, columns.calls?.[row] ?? 0];
      if (!calls && !values[row]) continue;
      const ends = (caller + 1) * this.functionCount + fn[row];
      let edge = known.get(ends);
      if (edge === undefined) {
        known.set(ends, (edge = edges.caller.push(caller) - 1));
        edges.callee.push(fn[row]);
        edges.calls.push(0);
        edges.value.push(null);
      }
      edges.calls[edge] += calls;
      if (this.outermost[row]) edges.value[edge] = Number(edges.value[edge]) + values[row];
    }
    return edges;
  }
}

/** @type {(values: number[], list: Ranks['list']) => Spread} */
function spreadOf(values, list) {
  const sorted = [...values].sort((left, right) => left - right);
  const max = sorted[sorted.length - 1];
  const standsOut = max > 0 && max >= OUTLIER_RATIO * sorted[(sorted.length - 1) >> 1];
  const mean = values.reduce((sum, value) => sum + value) / values.length;
  return { min: sorted[0], mean, max, outlier: standsOut ? list[values.lastIndexOf(max)].number : null };
}

/** @type {(run: Run, summer: Summer, shares: Share[]) => Ranks | null} */
function ranksOf({ whole, data }, summer, shares) {
  if (!whole.ranks) return null;
  const { list } = whole.ranks;
  if (!summer.keys.includes('calls')) return { list, rows: [], worst: null };
  const figures = list.map(({ number }) => {
    const own = shares.filter((_, thread) => data.processes[data.threads[thread].process].rank === number);
    return summer.figures(summer.columns(own, ['calls', 'self-ns']));
  });
  const rows = whole.ranks.rows.map(({ fn }) => {
    const values = Object.keys(figures[0]).map((key) => ({ key, ofRanks: figures.map((rank) => rank[key][fn]) }));
    return {
      fn,
      values: Object.fromEntries(values.map(({ key, ofRanks }) => [key, ofRanks])),
      spreads: Object.fromEntries(values.map(({ key, ofRanks }) => [key, spreadOf(ofRanks, list)])),
    };
  });
  return { list, rows, worst: null };
}

/** @type {(run: Run, range: Interval, threads: number[]) => Totals} */
export function totalsInRange(run, range, threads) {
  const tally = new Tally(run);
  addCalls(tally, threads, range);
  addWaits(tally, threads, range);
  addHeap(tally, threads, range);
  const lines = addSamples(tally, threads, range);

  const summer = new Summer(tally);
  const shares = run.data.threads.map((_, thread) => {
    const { row = [], columns = {} } = tally.shares.get(thread) ?? {};
    /** @param {string} key */
    const rounded = (key) => row.map((__, at) => Math.round(columns[key]?.[at] ?? 0));
    return { row, columns: Object.fromEntries(summer.keys.map((key) => [key, rounded(key)])) };
  });
  const columns = summer.columns(shares);
  /** @type {Totals['figures']} */
  const figures = summer.figures(columns);
  // A function without hooks has no calls or times here either.
  for (const key of ['calls', 'self-ns', 'total-ns'].filter((timed) => timed in figures))
    figures[key] = figures[key].map((value, fn) => (run.whole.figures[key][fn] === null ? null : value));
  const { chiefMetric } = run.whole;
  /** @type {Ranks | null | undefined} */
  let ranks;
  return {
    figures,
    doubts: {},
    rangeDoubts: tally.doubts,
    tree: { ...summer.paths, estimated: [], columns },
    threads: shares,
    chiefMetric,
    edges: summer.edges(columns, chiefMetric),
    cpuEdges: run.whole.cpuEdges && summer.edges(columns, 'cpu-self-ns'),
    lines,
    moves: run.whole.moves,
    get ranks() {
      return (ranks ??= ranksOf(run, summer, shares));
    },
  };
}
