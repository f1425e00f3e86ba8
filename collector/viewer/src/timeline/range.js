// What the calls on the timeline add up to between two moments.

/** @import { Calls } from '#page/timeline/calls.js' */
/** @typedef {{fn: number, calls: number, self: number, total: number, estimated: boolean}} RangeRow */

/**
 * Time in left-out callees is taken to be spread evenly over the gaps between the callees that were kept.
 * @param {Calls[]} threads
 * @param {number} from
 * @param {number} to
 * @returns {{rows: RangeRow[], leftOut: number, undivided: number}} `undivided` is self time mixed with left-out calls.
 */
export function summariseRange(threads, from, to) {
  /** @type {Map<number, RangeRow>} */
  const rows = new Map();
  let leftOut = 0;
  let undivided = 0;
  for (const calls of threads) {
    /** @param {number} call */
    const inside = (call) => Math.max(Math.min(calls.end(call), to) - Math.max(calls.start[call], from), 0);
    const gaps = new Float64Array(calls.size);
    const members = [];
    for (let call = 0; call < calls.size && calls.start[call] < to; call++) {
      if (calls.depth[call] < 0 || calls.end(call) <= from) continue;
      members.push(call);
      gaps[call] = inside(call);
      if (calls.parent[call] >= 0) gaps[calls.parent[call]] -= gaps[call];
    }
    /** @type {Map<number, number>} */
    const countedUntil = new Map();
    for (const call of members) {
      const fn = calls.fn[call];
      let row = rows.get(fn);
      if (!row) rows.set(fn, (row = { fn, calls: 0, self: 0, total: 0, estimated: false }));
      row.calls++;
      if (calls.start[call] >= (countedUntil.get(fn) ?? -Infinity)) {
        row.total += inside(call);
        countedUntil.set(fn, calls.end(call));
      }
      const self = calls.self(call);
      if (self === null) {
        undivided += gaps[call];
        row.estimated = true;
      } else if (gaps[call] > 0) {
        const own = Math.round((gaps[call] * self) / (self + calls.leftOut[call]));
        row.self += own;
        row.estimated ||= calls.leftOut[call] > 0 && inside(call) < calls.duration[call];
        leftOut += gaps[call] - own;
      }
    }
  }
  return { rows: [...rows.values()].sort((left, right) => right.self - left.self), leftOut, undivided };
}
