// The waits of a range. Each counts with the part of it that lies inside.
import { AT_LEAST, ESTIMATED } from '#page/core/doubt.js';
import { chosenRange, overlap } from '#page/range/chosen.js';

/** @import { MaybeDoubt } from '#page/core/doubt.js' */
/** @import { Run } from '#page/model/run.js' */
/** @import { WaitGroup } from '#page/model/types.js' */
/** @import { Interval } from '#page/range/chosen.js' */
/** @import { Tally } from '#page/range/tally.js' */
/** @typedef {{thread: number, event: number, group: number, inside: number}} WaitAt */

/** @type {(run: Run, threads: number[], range: Interval) => WaitAt[]} */
export function waitsIn(run, threads, range) {
  /** @type {WaitAt[]} */
  const found = [];
  for (const thread of threads) {
    const lane = run.waitLane(thread);
    const { start, duration, offCpu } = lane.columns;
    for (let event = 0; start[event] <= range[1]; event++) {
      const group = lane.groupOf(event);
      if (group < 0 || start[event] + duration[event] <= range[0]) continue;
      const share = overlap(start[event], start[event] + duration[event], range) / (duration[event] || 1);
      found.push({ thread, event, group, inside: Math.round(offCpu[event] * share) });
    }
  }
  return found;
}

/** @type {(run: Run, threads: number[]) => MaybeDoubt} */
const doubtOfWaits = (run, threads) => threads.some((thread) => run.data.threads[thread].waits?.leftOut) && AT_LEAST;

/** @type {(tally: Tally, threads: number[], range: Interval) => void} */
export function addWaits(tally, threads, range) {
  const { run } = tally;
  const { waits } = run.data;
  if (!waits) return;
  tally.doubts['blocked-ns'] = doubtOfWaits(run, threads);
  for (const { thread, event, group, inside } of waitsIn(run, threads, range)) {
    const stack = run.waitLane(thread).columns.wait[event];
    const node = waits.node[stack >= 0 ? stack : waits.group.indexOf(group)];
    tally.add(thread, tally.rowOfNode(node), 'blocked-ns', inside);
  }
}

/**
 * The groups of the run or of the chosen range, in the same order either way. The timeline has only the chief cause
 * of each wait, which in a range gets all of its time.
 * @param {Run} run
 * @returns {(WaitGroup & {doubt: MaybeDoubt, causeDoubt: MaybeDoubt})[]}
 */
export function waitGroups(run) {
  const { waits, threads } = run.data;
  const range = chosenRange();
  if (!waits) return [];
  if (!range) {
    const unended = new Set(
      [...threads.keys()].filter((thread) => run.endDoubt(thread)).map((thread) => run.waitLane(thread).openGroup),
    );
    return waits.groups.map((group, at) => ({ ...group, doubt: unended.has(at) && AT_LEAST, causeDoubt: false }));
  }
  const doubt = doubtOfWaits(run, run.threadOrder);
  const groups = waits.groups.map((group) => ({
    ...group,
    count: /** @type {number | null} */ (group.count && 0),
    total: 0,
    max: /** @type {number | null} */ (group.max && 0),
    causes: group.causes.map(({ place }) => ({ place, total: 0 })),
    doubt: group.place ? doubt : ESTIMATED,
    causeDoubt: ESTIMATED,
  }));
  for (const { thread, event, group: at, inside } of waitsIn(run, run.threadOrder, range)) {
    const group = groups[at];
    const lane = run.waitLane(thread);
    group.total += inside;
    if (group.count !== null) group.count++;
    if (group.max !== null) group.max = Math.max(group.max, inside);
    if (event === lane.open) group.doubt ||= run.endDoubt(thread);
    const { fn, line } = waits.causes[lane.columns.cause[event]] ?? {};
    const cause = group.causes.find(({ place }) => place.fn === fn && place.line === line);
    if (cause) cause.total += inside;
  }
  for (const group of groups)
    group.causes = group.causes.filter(({ total }) => total > 0).sort((a, b) => b.total - a.total);
  return groups;
}

/** @typedef {{lived: number, running: number | null, preempted: number | null, blocked: number | null, doubt: MaybeDoubt}} Life */

/**
 * How a thread spent its life, or the part of it that lies in the chosen range.
 * @param {Run} run
 * @param {number} thread
 * @returns {Life}
 */
export function lifeOf(run, thread) {
  const { start, end, times, waits } = run.data.threads[thread];
  const range = chosenRange();
  const unknown = { running: null, preempted: null, blocked: null };
  if (!range) return { ...(times ?? unknown), lived: end - start, doubt: false };
  const lived = overlap(start, end, range);
  if (!times || !waits) return { ...unknown, lived, doubt: false };
  const { running, preempted, blocked, idle, unplaced } = run.waitLane(thread).between(...range);
  const [aboutRunning, aboutPreempted, aboutBlocked] = [running, preempted, blocked + idle + unplaced].map(Math.round);
  return { running: aboutRunning, preempted: aboutPreempted, blocked: aboutBlocked, lived, doubt: ESTIMATED };
}
