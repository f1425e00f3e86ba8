// How each of the profile's figures is named and written, from the collector's table of metrics.
import { bytes, count, percent, ratio, time } from '#page/core/format.js';

/** @import { Unit } from '#page/core/format.js' */
/** @import { Metric } from '#page/model/types.js' */
/** @typedef {{key: string, title: string, unit: Unit, hint: string}} Measure */

const UNITS = { bytes, count, percent, ratio, time };

/** @type {Map<string, Metric>} */
const metrics = new Map();

/** @param {Metric[]} table */
export function defineMetrics(table) {
  for (const row of table) metrics.set(row.key, row);
}

/** @param {string} key */
export const metric = (key) => /** @type {Metric} */ (metrics.get(key));

/**
 * @param {string} key
 * @returns {Measure}
 */
export function measure(key) {
  const { title, unit, hint } = metric(key);
  return { key, title, unit: UNITS[unit], hint };
}

/**
 * The keys of the wanted metrics: those in `first` in that order, and then the others.
 * @param {(metric: Metric) => boolean} wanted
 * @param {string[]} [first]
 */
export const metricKeys = (wanted, first = []) =>
  [...new Set([...first, ...metrics.keys()])].filter((key) => wanted(metric(key)));

/**
 * A measure's name where it is summed along paths.
 * @param {string} key
 */
export const graphTitle = (key) => metric(key).graphTitle;
