// One thread's calls, arranged for drawing. A lane holds the calls of one depth, which never overlap.
import { firstAbove } from '#page/model/bisect.js';

/** @import { CallColumns } from '#page/model/types.js' */
/** @typedef {{calls: number[], ends: number[]}} Lane */

export class Calls {
  /** @type {Lane[]} */
  lanes = [];
  /** @type {Map<number, string | null>} */
  #calleeLabels = new Map();

  /**
   * @param {CallColumns} columns
   * @param {boolean[]} hidden For each function, whether its calls count as part of their callers.
   */
  constructor(columns, hidden) {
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
    for (const [call, label] of Object.entries(columns.labels)) {
      const parent = this.parent[Number(call)];
      this.#calleeLabels.set(parent, this.#calleeLabels.has(parent) ? null : label);
    }
  }

  /** @param {number} call */
  end(call) {
    return this.start[call] + this.duration[call];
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
   * The next (1) or previous (-1) call in the same lane, or -1.
   * @type {(call: number, step: number) => number}
   */
  beside(call, step) {
    const calls = this.lanes[this.depth[call]]?.calls ?? [];
    return calls[firstAbove(calls, call) - 1 + step] ?? -1;
  }
}
