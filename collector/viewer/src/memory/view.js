import { div, fill, span } from '#page/core/dom.js';
import { bytes, count, plural } from '#page/core/format.js';
import { matcher, searching } from '#page/core/search.js';
import { state } from '#page/core/state.js';
import { HeapChart } from '#page/memory/curve.js';
import { heapRange } from '#page/memory/range.js';
import { RANKINGS, ownLeaks, rankedSites } from '#page/memory/rankings.js';
import { runtimeBadge, siteDetail } from '#page/memory/site.js';
import { measure } from '#page/model/measures.js';
import { SUMMARY_DELAY_MS, chosenRange } from '#page/widgets/time_range.js';
import { checkbox, chosen, segments, select } from '#page/widgets/controls.js';
import { emptyView, facts, figure, remark } from '#page/widgets/figures.js';
import { nameText, placeNote, swatch } from '#page/widgets/links.js';
import { Split } from '#page/widgets/split.js';

/** @import { Run } from '#page/model/run.js' */
/** @import { Heap, ProcessHeap } from '#page/model/types.js' */

/** @type {(run: Run, heap: Heap, peak: ProcessHeap | null) => HTMLElement} */
function heapFacts(run, heap, peak) {
  const { totals } = heap;
  const error = peak && peak.peakError > 0 && span('muted', ` ± ${bytes(peak.peakError)}`);
  return facts([
    [
      run.data.processes.length > 1 ? 'Peak of the largest process' : 'Peak',
      span('', figure(totals['peak-bytes'], bytes), error),
    ],
    ['Leaked', figure(ownLeaks(heap, 'leaked-bytes'), bytes)],
    ['Leaked blocks', figure(ownLeaks(heap, 'leaks'), count)],
    heap.runtime.leaks > 0 && ['Kept by the runtime', figure(heap.runtime['leaked-bytes'], bytes)],
    ['Allocations', figure(totals.allocs, count)],
    ['Allocated', figure(totals['alloc-bytes'], bytes)],
    ['Temporaries', figure(totals.temporaries, count)],
    ['Frees', figure(heap.frees, count)],
    heap.unknownFrees > 0 && ['Frees of unknown blocks', figure(heap.unknownFrees, count)],
  ]);
}

/**
 * @param {Run} run
 * @returns {import('#page/model/types.js').View}
 */
export function memoryView(run) {
  const { heap, processes } = run.data;
  if (!heap) {
    return {
      element: emptyView('The heap was not recorded', 'Run the program with HPERF_HEAP=on, which is the default.'),
      update() {},
    };
  }
  const { sites } = heap;
  const curves = processes
    .flatMap(({ heap: own }, at) =>
      own?.curve.time.length ? [{ value: String(at), label: run.processName(at), own }] : [],
    )
    .sort((left, right) => right.own.peakBytes - left.own.peakBytes);
  const ranking = () => chosen('sites', RANKINGS) ?? RANKINGS[0];
  const chart = new HeapChart(run.data.duration);
  const split = new Split('site', sites, (site) => siteDetail(run, sites[site], ranking().keys[0]));
  const matchCount = span('matches');
  const head = div(
    'toolbar',
    heapFacts(run, heap, processes[heap.peakProcess]?.heap ?? null),
    span('spring'),
    curves.length > 1 && select('Curve of', 'process', curves),
    curves.some(({ own }) => own.curve.resident.some(Boolean)) &&
      checkbox('Resident size', 'resident', 'Also draw all the memory that the process held'),
  );

  const toolbar = div('toolbar', segments('sites', RANKINGS, { site: null, sitesort: null }), matchCount);
  const lower = div('stack lower');
  let pendingSummary = 0;

  const showSites = () => {
    if (!lower.contains(toolbar)) fill(lower, toolbar, split.element);
    const { keys, whenEmpty } = ranking();
    const matches = matcher();
    /** @param {import('#page/model/types.js').Place} place */
    const isFound = ({ fn, file }) => matches(run.functions[fn].name, run.functions[fn].shortName, file);
    const rows = rankedSites(heap, keys[0]).filter(
      (site) => isFound(sites[site].place) || sites[site].stacks.some(({ places }) => places.some(isFound)),
    );
    /** @type {import('#page/widgets/table.js').Column<number>[]} */
    const columns = keys.map((key) => ({
      ...measure(key),
      value: (site) => sites[site].costs[key],
      bar: key === keys[0],
    }));
    columns.unshift({
      key: 'name',
      title: 'Allocated in',
      value: (site) => run.functions[sites[site].place.fn].name,
      cell(site) {
        const { place, runtime } = sites[site];
        const info = run.functions[place.fn];
        return span('', swatch(info), nameText(info), placeNote(place), runtime && runtimeBadge());
      },
    });
    const footer =
      heap.omittedSites > 0 &&
      remark(`This page leaves out ${plural(heap.omittedSites, 'smaller site')}. The totals include them.`);
    split.show({
      columns,
      rows,
      sortedBy: keys[0],
      whenEmpty: searching() ? 'No site matches the search.' : whenEmpty,
      footer,
    });
    fill(
      matchCount,
      searching() ? plural(rows.length, 'matching site') : span('muted', 'Drag on the curve to choose a range'),
    );
  };

  function update() {
    const curve = chosen('process', curves);
    const range = chosenRange();
    if (curve) chart.show(curve.own);
    clearTimeout(pendingSummary);
    if (!curve || !range) return showSites();
    pendingSummary = setTimeout(() => fill(lower, ...heapRange(run, Number(curve.value), ...range)), SUMMARY_DELAY_MS);
  }

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    if (!chosenRange()) return split.key(event);
    if (event.key === 'Escape') state.go({ range: null });
    return event.key === 'Escape';
  }

  return {
    element: div('stack', head, curves.length > 0 && chart.element, lower),
    update,
    key: onKey,
    nextMatch: (step) => split.step(step),
  };
}
