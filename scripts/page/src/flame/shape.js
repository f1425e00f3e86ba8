// The reader's choices of how paths become frames: which way up, and whether recursion is collapsed.
import { state } from '#page/core/state.js';
import { Frame } from '#page/flame/frame.js';
import { CallTree, gather } from '#page/model/call_tree.js';
import { checkbox, segments } from '#page/widgets/controls.js';

/** @import { Paths, Weights } from '#page/model/call_tree.js' */

export const SHAPE_KEYS = ['inverted', 'collapse'];

export function shapeControls() {
  const directions = [
    { value: '', label: 'Top-down' },
    { value: '1', label: 'Inverted' },
  ];
  return [
    segments('inverted', directions, { focus: null }),
    checkbox('Collapse recursion', 'collapse', 'Draw a function once on each stack', { focus: null }),
  ];
}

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

  /** @param {Weights} widths */
  root(widths) {
    return Frame.root(this.tree, widths, state.flag('inverted'));
  }

  /**
   * The value of all paths that pass through a found function.
   * @type {(weights: Weights, found: boolean[]) => number}
   */
  matched(weights, found) {
    const { parent, fn, size } = this.tree;
    const inside = new Uint8Array(size);
    let sum = 0;
    for (let row = 0; row < size; row++) {
      inside[row] = Number(found[fn[row]] || inside[parent[row]] === 1);
      sum += inside[row] * weights.self[row];
    }
    return sum;
  }
}
