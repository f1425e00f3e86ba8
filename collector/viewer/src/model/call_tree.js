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

  /**
   * The tree in which a call to a function that is already on the stack continues that function's frame.
   * @param {number} functionCount
   * @returns {{tree: CallTree, rowOf: Int32Array}}
   */
  withoutRecursion(functionCount) {
    /** @type {{parent: number[], fn: number[]}} */
    const paths = { parent: [], fn: [] };
    const rowOf = new Int32Array(this.size);
    /** @type {Map<number, number>} */
    const known = new Map();
    for (let row = 0; row < this.size; row++) {
      const parent = this.parent[row] < 0 ? -1 : rowOf[this.parent[row]];
      const key = (parent + 1) * functionCount + this.fn[row];
      let target = known.get(key);
      if (target === undefined) {
        target = parent;
        while (target >= 0 && paths.fn[target] !== this.fn[row]) target = paths.parent[target];
        if (target < 0) {
          target = paths.parent.push(parent) - 1;
          paths.fn.push(this.fn[row]);
        }
        known.set(key, target);
      }
      rowOf[row] = target;
    }
    return { tree: new CallTree(paths), rowOf };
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
