// How each of the profile's figures is named and written, from the collector's table of metrics.
import { bytes, count, percent, ratio, signed, time } from '#page/core/format.js';

/** @import { Unit } from '#page/core/format.js' */
/** @import { Metric } from '#page/model/types.js' */
/** @typedef {{key: string, title: string, unit: Unit, hint: string}} Measure */

const UNITS = { bytes, count, percent, ratio, time };

/** @type {Map<string, Metric>} */
const metrics = new Map();

// What only a range of the run has, and what only sites have.
const MORE_OF_THE_HEAP = [
  { key: 'kept-bytes', title: 'Kept', graphTitle: 'Bytes kept', hint: 'Allocated in the range and live at its end' },
  { key: 'growth-bytes', title: 'Growth', addsUp: false, hint: 'Live at the range’s end, less live at its start' },
  { key: 'reachable-bytes', title: 'Kept to the end', hint: 'Still allocated at the end, and still pointed to' },
  { key: 'reachable-blocks', title: 'Kept blocks', unit: /** @type {const} */ ('count'), hint: '' },
  { key: 'mapped-peak-bytes', title: 'Mapped at most', hint: 'Mapped when the most was' },
  { key: 'mapped-live-bytes', title: 'Mapped at the end', hint: '' },
];

/** @param {Metric[]} table */
export function defineMetrics(table) {
  for (const row of table) metrics.set(row.key, row);
  for (const row of MORE_OF_THE_HEAP) metrics.set(row.key, { ...metric('alloc-bytes'), ...row });
}

/** @param {string} key */
export const metric = (key) => /** @type {Metric} */ (metrics.get(key));

/**
 * @param {string} key
 * @returns {Measure}
 */
export function measure(key) {
  const { title, unit, hint } = metric(key);
  return { key, title, unit: key === 'growth-bytes' ? signed(bytes) : UNITS[unit], hint };
}

/**
 * The keys of the wanted metrics: those in `first` in that order, and then the others.
 * @param {(metric: Metric) => boolean} wanted
 * @param {string[]} [first]
 */
export const metricKeys = (wanted, first = []) =>
  [...new Set([...first, ...metrics.keys()])].filter((key) => metrics.has(key) && wanted(metric(key)));

/**
 * A measure's name where it is summed along paths.
 * @param {string} key
 */
export const graphTitle = (key) => metric(key).graphTitle;
