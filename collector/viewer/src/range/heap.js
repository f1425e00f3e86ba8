// The heap in a range: exact from the lives of its blocks or, where the page lacks those, from its sites' steps.
import { ESTIMATED } from '#page/core/doubt.js';
import { firstAbove } from '#page/model/bisect.js';
import { overlap } from '#page/range/chosen.js';

/** @import { MaybeDoubt } from '#page/core/doubt.js' */
/** @import { Run } from '#page/model/run.js' */
/** @import { Blocks, ProcessHeap, Steps } from '#page/model/types.js' */
/** @import { Interval } from '#page/range/chosen.js' */
/** @import { Tally } from '#page/range/tally.js' */
/** @typedef {{since: number, moment: number, bytes: number, lastBlock: number, growth: number, doubt: MaybeDoubt}} HeapRange
 *   The peak lies between `since` and `moment`. */

const KEYS = ['allocs', 'alloc-bytes', 'peak-bytes', 'kept-bytes', 'growth-bytes'];

/** @type {(blocks: Blocks, block: number, moment: number) => boolean} */
const outlives = (blocks, block, moment) => (blocks.freed[block] ?? Infinity) > moment;

/** @type {(blocks: Blocks, wanted: (thread: number) => boolean, range: Interval) => number[]} */
function blocksIn(blocks, wanted, [from, to]) {
  const { born, thread } = blocks;
  return [...born.keys()].filter(
    (block) => born[block] <= to && (born[block] >= from || outlives(blocks, block, from)) && wanted(thread[block]),
  );
}

/** @type {(blocks: Blocks, block: number, range: Interval) => number} */
const growthBy = (blocks, block, [from, to]) =>
  blocks.size[block] * (Number(outlives(blocks, block, to)) - Number(blocks.born[block] < from));

/** @type {(blocks: Blocks, members: number[], range: Interval) => HeapRange} */
function ofBlocks(blocks, members, range) {
  const { size, born, freed } = blocks;
  const dying = members.filter((block) => freed[block] !== null);
  dying.sort((left, right) => Number(freed[left]) - Number(freed[right]));
  let peak = { lastBlock: -1, moment: range[0], bytes: 0 };
  let [bytes, dead, growth] = [0, 0, 0];
  for (const block of members) {
    const moment = Math.max(born[block], range[0]);
    for (; dead < dying.length && Number(freed[dying[dead]]) <= moment && dying[dead] < block; dead++) {
      bytes -= size[dying[dead]];
    }
    bytes += size[block];
    growth += growthBy(blocks, block, range);
    if (bytes > peak.bytes) peak = { lastBlock: block, moment, bytes };
  }
  return { ...peak, since: peak.moment, growth, doubt: false };
}

/**
 * The heap is empty before the curve's first point, and stays as it is after its last.
 * @type {(heap: ProcessHeap, range: Interval) => HeapRange}
 */
function ofCurve({ curve, peakTime, peakBytes }, [from, to]) {
  const [first, end] = [from, to].map((moment) => firstAbove(curve.time, moment));
  const [before, after] = [first, end].map((point) => curve.live[point - 1] ?? 0);
  let peak = { since: from, moment: from, bytes: before };
  for (let point = first; point < end; point++) {
    if (curve.max[point] > peak.bytes)
      peak = {
        since: Math.max(curve.time[point - 1] ?? from, from),
        moment: curve.time[point],
        bytes: curve.max[point],
      };
  }
  if (peakTime !== null && peakTime >= from && peakTime <= to)
    peak = { since: peakTime, moment: peakTime, bytes: peakBytes };
  return { ...peak, lastBlock: -1, growth: after - before, doubt: ESTIMATED };
}

/**
 * The peak and the growth of the process that the page tells of. Null if the heap was not recorded.
 * @type {(run: Run, range: Interval) => HeapRange | null}
 */
export function heapInRange(run, range) {
  const { blocks, threads, processes } = run.data;
  const process = run.heapProcess;
  const heap = processes[process]?.heap;
  if (!heap) return null;
  if (!blocks) return ofCurve(heap, range);
  return ofBlocks(
    blocks,
    blocksIn(blocks, (thread) => threads[thread].process === process, range),
    range,
  );
}

/**
 * In the order of `KEYS`.
 * @type {(blocks: Blocks, block: number, range: Interval, peak: HeapRange) => number[]}
 */
function amountsOfBlock(blocks, block, range, { lastBlock, moment }) {
  const size = blocks.size[block];
  const isNew = Number(blocks.born[block] >= range[0]);
  const atPeak = block === lastBlock || (block < lastBlock && outlives(blocks, block, moment));
  const growth = growthBy(blocks, block, range);
  return [isNew, isNew * size, atPeak ? size : 0, Math.max(growth, 0), growth];
}

/**
 * Likewise, for each row that has steps.
 * @type {(tally: Tally, steps: Steps, wanted: (node: number) => boolean, range: Interval, peak: HeapRange) => Map<number, number[]>}
 */
function amountsOfSteps(
  tally,
  { node, start, duration, allocs, bytes, growth, excess },
  wanted,
  range,
  { since, moment },
) {
  /** @type {Map<number, number[]>} */
  const rows = new Map();
  node.forEach((own, step) => {
    const [begin, end] = [start[step], start[step] + duration[step]];
    if (begin > range[1] || !wanted(own)) return;
    const share = duration[step] > 0 ? overlap(begin, end, range) / duration[step] : Number(begin > range[0]);
    const atPeak = begin > moment ? 0 : growth[step] + (end >= since ? excess[step] : 0);
    const row = tally.rowOfNode(own);
    const sums = rows.get(row) ?? KEYS.map(() => 0);
    [allocs[step] * share, bytes[step] * share, atPeak, 0, growth[step] * share].forEach(
      (amount, at) => (sums[at] += amount),
    );
    rows.set(row, sums);
  });
  for (const sums of rows.values()) sums[KEYS.indexOf('kept-bytes')] = Math.max(sums[KEYS.indexOf('growth-bytes')], 0);
  return rows;
}

/**
 * A block knows only the instrumented call that allocated it. The rows outside all calls are left to the steps.
 * @type {(tally: Tally, threads: number[], range: Interval) => void}
 */
export function addHeap(tally, threads, range) {
  const { run } = tally;
  const { blocks, threads: all, full } = run.data;
  const [peak, process] = [heapInRange(run, range), run.heapProcess];
  const hasSteps = all.some(({ steps }) => steps.node.length > 0);
  if (!peak || (!blocks && !hasSteps)) return;
  /** @type {(thread: number, row: number, amounts: number[]) => void} */
  function add(thread, row, amounts) {
    const hasPeak = all[thread].process === process;
    KEYS.forEach((key, at) => (hasPeak || key !== 'peak-bytes') && tally.add(thread, row, key, amounts[at]));
  }

  if (blocks) {
    const wanted = new Set(threads);
    for (const block of blocksIn(blocks, (thread) => wanted.has(thread), range)) {
      const [thread, call] = [blocks.thread[block], blocks.call[block]];
      if (call < 0 && hasSteps) continue;
      const row = call < 0 ? tally.paths.child(-1, run.outside) : tally.rowsOfCalls(thread)[call];
      add(thread, row, amountsOfBlock(blocks, block, range, peak));
    }
  }
  /** @param {number} node */
  const needsSteps = (node) => !blocks || full.figures.calls[full.tree.fn[node]] === null;
  for (const key of KEYS) tally.doubts[key] = !blocks && ESTIMATED;
  for (const thread of threads) {
    for (const [row, amounts] of amountsOfSteps(tally, all[thread].steps, needsSteps, range, peak)) {
      add(thread, row, amounts);
      if (amounts.some(Boolean)) for (const key of KEYS) tally.doubts[key] = ESTIMATED;
    }
  }
}
