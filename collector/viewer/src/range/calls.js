// What the calls on the timeline add up to in a range.
import { AT_LEAST, ESTIMATED } from '#page/core/doubt.js';
import { overlap } from '#page/range/chosen.js';

/** @import { Interval } from '#page/range/chosen.js' */
/** @import { Tally } from '#page/range/tally.js' */

/**
 * A call's own time, the profiler's and that of its left-out callees are taken to be spread evenly over the gaps
 * between the callees that were kept. So are its counters.
 * @type {(tally: Tally, thread: number, range: Interval) => void}
 */
function addThread(tally, thread, range) {
  const calls = tally.run.timelines[thread];
  const rows = tally.rowsOfCalls(thread);
  const inherited = new Set(calls.columns.inherited);
  const gaps = new Float64Array(calls.size);
  const members = [];
  for (let call = 0; call < calls.size && calls.start[call] <= range[1]; call++) {
    if (calls.depth[call] < 0 || calls.end(call) <= range[0]) continue;
    members.push(call);
    gaps[call] = overlap(calls.start[call], calls.end(call), range);
    if (calls.parent[call] >= 0) gaps[calls.parent[call]] -= gaps[call];
  }
  const corrected = calls.withoutCallees((call) => calls.corrected(call));
  const counters = Object.entries(calls.columns.counters).map(([name, growth]) => ({
    name,
    own: calls.withoutCallees((call) => Number(growth[call])),
  }));
  for (const call of members) {
    tally.add(thread, rows[call], 'calls', Number(!inherited.has(call)));
    if (gaps[call] <= 0) continue;
    const inRange = gaps[call] / (calls.duration[call] - calls.inCallees[call]);
    const self = calls.self(call);
    const ownShare = self === null ? 0 : self / (self + calls.leftOut[call]);
    /** @type {(key: string, amount: number) => void} */
    const add = (key, amount) => {
      tally.add(thread, rows[call], key, amount * inRange * ownShare);
      if (ownShare === 1) return;
      tally.add(thread, tally.paths.child(rows[call], tally.run.leftOut), key, amount * inRange * (1 - ownShare));
    };
    add('self-ns', corrected[call]);
    for (const { name, own } of counters) add(name, own[call]);
  }
  for (const { name } of counters) tally.doubts[name] = ESTIMATED;
}

/** @type {(tally: Tally, threads: number[], range: Interval) => void} */
export function addCalls(tally, threads, range) {
  const { data } = tally.run;
  if (!data.threads.some(({ timeline }) => timeline.fn.length > 0)) return;
  const thinned = threads.some((thread) => data.threads[thread].droppedEvents + data.threads[thread].omittedCalls > 0);
  const timeDoubt = (thinned || !data.raw) && ESTIMATED;
  Object.assign(tally.doubts, { calls: thinned && AT_LEAST, 'self-ns': timeDoubt, 'total-ns': timeDoubt });
  for (const thread of threads) addThread(tally, thread, range);
}
