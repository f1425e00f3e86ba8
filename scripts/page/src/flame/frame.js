// The frames of a flame graph. Children are found on demand, because a whole inverted tree can be quadratic in size.
import { sumRows } from '#page/model/call_tree.js';

/** @import { CallTree, Weights } from '#page/model/call_tree.js' */

export class Frame {
  /** @type {Frame[] | null} */
  #children = null;

  /**
   * @param {{tree: CallTree, widths: Weights, inverted: boolean}} graph
   * @param {Frame | null} parent
   * @param {number} fn -1 for the root.
   * @param {number[]} rows The paths whose cost the frame holds.
   * @param {number[]} cursors For each of them, the row that the frame stands for. Top-down, that is the path itself.
   */
  constructor(graph, parent, fn, rows, cursors) {
    this.graph = graph;
    this.parent = parent;
    this.fn = fn;
    this.rows = rows;
    this.cursors = cursors;
    this.width = this.total(graph.widths);
  }

  /** @type {(tree: CallTree, widths: Weights, inverted: boolean) => Frame} */
  static root(tree, widths, inverted) {
    const rows = inverted ? Array.from(widths.self.keys()).filter((row) => widths.self[row] > 0) : tree.children(-1);
    return new Frame({ tree, widths, inverted }, null, -1, rows, rows);
  }

  /** @param {Weights} weights */
  total(weights) {
    return sumRows(this.graph.inverted ? weights.self : weights.total, this.rows);
  }

  /**
   * The part of the total that is spent in the function itself. An inverted graph has no such part.
   * @param {Weights} weights
   */
  self(weights) {
    return this.graph.inverted || !this.parent ? null : sumRows(weights.self, this.rows);
  }

  /** Widest first. */
  get children() {
    this.#children ??= (this.graph.inverted ? this.#callers() : this.#callees())
      .filter((child) => child.width > 0)
      .sort((left, right) => right.width - left.width);
    return this.#children;
  }

  /** The frames from the root to this one. */
  get path() {
    /** @type {Frame[]} */
    const frames = [this];
    for (let frame = this.parent; frame; frame = frame.parent) frames.push(frame);
    return frames.reverse();
  }

  /**
   * Follows a list of functions as far as the graph has them.
   * @param {number[]} functions
   */
  descend(functions) {
    let frame = /** @type {Frame} */ (this);
    for (const fn of functions) {
      const child = frame.children.find((candidate) => candidate.fn === fn);
      if (!child) break;
      frame = child;
    }
    return frame;
  }

  #callees() {
    const { tree } = this.graph;
    const rows = this.parent ? tree.children(this.rows[0]) : this.rows;
    return rows.map((row) => new Frame(this.graph, this, tree.fn[row], [row], [row]));
  }

  #callers() {
    const { tree } = this.graph;
    /** @type {Map<number, {rows: number[], cursors: number[]}>} */
    const groups = new Map();
    this.cursors.forEach((own, at) => {
      const cursor = this.parent ? tree.parent[own] : own;
      if (cursor < 0) return;
      let group = groups.get(tree.fn[cursor]);
      if (!group) groups.set(tree.fn[cursor], (group = { rows: [], cursors: [] }));
      group.rows.push(this.rows[at]);
      group.cursors.push(cursor);
    });
    return Array.from(groups, ([fn, { rows, cursors }]) => new Frame(this.graph, this, fn, rows, cursors));
  }
}
