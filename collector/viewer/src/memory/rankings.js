/** @import { Heap } from '#page/model/types.js' */

/** The questions that sites answer. `keys[0]` ranks them. */
export const RANKINGS = [
  {
    value: 'peak',
    label: 'At the peak',
    keys: ['peak-bytes', 'allocs', 'alloc-bytes'],
    whenEmpty: 'Nothing was live at the peak.',
  },
  { value: 'leaks', label: 'Leaks', keys: ['leaked-bytes', 'leaks', 'allocs'], whenEmpty: 'Nothing leaked.' },
  {
    value: 'temporaries',
    label: 'Temporaries',
    keys: ['temporaries', 'allocs', 'alloc-bytes'],
    whenEmpty: 'No block was temporary.',
  },
  {
    value: 'allocs',
    label: 'All allocations',
    keys: ['allocs', 'alloc-bytes', 'temporaries'],
    whenEmpty: 'Nothing was allocated.',
  },
];

/**
 * The sites that have any of a cost, costliest first. The runtime's buffers are not leaks.
 * @type {(heap: Heap, key: string) => number[]}
 */
export function rankedSites({ sites }, key) {
  return [...sites.keys()]
    .filter((site) => sites[site].costs[key] > 0 && !(key === 'leaked-bytes' && sites[site].runtime))
    .sort((left, right) => sites[right].costs[key] - sites[left].costs[key]);
}

/** @type {(heap: Heap, key: 'leaks' | 'leaked-bytes') => number} */
export const ownLeaks = ({ totals, runtime }, key) => totals[key] - runtime[key];
