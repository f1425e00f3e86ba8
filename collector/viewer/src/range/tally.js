// Where the events of a range are added up: on the rows of the run's own tree, thread by thread.
import { GrowingPaths } from '#page/model/call_tree.js';

/** @import { MaybeDoubt } from '#page/core/doubt.js' */
/** @import { Run } from '#page/model/run.js' */
/** @import { Share, Totals } from '#page/model/types.js' */

/** @type {WeakMap<Totals, {paths: GrowingPaths, callRows: Int32Array[]}>} */
const placed = new WeakMap();

export class Tally {
  /**
   * The figures that the range has, each with how far it can be trusted.
   * @type {Record<string, MaybeDoubt>}
   */
  doubts = {};
  /** @type {Map<number, Share & {places: Map<number, number>}>} */
  shares = new Map();
  #callRows;

  /** @param {Run} run */
  constructor(run) {
    const { whole } = run;
    const known = placed.get(whole) ?? { paths: new GrowingPaths(whole.tree, run.functions.length), callRows: [] };
    placed.set(whole, known);
    this.run = run;
    this.paths = known.paths;
    this.#callRows = known.callRows;
  }

  /** @type {(thread: number, row: number, key: string, amount: number) => void} */
  add(thread, row, key, amount) {
    if (amount === 0) return;
    let share = this.shares.get(thread);
    if (!share) this.shares.set(thread, (share = { row: [], columns: {}, places: new Map() }));
    let place = share.places.get(row);
    if (place === undefined) share.places.set(row, (place = share.row.push(row) - 1));
    const column = (share.columns[key] ??= []);
    column[place] = (column[place] ?? 0) + amount;
  }

  /** @type {(node: number, kind?: 'costs' | 'samples') => number} */
  rowOfNode(node, kind = 'costs') {
    return this.run.whole.moves?.[kind][node] ?? node;
  }

  /**
   * For each call of a thread, the row that takes its costs.
   * @param {number} thread
   */
  rowsOfCalls(thread) {
    if (this.#callRows[thread]) return this.#callRows[thread];
    const { size, fn, depth, parent } = this.run.timelines[thread];
    const rows = new Int32Array(size);
    for (let call = 0; call < size; call++) {
      const above = rows[parent[call]] ?? -1;
      if (depth[call] >= 0) rows[call] = this.paths.child(above, fn[call]);
      else rows[call] = above >= 0 ? above : this.paths.child(-1, this.run.runtime);
    }
    return (this.#callRows[thread] = rows);
  }
}
