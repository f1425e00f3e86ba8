import { measure } from '#page/model/measures.js';

/** @import { Run } from '#page/model/run.js' */
/** @import { Heap, Site } from '#page/model/types.js' */
/** @typedef {{value: string, label: string, keys: string[], whenEmpty: string, cardTitle?: string}} Ranking */

/** What is still allocated at the end, of which the runtime's one-time buffers are no part. */
const LEFT_OVER = ['leaks', 'leaked-bytes', 'lost-blocks', 'lost-bytes', 'reachable-blocks', 'reachable-bytes'];

/**
 * The figure that says best what a run leaked. Only a process that was searched has lost blocks.
 * @param {Heap} heap
 */
export const leakKey = ({ totals }) => ('lost-bytes' in totals ? 'lost-bytes' : 'leaked-bytes');

/** @type {(heap: Heap) => Ranking[]} */
function leakRankings(heap) {
  const { title } = measure('leaked-bytes');
  if (leakKey(heap) === 'leaked-bytes')
    return [
      {
        value: 'leaks',
        label: title,
        cardTitle: title,
        keys: ['leaked-bytes', 'leaks', 'allocs'],
        whenEmpty: 'Every block was freed.',
      },
    ];
  return [
    {
      value: 'lost',
      label: 'Lost',
      cardTitle: 'Lost',
      keys: ['lost-bytes', 'lost-blocks', 'allocs'],
      whenEmpty: 'Nothing was lost.',
    },
    {
      value: 'kept',
      label: 'Kept to the end',
      keys: ['reachable-bytes', 'reachable-blocks', 'allocs'],
      whenEmpty: 'Nothing was kept.',
    },
  ];
}

/**
 * The questions that sites answer. `keys[0]` ranks them.
 * @type {(heap: Heap) => Ranking[]}
 */
export const rankingsOf = (heap) => [
  {
    value: 'peak',
    label: 'At the peak',
    cardTitle: 'Largest at the heap’s peak',
    keys: ['peak-bytes', 'allocs', 'alloc-bytes'],
    whenEmpty: 'Nothing was live at the peak.',
  },
  ...leakRankings(heap),
  {
    value: 'temporaries',
    label: 'Temporaries',
    cardTitle: 'Most temporary allocations',
    keys: ['temporaries', 'allocs', 'alloc-bytes'],
    whenEmpty: 'No block was temporary.',
  },
  {
    value: 'allocs',
    label: 'All allocations',
    keys: ['allocs', 'alloc-bytes', 'temporaries'],
    whenEmpty: 'Nothing was allocated.',
  },
  ...(heap.totals['mapped-bytes']
    ? [
        {
          value: 'mappings',
          label: 'Mappings',
          keys: ['mapped-bytes', 'mapped-peak-bytes', 'mapped-live-bytes'],
          whenEmpty: 'Nothing was mapped.',
        },
      ]
    : []),
];

/**
 * The peak is that of the process whose curve the page draws.
 * @type {(run: Run, site: Site, key: string) => number}
 */
export function siteCost(run, { costs, peaks, runtime }, key) {
  if (key === 'peak-bytes') return peaks[run.heapProcess] ?? 0;
  return runtime && LEFT_OVER.includes(key) ? 0 : costs[key];
}

/** @type {(run: Run, heap: Heap, key: string) => number | undefined} */
export function wholeCost(run, { totals, runtime }, key) {
  if (key === 'peak-bytes') return run.data.processes[run.heapProcess].heap?.peakBytes;
  return LEFT_OVER.includes(key) ? totals[key] - runtime[key] : totals[key];
}

/**
 * The sites that have any of a cost, costliest first.
 * @type {(run: Run, heap: Heap, key: string) => number[]}
 */
export function rankedSites(run, { sites }, key) {
  const costs = sites.map((site) => siteCost(run, site, key));
  return [...sites.keys()].filter((site) => costs[site] > 0).sort((left, right) => costs[right] - costs[left]);
}
