// The frames of a flame graph. Children are found on demand, because a whole inverted tree can be quadratic in size.
import { sumRows } from '#page/model/call_tree.js';

/** @import { CallTree, Weights } from '#page/model/call_tree.js' */
/** @typedef {{tree: CallTree, widths: Weights, inverted: boolean, counts: keyof Weights}} Graph */

export class Frame {
  /** @type {Frame[] | null} */
  #children = null;

  /**
   * @param {Graph} graph
   * @param {Frame | null} parent
   * @param {number} fn -1 for the root of all paths.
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
    const rows = inverted ? Array.from(widths.self.keys()) : tree.children(-1);
    return new Frame({ tree, widths, inverted, counts: inverted ? 'self' : 'total' }, null, -1, rows, rows);
  }

  /**
   * All calls of one function as a root, with its callees below it or, inverted, its callers.
   * @param {Omit<Graph, 'counts'>} graph
   * @param {number} fn
   * @param {boolean} [ownOnly] Whether its callers share out only its own value, and not that of its callees too.
   */
  static around(graph, fn, ownOnly = false) {
    const { tree, inverted } = graph;
    const counts = inverted && ownOnly ? 'self' : 'total';
    const rows =
      counts === 'self'
        ? [...graph.widths.self.keys()].filter((row) => tree.fn[row] === fn)
        : tree.outermost((other) => other === fn);
    return new Frame({ ...graph, counts }, null, fn, rows, rows);
  }

  /**
   * The paths of this frame that pass through some functions, as one frame. Each path counts once.
   * @param {boolean[]} found For each function.
   */
  through(found) {
    const { tree, inverted } = this.graph;
    /** @type {number[]} */
    let rows = [];
    if (inverted) {
      const passes = new Uint8Array(tree.size);
      for (let row = 0; row < tree.size; row++)
        passes[row] = Number(found[tree.fn[row]] || passes[tree.parent[row]] === 1);
      rows = this.rows.filter((row) => passes[row]);
    } else {
      for (const pending = [...this.rows]; pending.length > 0;) {
        const row = Number(pending.pop());
        if (found[tree.fn[row]]) rows.push(row);
        else tree.children(row).forEach((child) => pending.push(child));
      }
    }
    return new Frame(this.graph, null, -1, rows, rows);
  }

  /** @param {Weights} weights */
  total(weights) {
    return sumRows(weights[this.graph.counts], this.rows);
  }

  /**
   * The part of the total that is spent in the function itself. An inverted graph has no such part.
   * @param {Weights} weights
   */
  self(weights) {
    return this.graph.inverted || this.fn < 0 ? null : sumRows(weights.self, this.rows);
  }

  /** Widest first. */
  get children() {
    this.#children ??= this.#findChildren()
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

  #findChildren() {
    const { tree, inverted } = this.graph;
    /** @type {Map<number, {rows: number[], cursors: number[]}>} */
    const groups = new Map();
    /** @type {(row: number, cursor: number) => void} */
    function add(row, cursor) {
      let group = groups.get(tree.fn[cursor]);
      if (!group) groups.set(tree.fn[cursor], (group = { rows: [], cursors: [] }));
      group.rows.push(row);
      group.cursors.push(cursor);
    }
    this.cursors.forEach((cursor, at) => {
      if (this.fn < 0) add(cursor, cursor);
      else if (!inverted) tree.children(cursor).forEach((child) => add(child, child));
      else if (tree.parent[cursor] >= 0) add(this.rows[at], tree.parent[cursor]);
    });
    return Array.from(groups, ([fn, { rows, cursors }]) => new Frame(this.graph, this, fn, rows, cursors));
  }
}
