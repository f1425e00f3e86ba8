// One thread's calls, arranged for drawing. A lane holds the calls of one depth, which never overlap.
import { firstAbove } from '#page/model/bisect.js';

/** @import { Thread } from '#page/model/types.js' */
/** @typedef {{calls: number[], ends: number[]}} Lane */

/**
 * Each is the last call at its depth, and so lies in the one before it.
 * @type {(columns: Thread['timeline'], depth: number) => number[]}
 */
function openCalls({ depth: depths, unfinished }, depth) {
  const candidates = new Set(unfinished);
  const open = [];
  for (let call = depths.length - 1, above = depth; call >= 0 && above > 0; call--) {
    if (depths[call] >= above) continue;
    above = depths[call];
    if (candidates.has(call)) open.push(call);
  }
  return open;
}

export class Calls {
  /** @type {Lane[]} */
  lanes = [];
  /** @type {Map<number, string | null>} */
  #calleeLabels = new Map();

  /**
   * @param {Thread} thread
   * @param {boolean[]} hidden For each function, whether its calls count as part of their callers.
   * @param {number} openTail How far past the thread's end its open calls are drawn.
   */
  constructor({ timeline: columns, stood, open }, hidden, openTail) {
    const size = columns.fn.length;
    this.columns = columns;
    this.size = size;
    this.fn = columns.fn;
    this.duration = columns.duration;
    this.start = new Float64Array(size);
    /** The lane of each call, or -1 if it is hidden. */
    this.depth = new Int32Array(size);
    this.parent = new Int32Array(size);
    /** Time in the callees that are drawn. */
    this.inCallees = new Float64Array(size);
    /** Time in the callees that the timeline leaves out; NaN if that is unknown. */
    this.leftOut = new Float64Array(size);
    this.openTail = openTail;
    /**
     * The calls that were open when the run was cut short.
     * @type {Set<number>}
     */
    this.open = new Set(stood ? openCalls(columns, open.length) : []);

    // For each recorded depth, the innermost open call that is drawn.
    const drawn = [-1];
    let start = 0;
    for (let call = 0; call < size; call++) {
      this.start[call] = start += columns.sincePrevious[call];
      const parent = drawn[columns.depth[call]];
      this.parent[call] = parent;
      const owner = (drawn[columns.depth[call] + 1] = hidden[this.fn[call]] ? parent : call);
      if (owner >= 0) this.leftOut[owner] += columns.leftOut[call] ?? NaN;
      this.depth[call] = owner !== call ? -1 : parent < 0 ? 0 : this.depth[parent] + 1;
      if (owner !== call) continue;
      if (parent >= 0) this.inCallees[parent] += this.duration[call];
      const lane = (this.lanes[this.depth[call]] ??= { calls: [], ends: [] });
      lane.calls.push(call);
      lane.ends.push(this.end(call));
    }
    for (const call of this.open) {
      const ends = this.lanes[this.depth[call]]?.ends;
      if (ends) ends[ends.length - 1] += openTail;
    }
    for (const [call, label] of Object.entries(columns.labels)) {
      const parent = this.parent[Number(call)];
      this.#calleeLabels.set(parent, this.#calleeLabels.has(parent) ? null : label);
    }
  }

  /** @param {number} call */
  end(call) {
    return this.start[call] + this.duration[call];
  }

  /** @param {number} call */
  drawnEnd(call) {
    return this.end(call) + (this.open.has(call) ? this.openTail : 0);
  }

  /**
   * For each call that is drawn, an amount less those of its callees.
   * @param {(call: number) => number} amountOf
   */
  withoutCallees(amountOf) {
    const own = new Float64Array(this.size);
    for (let call = 0; call < this.size; call++) {
      if (this.depth[call] < 0) continue;
      own[call] = amountOf(call);
      if (this.parent[call] >= 0) own[this.parent[call]] -= own[call];
    }
    return own.map((amount) => Math.max(amount, 0));
  }

  /**
   * A call's duration without the profiler's share.
   * @param {number} call
   */
  corrected(call) {
    return Math.max(this.duration[call] - this.columns.overhead[call], 0);
  }

  /**
   * The measured time outside all callees, or null where some were left out and their time is unknown.
   * @param {number} call
   */
  self(call) {
    if (Number.isNaN(this.leftOut[call])) return null;
    return Math.max(this.duration[call] - this.inCallees[call] - this.leftOut[call], 0);
  }

  /**
   * The call's own label, else that of the nearest scope around it, else that of its only labelled callee.
   * @param {number} call
   * @returns {string | null}
   */
  label(call) {
    const { labels } = this.columns;
    for (let open = call; open >= 0; open = this.parent[open]) if (open in labels) return labels[open];
    return this.#calleeLabels.get(call) ?? null;
  }

  /**
   * The call of a lane at a moment, else one within `slack` of it, else -1.
   * @type {(depth: number, moment: number, slack: number) => number}
   */
  at(depth, moment, slack) {
    const lane = this.lanes[depth];
    if (!lane) return -1;
    for (const margin of [0, slack]) {
      const call = lane.calls[firstAbove(lane.ends, moment - margin)];
      if (call !== undefined && this.start[call] <= moment + margin) return call;
    }
    return -1;
  }

  /**
   * The innermost call at a moment, or -1.
   * @param {number} moment
   */
  innermostAt(moment) {
    let found = -1;
    for (let call; (call = this.at(found < 0 ? 0 : this.depth[found] + 1, moment, 0)) >= 0;) found = call;
    return found;
  }

  /**
   * The next (1) or previous (-1) call in the same lane, or -1.
   * @type {(call: number, step: number) => number}
   */
  beside(call, step) {
    const calls = this.lanes[this.depth[call]]?.calls ?? [];
    return calls[firstAbove(calls, call) - 1 + step] ?? -1;
  }
}
