// The heap of one process over a chosen stretch of the run.
import { div, el, span } from '#page/core/dom.js';
import { bytes, count, moment, signed } from '#page/core/format.js';
import { matchingFunctions, searching } from '#page/core/search.js';
import { state } from '#page/core/state.js';
import { summariseBlocks } from '#page/memory/blocks.js';
import { liveBytes } from '#page/timeline/series.js';
import { spanAround } from '#page/timeline/viewport.js';
import { button, link } from '#page/widgets/controls.js';
import { facts, figure, remark } from '#page/widgets/figures.js';
import { functionLink, swatch } from '#page/widgets/links.js';
import { table } from '#page/widgets/table.js';

/** @import { Child } from '#page/core/dom.js' */
/** @import { BlockRow } from '#page/memory/blocks.js' */
/** @import { Run } from '#page/model/run.js' */

/** @type {(run: Run, rows: BlockRow[]) => HTMLElement} */
function blockTable(run, rows) {
  const found = matchingFunctions(run.functions);
  /** @type {import('#page/widgets/table.js').Column<BlockRow>[]} */
  const columns = [
    {
      key: 'name',
      title: 'Allocated in',
      value: ({ fn }) => run.functions[fn]?.name ?? '',
      cell: ({ fn }) =>
        fn < 0 ? span('muted', 'no instrumented function') : span('', swatch(run.functions[fn]), functionLink(run, fn)),
    },
    { key: 'peak', title: 'At the range’s peak', value: (row) => row.atPeak, unit: bytes, bar: true },
    {
      key: 'kept',
      title: 'Kept',
      hint: 'Allocated in the range and still live at its end',
      value: (row) => row.kept,
      unit: bytes,
      bar: true,
    },
    { key: 'allocs', title: 'Allocations', value: (row) => row.allocs, unit: count },
    { key: 'allocated', title: 'Allocated', value: (row) => row.allocated, unit: bytes },
  ];
  const shown = rows.filter(({ fn }) => found[fn] || !searching());
  return table(columns, shown, { sortKey: 'blocksort', sortedBy: 'peak' });
}

/** @type {(run: Run, process: number, from: number, to: number) => Child[]} */
export function heapRange(run, process, from, to) {
  const { blocks, processes } = run.data;
  const { heap } = processes[process];
  if (!heap) return [];
  const live = liveBytes(heap.curve);
  /** @param {number} value */
  const known = (value) => (Number.isNaN(value) ? null : value);
  const exact = blocks && summariseBlocks(blocks, process, from, to);
  const resolution = (to - from) / 100;
  const heading = div(
    'toolbar',
    el('strong', {}, `${moment(from, resolution)} to ${moment(to, resolution)}`),
    facts([
      ['Largest', figure(exact?.largest ?? known(live(from, to)), bytes, !exact)],
      ['Growth', figure(exact?.growth ?? known(live(to, to) - live(from, from)), signed(bytes), !exact)],
    ]),
    link({ view: 'timeline', span: spanAround(from, to), call: null }, 'Show it on the timeline'),
    span('spring'),
    button('Whole run', 'Clear the range (Esc)', () => state.go({ range: null })),
  );
  const content = exact
    ? blockTable(run, exact.rows)
    : remark(
        'To split a range by function the page needs every heap event, and it does not have them all. ' +
          'Record a short run with HPERF_EVENTS=all, or take two snapshots and compare them with hperf heap.',
      );
  return [heading, div('list spring', content)];
}
