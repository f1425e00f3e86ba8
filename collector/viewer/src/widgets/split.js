import { div, el, fill } from '#page/core/dom.js';
import { state } from '#page/core/state.js';
import { KeptScroll } from '#page/widgets/kept_scroll.js';
import { rowForKey, sortedRows, table } from '#page/widgets/table.js';

/** @import { Child } from '#page/core/dom.js' */

/**
 * @typedef {object} Listing
 * @property {import('#page/widgets/table.js').Column<number>[]} columns
 * @property {number[]} rows
 * @property {string} sortedBy
 * @property {string} whenEmpty
 * @property {Child} [footer]
 */

/** A sortable table beside the details of its chosen row. Rows are indices, and the state holds the chosen one.
 * The details are always those of a row that shows. */
export class Split {
  #list = div('list');
  #detail = el('div', { className: 'detail', tabIndex: 0 });
  element = div('split', this.#list, this.#detail);
  /** @type {number[]} */
  #rows = [];
  /** @type {number | undefined} */
  #picked = undefined;

  /**
   * @param {string} key
   * @param {(row: number) => Child[]} describe
   */
  constructor(key, describe) {
    this.stateKey = key;
    this.scrolls = [new KeptScroll(this.#list, `${key}y`), new KeptScroll(this.#detail, `${key}detaily`)];
    this.describe = describe;
  }

  /** @param {Listing} listing */
  show({ columns, rows, sortedBy, whenEmpty, footer }) {
    const options = { sortKey: `${this.stateKey}sort`, sortedBy, whenEmpty };
    const [chosen] = state.numbers(this.stateKey);
    this.#rows = sortedRows(columns, rows, options);
    const picked = rows.includes(chosen) ? chosen : this.#rows[0];
    const onPick = (/** @type {number} */ row) => state.go({ [this.stateKey]: row });
    fill(this.#list, table(columns, this.#rows, { ...options, picked, onPick }), footer);
    fill(this.#detail, ...(picked === undefined ? [] : this.describe(picked)));
    const [listKept, detailKept] = this.scrolls.map((scroll) => scroll.restore());
    if (picked === this.#picked) return;
    this.#picked = picked;
    if (!detailKept) this.#detail.scrollTop = 0;
    if (listKept) return;
    const { scrollLeft } = this.#list;
    this.#list.querySelector('[aria-current]')?.scrollIntoView({ block: 'nearest' });
    this.#list.scrollLeft = scrollLeft;
  }

  /** @param {KeyboardEvent} event */
  key(event) {
    if (event.key.startsWith('Arrow') && this.#detail.contains(document.activeElement)) return false;
    const row = rowForKey(event, this.#rows, this.#picked);
    if (row !== undefined) state.adjust({ [this.stateKey]: row });
    return row !== undefined;
  }

  /** @param {number} step */
  step(step) {
    const row = this.#rows.at((this.#rows.indexOf(this.#picked ?? -1) + step) % this.#rows.length);
    if (row !== undefined) state.adjust({ [this.stateKey]: row });
  }
}
