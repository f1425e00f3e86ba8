import { div, el, fill, span } from '#page/core/dom.js';
import { rankOf } from '#page/core/doubt.js';
import { count } from '#page/core/format.js';
import { state } from '#page/core/state.js';
import { button } from '#page/widgets/controls.js';
import { figure, meter, remark } from '#page/widgets/figures.js';

/** @import { Child } from '#page/core/dom.js' */

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} key
 * @property {string} title
 * @property {(row: Row) => number | string | null} value What the column sorts by.
 * @property {import('#page/core/format.js').Unit} [unit] Makes it a column of numbers.
 * @property {(row: Row) => Child} [cell]
 * @property {(row: Row) => import('#page/core/doubt.js').MaybeDoubt} [doubt]
 * @property {(row: Row) => string} [mark] A footnote's sign, put before the value.
 * @property {boolean} [bar] Draws each value's share of the largest.
 * @property {string} [hint]
 */

/**
 * @template Row
 * @typedef {object} TableOptions
 * @property {number} [limit] How many rows to show before "more".
 * @property {string} [sortKey] The state key that holds the order. Without it the rows stay as given.
 * @property {string} [sortedBy] The default column.
 * @property {(row: Row) => void} [onPick]
 * @property {Row} [picked]
 * @property {string} [whenEmpty]
 */

const MORE_ROWS = 200;

/** @type {<Row>(column: Column<Row>, row: Row) => number | string | null} */
function sortValue(column, row) {
  const value = column.value(row);
  return typeof value === 'string' ? value : rankOf(value, column.doubt?.(row));
}

/**
 * The state names a column, with a leading `-` to reverse it. Numbers start with the largest and text with A.
 * @template Row
 * @param {Column<Row>[]} columns
 * @param {TableOptions<Row>} options
 */
function order(columns, { sortKey, sortedBy }) {
  const wanted = sortKey ? state.text(sortKey) : '';
  const reversed = wanted.startsWith('-');
  const column = columns.find(({ key }) => key === wanted.slice(Number(reversed)));
  return column ? { column, reversed } : { column: columns.find(({ key }) => key === sortedBy), reversed: false };
}

/**
 * @template Row
 * @param {Column<Row>[]} columns
 * @param {Row[]} rows
 * @param {TableOptions<Row>} options
 */
export function sortedRows(columns, rows, options) {
  const { column, reversed } = order(columns, options);
  if (!column) return rows;
  const keyed = rows.map((row) => ({ row, value: sortValue(column, row) }));
  keyed.sort(({ value: left }, { value: right }) => {
    if (left === null || right === null) return Number(left === null) - Number(right === null);
    const difference = typeof left === 'string' ? left.localeCompare(String(right)) : Number(right) - left;
    return reversed ? -difference : difference;
  });
  return keyed.map(({ row }) => row);
}

/**
 * @template Row
 * @param {Column<Row>} column
 * @param {Column<Row>[]} columns
 * @param {TableOptions<Row>} options
 */
function heading(column, columns, options) {
  const cell = el('th', { className: column.unit ? 'number' : '', title: column.hint ?? '', scope: 'col' });
  const { sortKey } = options;
  if (!sortKey) {
    cell.append(column.title);
    return cell;
  }
  const { column: sorted, reversed } = order(columns, options);
  if (sorted === column) cell.ariaSort = reversed === Boolean(column.unit) ? 'ascending' : 'descending';
  const next = sorted === column && !reversed ? `-${column.key}` : column.key;
  cell.append(button(column.title, column.hint ?? '', () => state.adjust({ [sortKey]: next })));
  return cell;
}

/**
 * @template Row
 * @param {Column<Row>} column
 * @param {Row[]} rows
 * @returns {(row: Row) => HTMLElement}
 */
function cellMaker(column, rows) {
  const largest = column.bar ? rows.reduce((most, row) => Math.max(most, Number(sortValue(column, row))), 0) : 0;
  return (row) => {
    const value = column.value(row);
    const plain = () =>
      column.unit && typeof value !== 'string' ? figure(value, column.unit, column.doubt?.(row)) : String(value ?? '');
    const cell = el('td', { className: column.unit ? 'number' : 'text' }, column.cell ? column.cell(row) : plain());
    if (column.mark?.(row)) cell.prepend(span('footnote', column.mark(row)));
    if (largest > 0) cell.append(meter(Number(sortValue(column, row)) / largest));
    if (!column.unit) cell.title = cell.textContent;
    cell.dataset.column = column.key;
    return cell;
  };
}

/**
 * @template Row
 * @param {Column<Row>[]} columns
 * @param {Row[]} unsorted
 * @param {TableOptions<Row>} [options]
 */
export function table(columns, unsorted, options = {}) {
  if (unsorted.length === 0) return remark(options.whenEmpty ?? 'None.');
  const { limit = MORE_ROWS, onPick, picked } = options;
  const rows = sortedRows(columns, unsorted, options);
  const makers = columns.map((column) => cellMaker(column, rows));
  const body = el('tbody');
  const footer = div('more');

  /** @param {Row} row */
  function tableRow(row) {
    const line = el('tr', { className: onPick ? 'pickable' : '' }, ...makers.map((make) => make(row)));
    if (onPick) line.onclick = () => onPick(row);
    // A table with a chosen row is walked with the arrows instead.
    if (onPick && picked === undefined) {
      line.tabIndex = 0;
      line.onkeydown = ({ key, target }) => (key === 'Enter' && target === line ? onPick(row) : undefined);
    }
    if (row === picked) line.ariaCurrent = 'true';
    return line;
  }

  /** @param {number} amount */
  function extend(amount) {
    body.append(...rows.slice(body.rows.length, body.rows.length + amount).map(tableRow));
    const hidden = rows.length - body.rows.length;
    fill(footer, hidden > 0 && button(`${count(hidden)} more…`, '', () => extend(MORE_ROWS)));
  }

  const pickedAt = picked === undefined ? -1 : rows.indexOf(picked);
  extend(Math.max(limit, Math.min(pickedAt + 1, 10 * MORE_ROWS)));
  const head = el('thead', {}, el('tr', {}, ...columns.map((column) => heading(column, columns, options))));
  return div('table', el('table', {}, head, body), footer);
}

/**
 * The row that the up and down keys lead to, if the key is one of them.
 * @template Row
 * @param {KeyboardEvent} event
 * @param {Row[]} rows
 * @param {Row | undefined} picked
 * @returns {Row | undefined}
 */
export function rowForKey(event, rows, picked) {
  const step = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 }[event.key];
  if (!step) return undefined;
  return rows[(picked === undefined ? -1 : rows.indexOf(picked)) + step] ?? picked;
}
