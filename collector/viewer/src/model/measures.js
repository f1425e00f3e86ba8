// How each of the profile's figures is named and written.
import { bytes, count, percent, ratio, time } from '#page/core/format.js';

/** @typedef {{key: string, title: string, unit: import('#page/core/format.js').Unit, hint: string}} Measure */

/** @type {Record<string, [string, Measure['unit'], string]>} */
const KNOWN = {
  'self-ns': ['Self', time, 'Wall time in the function itself'],
  'total-ns': ['Total', time, 'Wall time with callees. Recursion counts once'],
  calls: ['Calls', count, ''],
  'min-ns': ['Min', time, 'The shortest call'],
  'p50-ns': ['p50', time, 'Half of all calls took at most this long'],
  'p90-ns': ['p90', time, '90% of all calls took at most this long'],
  'p99-ns': ['p99', time, '99% of all calls took at most this long'],
  'max-ns': ['Max', time, 'The longest call'],
  'cpu-time': ['CPU time', time, 'Time on a processor, in the function itself'],
  'waiting-ns': ['Waiting', time, 'Wall time less CPU time, in the function itself'],
  ipc: ['IPC', ratio, 'Instructions for each cycle'],
  'branch-miss-rate': ['Branch miss rate', percent, ''],
  'cache-miss-rate': ['Cache miss rate', percent, ''],
  allocs: ['Allocations', count, ''],
  'alloc-bytes': ['Allocated', bytes, 'Bytes requested, whether freed or not'],
  'peak-bytes': ['At peak', bytes, 'Bytes that were live when the heap was largest'],
  leaks: ['Leaked blocks', count, 'Blocks still allocated at the end'],
  'leaked-bytes': ['Leaked', bytes, 'Bytes still allocated at the end'],
  temporaries: ['Temporaries', count, 'Blocks that their thread freed before it allocated another'],
};

/** @type {Record<string, string>} */
const GRAPH_TITLES = {
  'self-ns': 'Wall time',
  'alloc-bytes': 'Allocated bytes',
  'peak-bytes': 'Bytes at peak',
  'leaked-bytes': 'Leaked bytes',
};

/**
 * Any other key is a counter's name.
 * @param {string} key
 * @returns {Measure}
 */
export function measure(key) {
  const [title, unit, hint] = Object.hasOwn(KNOWN, key) ? KNOWN[key] : [key, count, 'Counted in the function itself'];
  return { key, title, unit, hint };
}

/**
 * Times first, then the heap, then counters.
 * @param {string[]} keys
 */
export const inReadingOrder = (keys) => [
  ...Object.keys(KNOWN).filter((key) => keys.includes(key)),
  ...keys.filter((key) => !Object.hasOwn(KNOWN, key)),
];

/**
 * A measure's name where it is summed along paths.
 * @param {string} key
 */
export const graphTitle = (key) => (Object.hasOwn(GRAPH_TITLES, key) ? GRAPH_TITLES[key] : measure(key).title);
