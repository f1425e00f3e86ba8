// The heap over the chosen range, by function.
import { div, el, span } from '#page/core/dom.js';
import { bytes } from '#page/core/format.js';
import { matchingFunctions, unlessSearching } from '#page/core/search.js';
import { state } from '#page/core/state.js';
import { measure } from '#page/model/measures.js';
import { rangeText } from '#page/range/chosen.js';
import { heapInRange } from '#page/range/heap.js';
import { spanAround } from '#page/timeline/viewport.js';
import { button, link } from '#page/widgets/controls.js';
import { facts, figure, remark } from '#page/widgets/figures.js';
import { NO_SELECTION, functionColumn } from '#page/widgets/links.js';
import { table } from '#page/widgets/table.js';

/** @import { Child } from '#page/core/dom.js' */
/** @import { Run } from '#page/model/run.js' */

const KEYS = ['peak-bytes', 'growth-bytes', 'kept-bytes', 'allocs', 'alloc-bytes'];

/** @param {Run} run */
function functionTable(run) {
  if (run.sum('allocs') === null)
    return remark(
      'These reports are from a release that did not record when each function allocated. Record the run again.',
    );
  const found = matchingFunctions(run.functions);
  /** @type {import('#page/widgets/table.js').Column<number>[]} */
  const columns = KEYS.map((key) => ({
    ...run.measure(key, key === 'peak-bytes' ? 'At the range’s peak' : undefined),
    value: (fn) => run.figure(key, fn),
    doubt: (fn) => run.doubt(key, fn),
    bar: key === 'peak-bytes' || key === 'kept-bytes',
  }));
  const rows = run.listed(KEYS).filter((fn) => found[fn]);
  return table([functionColumn(run, 'Allocated in', (/** @type {number} */ fn) => fn), ...columns], rows, {
    sortKey: 'blocksort',
    sortedBy: KEYS[0],
    whenEmpty: unlessSearching('Nothing was live or allocated in this range.'),
  });
}

/** @type {(run: Run, range: import('#page/range/chosen.js').Interval) => Child[]} */
export function heapRange(run, range) {
  const heap = heapInRange(run, range);
  const heading = div(
    'toolbar',
    el('strong', {}, rangeText(range)),
    facts([
      ['Largest', figure(heap?.bytes, bytes, heap?.doubt)],
      ['Growth', figure(heap?.growth, measure('growth-bytes').unit, heap?.doubt)],
    ]),
    link({ ...NO_SELECTION, view: 'timeline', span: spanAround(...range) }, 'Show it on the timeline'),
    run.data.processes.length > 1 && span('muted', 'The peak is this process’s. The other columns are of all.'),
    span('spring'),
    button('Whole run', 'Clear the range (Esc)', () => state.go({ range: null })),
  );
  return [heading, div('list spring', functionTable(run))];
}
