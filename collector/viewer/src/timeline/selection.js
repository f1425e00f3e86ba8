// The chosen call or range, and the keys that move it.
import { matcher, matchingFunctions, searching } from '#page/core/search.js';
import { state } from '#page/core/state.js';
import { shownThreads } from '#page/timeline/tracks.js';
import { chosenRange } from '#page/widgets/time_range.js';

/** @import { Run } from '#page/model/run.js' */
/** @import { Calls } from '#page/timeline/calls.js' */
/** @typedef {{thread: number, call: number}} CallAt */

/**
 * @param {Run} run
 * @returns {CallAt | null}
 */
export function selectedCall(run) {
  const [thread, call] = state.numbers('call');
  return run.timelines[thread]?.depth[call] >= 0 ? { thread, call } : null;
}

/**
 * The interval of the chosen range or call.
 * @param {Run} run
 * @returns {[number, number] | null}
 */
export function selectedInterval(run) {
  const selected = selectedCall(run);
  if (selected) {
    const calls = run.timelines[selected.thread];
    return [calls.start[selected.call], calls.end(selected.call)];
  }
  return chosenRange();
}

/**
 * The call that a key leads to from the chosen one: a neighbour, its caller or its first callee. Else -1.
 * @type {(calls: Calls, call: number, key: string) => number}
 */
export function callForKey(calls, call, key) {
  if (key === ',' || key === '.') return calls.beside(call, key === '.' ? 1 : -1);
  if (key === 'ArrowUp') return calls.parent[call];
  if (key !== 'ArrowDown') return -1;
  const next = calls.depth.findIndex((depth, other) => other > call && depth >= 0);
  return calls.parent[next] === call ? next : -1;
}

/** The calls that the search finds, by their function or their label. */
export class Matches {
  /** @param {Run} run */
  constructor(run) {
    const matches = matcher();
    const functions = matchingFunctions(run.functions);
    /** @type {Map<Calls, Uint8Array>} For each call, 1 if it is found. Empty without a search. */
    this.marks = new Map();
    this.count = 0;
    this.run = run;
    for (const thread of searching() ? shownThreads(run) : []) {
      const calls = run.timelines[thread];
      const marks = new Uint8Array(calls.size);
      for (const [call, label] of Object.entries(calls.columns.labels)) marks[Number(call)] = Number(matches(label));
      for (let call = 0; call < calls.size; call++) {
        marks[call] = Number(calls.depth[call] >= 0 && (marks[call] === 1 || functions[calls.fn[call]]));
        this.count += marks[call];
      }
      this.marks.set(calls, marks);
    }
  }

  /**
   * The next (1) or previous (-1) match in time, wrapping round at the ends.
   * @param {CallAt | null} from
   * @param {number} step
   */
  next(from, step) {
    const { timelines } = this.run;
    /** @type {(a: CallAt, b: CallAt) => number} */
    const compare = (a, b) =>
      step *
      (timelines[a.thread].start[a.call] - timelines[b.thread].start[b.call] || a.thread - b.thread || a.call - b.call);
    /** @type {CallAt | null} */
    let first = null;
    /** @type {CallAt | null} */
    let following = null;
    for (const [thread, calls] of timelines.entries()) {
      const marks = this.marks.get(calls) ?? new Uint8Array();
      for (let call = marks.indexOf(1); call >= 0; call = marks.indexOf(1, call + 1)) {
        const match = { thread, call };
        if (!first || compare(match, first) < 0) first = match;
        if (from && compare(match, from) > 0 && (!following || compare(match, following) < 0)) following = match;
      }
    }
    return following ?? first;
  }
}
