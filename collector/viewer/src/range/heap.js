// The heap in a range: exact from the lives of its blocks or, where the page lacks those, from its sites' histories.
import { ESTIMATED } from '#page/core/doubt.js';
import { firstAbove } from '#page/model/bisect.js';

/** @import { MaybeDoubt } from '#page/core/doubt.js' */
/** @import { Run } from '#page/model/run.js' */
/** @import { Blocks, ProcessHeap, SiteHistory } from '#page/model/types.js' */
/** @import { Interval } from '#page/range/chosen.js' */
/** @import { Tally } from '#page/range/tally.js' */
/** @typedef {{moment: number, bytes: number, lastBlock: number, growth: number, doubt: MaybeDoubt}} HeapRange */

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
  return { ...peak, growth, doubt: false };
}

/**
 * The heap is empty before the curve's first point, and stays as it is after its last.
 * @type {(heap: ProcessHeap, range: Interval) => HeapRange}
 */
function ofCurve({ curve, peakTime, peakBytes }, [from, to]) {
  const [first, end] = [from, to].map((moment) => firstAbove(curve.time, moment));
  const [before, after] = [first, end].map((point) => curve.live[point - 1] ?? 0);
  let peak = { moment: from, bytes: before };
  for (let point = first; point < end; point++) {
    if (curve.max[point] > peak.bytes) peak = { moment: curve.time[point], bytes: curve.max[point] };
  }
  if (peakTime !== null && peakTime >= from && peakTime <= to) peak = { moment: peakTime, bytes: peakBytes };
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

/** @type {(time: number[], values: number[], moment: number) => number} */
function valueAt(time, values, moment) {
  const next = firstAbove(time, moment);
  if (next === 0 || next === time.length) return values[next - 1] ?? 0;
  const share = (moment - time[next - 1]) / (time[next] - time[next - 1]);
  return values[next - 1] + share * (values[next] - values[next - 1]);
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

/** @type {(history: SiteHistory, range: Interval, peak: HeapRange) => number[]} */
function amountsOfSite({ time, live, allocs, bytes }, [from, to], { moment }) {
  /** @param {number[]} values */
  const change = (values) => valueAt(time, values, to) - valueAt(time, values, from);
  return [change(allocs), change(bytes), valueAt(time, live, moment), Math.max(change(live), 0), change(live)];
}

/**
 * A block knows only the instrumented call that allocated it, so those outside any call are also left to the histories.
 * @type {(tally: Tally, threads: number[], range: Interval) => void}
 */
export function addHeap(tally, threads, range) {
  const { run } = tally;
  const { blocks, threads: all } = run.data;
  const [peak, process] = [heapInRange(run, range), run.heapProcess];
  const hasHistories = all.some(({ histories }) => histories.length > 0);
  if (!peak || (!blocks && !hasHistories)) return;
  /** @type {(thread: number, row: number, amounts: number[]) => void} */
  function add(thread, row, amounts) {
    const hasPeak = all[thread].process === process;
    KEYS.forEach((key, at) => (hasPeak || key !== 'peak-bytes') && tally.add(thread, row, key, amounts[at]));
  }

  if (blocks) {
    const wanted = new Set(threads);
    for (const block of blocksIn(blocks, (thread) => wanted.has(thread), range)) {
      const [thread, call] = [blocks.thread[block], blocks.call[block]];
      if (call < 0 && hasHistories) continue;
      const row = call < 0 ? tally.paths.child(-1, run.outside) : tally.rowsOfCalls(thread)[call];
      add(thread, row, amountsOfBlock(blocks, block, range, peak));
    }
  }
  let estimated = !blocks;
  for (const thread of threads) {
    for (const history of all[thread].histories.filter(({ inCall }) => !blocks || !inCall)) {
      const amounts = amountsOfSite(history, range, peak);
      add(thread, tally.rowOfNode(history.node), amounts);
      estimated ||= amounts.some(Boolean);
    }
  }
  for (const key of KEYS) tally.doubts[key] = estimated && ESTIMATED;
}
