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
   */
  constructor(paths, functionCount) {
    const whole = new CallTree(paths);
    const { tree, rowOf } = state.flag('collapse')
      ? whole.withoutRecursion(functionCount)
      : { tree: whole, rowOf: Int32Array.from({ length: whole.size }, (_, row) => row) };
    this.tree = tree;
    this.rowOf = rowOf;
  }

  /** @param {ArrayLike<number>} values Each path's own value. */
  weigh(values) {
    return this.tree.weigh(gather(values, this.rowOf, this.tree.size));
  }

  /**
   * @param {Weights} widths
   * @param {number} [around] A function whose calls are to be the root, or -1.
   */
  root(widths, around = -1) {
    const inverted = state.flag('inverted');
    return around < 0 ? Frame.root(this.tree, widths, inverted) : Frame.around(this.tree, widths, inverted, around);
  }
}
