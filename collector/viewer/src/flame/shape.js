// How paths become frames: which way up, and whether recursion is collapsed.
import { state } from '#page/core/state.js';
import { Frame } from '#page/flame/frame.js';
import { CallTree, gather } from '#page/model/call_tree.js';

/** @import { Paths, Weights } from '#page/model/call_tree.js' */

export const SHAPE_KEYS = ['inverted', 'collapse'];

export class Shape {
  /**
   * @param {Paths} paths
   * @param {number} functionCount
   * @param {boolean} [collapse]
   */
  constructor(paths, functionCount, collapse = state.flag('collapse')) {
    const whole = new CallTree(paths);
    const { tree, rowOf } = collapse
      ? whole.withoutRecursion(functionCount)
      : { tree: whole, rowOf: Int32Array.from({ length: whole.size }, (_, row) => row) };
    this.tree = tree;
    this.rowOf = rowOf;
  }

  /** @param {ArrayLike<number>} values Each path's own value. */
  weigh(values) {
    return this.tree.weigh(gather(values, this.rowOf, this.tree.size));
  }

  /** @param {Weights} widths */
  root(widths) {
    return Frame.root(this.tree, widths, state.flag('inverted'));
  }
}
