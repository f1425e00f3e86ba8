// Call paths as flat columns, parents first. Nothing here recurses: real stacks are tens of thousands deep.

/** @typedef {{parent: ArrayLike<number>, fn: ArrayLike<number>}} Paths */
/** @typedef {{self: Float64Array, total: Float64Array}} Weights A value for each row, without and with its callees. */

export class CallTree {
  /** @param {Paths} paths */
  constructor({ parent, fn }) {
    this.parent = parent;
    this.fn = fn;
    this.size = parent.length;
    // Shifted by one, so that the roots are the children of row -1.
    this.firstChild = new Int32Array(this.size + 1).fill(-1);
    this.nextSibling = new Int32Array(this.size);
    for (let row = this.size - 1; row >= 0; row--) {
      this.nextSibling[row] = this.firstChild[parent[row] + 1];
      this.firstChild[parent[row] + 1] = row;
    }
  }

  /** @param {number} row */
  children(row) {
    const rows = [];
    for (let child = this.firstChild[row + 1]; child >= 0; child = this.nextSibling[child]) rows.push(child);
    return rows;
  }

  /**
   * The rows of some functions that lie below no other such row.
   * @param {(fn: number) => boolean} isWanted
   */
  outermost(isWanted) {
    const rows = [];
    const inside = new Uint8Array(this.size);
    for (let row = 0; row < this.size; row++) {
      const below = inside[this.parent[row]] === 1;
      inside[row] = Number(below || isWanted(this.fn[row]));
      if (inside[row] && !below) rows.push(row);
    }
    return rows;
  }

  /**
   * @param {Float64Array} self
   * @returns {Weights}
   */
  weigh(self) {
    const total = self.slice();
    for (let row = this.size - 1; row >= 0; row--) {
      if (this.parent[row] >= 0) total[this.parent[row]] += total[row];
    }
    return { self, total };
  }

  /** For each row, 1 if no row above it has its function. */
  outermostFlags() {
    const flags = new Uint8Array(this.size);
    /** @type {number[]} */
    const open = [];
    for (let row = this.firstChild[0]; row >= 0;) {
      flags[row] = Number(!open[this.fn[row]]);
      open[this.fn[row]] = (open[this.fn[row]] ?? 0) + 1;
      let next = this.firstChild[row + 1];
      for (; next < 0 && row >= 0; row = this.parent[row]) {
        open[this.fn[row]]--;
        next = this.nextSibling[row];
      }
      row = next;
    }
    return flags;
  }

  /**
   * The tree in which each cycle of calls goes round once: `a > b > a > b > a > c` becomes `a > b > a > c`. No function
   * leaves a stack, and each cost stays with its own function, so all totals and self values are kept.
   * @param {number} functionCount
   * @returns {{tree: CallTree, rowOf: Int32Array}}
   */
  withoutRecursion(functionCount) {
    const paths = new GrowingPaths({ parent: [], fn: [] }, functionCount);
    const outermost = this.outermostFlags();
    const rowOf = new Int32Array(this.size);
    const repeats = new Set();
    for (let row = 0; row < this.size; row++) {
      const [caller, fn] = [this.parent[row], this.fn[row]];
      let above = caller < 0 ? -1 : rowOf[caller];
      // A frame that comes round again takes the place of one that did so before it.
      if (!outermost[row] && paths.fn[above] !== fn && repeats.has(above)) above = paths.parent[above];
      rowOf[row] = paths.fn[above] === fn ? above : paths.child(above, fn);
      if (!outermost[row] && rowOf[row] !== above) repeats.add(rowOf[row]);
    }
    return { tree: new CallTree(paths), rowOf };
  }
}

/** Paths to which more can be added. The rows that it starts with keep their numbers. */
export class GrowingPaths {
  /** @type {Map<number, number>} */
  #rows = new Map();
  #functionCount;

  /**
   * @param {Paths} paths
   * @param {number} functionCount
   */
  constructor({ parent, fn }, functionCount) {
    this.#functionCount = functionCount;
    this.parent = Array.from(parent);
    this.fn = Array.from(fn);
    this.parent.forEach((above, row) => this.#rows.set((above + 1) * functionCount + fn[row], row));
  }

  /**
   * Finds or adds it.
   * @type {(parent: number, fn: number) => number}
   */
  child(parent, fn) {
    const key = (parent + 1) * this.#functionCount + fn;
    let row = this.#rows.get(key);
    if (row === undefined) {
      this.#rows.set(key, (row = this.parent.push(parent) - 1));
      this.fn.push(fn);
    }
    return row;
  }
}

/**
 * Adds up values whose rows have been merged.
 * @type {(values: ArrayLike<number>, rowOf: ArrayLike<number>, size: number) => Float64Array}
 */
export function gather(values, rowOf, size) {
  const sums = new Float64Array(size);
  for (let at = 0; at < values.length; at++) sums[rowOf[at]] += values[at];
  return sums;
}

/** @type {(values: ArrayLike<number>, rows: Iterable<number>) => number} */
export function sumRows(values, rows) {
  let sum = 0;
  for (const row of rows) sum += values[row];
  return sum;
}
