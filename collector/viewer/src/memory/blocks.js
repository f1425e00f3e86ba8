// What the blocks of one process add up to between two moments.

/** @import { Blocks } from '#page/model/types.js' */
/** @typedef {{fn: number, atPeak: number, allocs: number, allocated: number, kept: number}} BlockRow */

/**
 * The last block to be allocated before the heap was largest, with that moment and size.
 * @type {(blocks: Blocks, members: number[], from: number, to: number) => {last: number, moment: number, bytes: number}}
 */
function peakIn({ size, born, freed }, members, from, to) {
  const dying = members.filter((block) => freed[block] !== null);
  dying.sort((left, right) => Number(freed[left]) - Number(freed[right]));
  let peak = { last: -1, moment: from, bytes: 0 };
  let bytes = 0;
  let dead = 0;
  for (const block of members) {
    const moment = Math.max(born[block], from);
    if (moment > to) break;
    for (; dead < dying.length && Number(freed[dying[dead]]) <= moment && dying[dead] < block; dead++) {
      bytes -= size[dying[dead]];
    }
    bytes += size[block];
    if (bytes > peak.bytes) peak = { last: block, moment, bytes };
  }
  return peak;
}

/**
 * By function: what was live at the range's peak, what the range allocated, and what it kept of that.
 * @type {(blocks: Blocks, process: number, from: number, to: number) => {rows: BlockRow[], largest: number, growth: number}}
 */
export function summariseBlocks(blocks, process, from, to) {
  const { fn, size, born, freed } = blocks;
  /** @type {(block: number, moment: number) => boolean} */
  const outlives = (block, moment) => (freed[block] ?? Infinity) > moment;
  const members = [...fn.keys()].filter(
    (block) => blocks.process[block] === process && born[block] <= to && (born[block] >= from || outlives(block, from)),
  );
  const peak = peakIn(blocks, members, from, to);
  /** @type {Map<number, BlockRow>} */
  const rows = new Map();
  let growth = 0;
  for (const block of members) {
    growth += size[block] * (Number(outlives(block, to)) - Number(born[block] < from));
    let row = rows.get(fn[block]);
    if (!row) rows.set(fn[block], (row = { fn: fn[block], atPeak: 0, allocs: 0, allocated: 0, kept: 0 }));
    if (block === peak.last || (block < peak.last && outlives(block, peak.moment))) row.atPeak += size[block];
    if (born[block] < from) continue;
    row.allocs++;
    row.allocated += size[block];
    if (outlives(block, to)) row.kept += size[block];
  }
  return { rows: [...rows.values()].filter((row) => row.atPeak > 0 || row.allocs > 0), largest: peak.bytes, growth };
}
