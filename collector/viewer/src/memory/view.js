import { div, fill, span } from '#page/core/dom.js';
import { bytes, count, plural } from '#page/core/format.js';
import { matchingFunctions, searching, unlessSearching } from '#page/core/search.js';
import { HeapChart } from '#page/memory/curve.js';
import { heapRange } from '#page/memory/range.js';
import { leakKey, rankedSites, rankingsOf, siteCost, wholeCost } from '#page/memory/rankings.js';
import { runtimeBadge, siteDetail } from '#page/memory/site.js';
import { measure } from '#page/model/measures.js';
import { chosenRange } from '#page/range/chosen.js';
import { checkbox, chosen, segments, select } from '#page/widgets/controls.js';
import { facts, figure, remark, viewWithoutData } from '#page/widgets/figures.js';
import { nameText, placeNote, swatch } from '#page/widgets/links.js';
import { Split } from '#page/widgets/split.js';

/** @import { Run } from '#page/model/run.js' */
/** @import { Heap } from '#page/model/types.js' */

/** @type {(run: Run, heap: Heap) => HTMLElement} */
function heapFacts(run, heap) {
  const { peakError = 0, residentPeak = null } = run.data.processes[run.heapProcess].heap ?? {};
  /** @type {(key: string) => [string, HTMLElement]} */
  const fact = (key) => [measure(key).title, figure(wholeCost(run, heap, key), measure(key).unit)];
  const leaks = leakKey(heap) === 'lost-bytes' ? ['lost-bytes', 'reachable-bytes'] : ['leaked-bytes', 'leaks'];
  return facts([
    [
      run.data.processes.length > 1 ? 'Peak of this process' : 'Peak',
      span('', fact('peak-bytes')[1], peakError > 0 && span('muted', ` ± ${bytes(peakError)}`)),
    ],
    Boolean(heap.totals['mapped-bytes']) && fact('mapped-peak-bytes'),
    residentPeak !== null && ['Resident at most', figure(residentPeak, bytes)],
    ...leaks.map(fact),
    heap.runtime.leaks > 0 && ['Kept by the runtime', figure(heap.runtime['leaked-bytes'], bytes)],
    ...['allocs', 'alloc-bytes', 'temporaries'].map(fact),
    ['Frees', figure(heap.frees, count)],
    heap.unknownFrees > 0 && ['Frees of unknown blocks', figure(heap.unknownFrees, count)],
  ]);
}

/** @type {(run: Run, heap: Heap, ranking: import('#page/memory/rankings.js').Ranking) => import('#page/widgets/split.js').Listing} */
function siteListing(run, heap, { keys, whenEmpty }) {
  const { sites, omittedSites } = heap;
  const found = matchingFunctions(run.functions);
  const rows = rankedSites(run, heap, keys[0]).filter(
    (site) =>
      found[sites[site].place.fn] || sites[site].stacks.some(({ places }) => places.some(({ fn }) => found[fn])),
  );
  const several = run.data.processes.length > 1;
  /** @type {import('#page/widgets/table.js').Column<number>[]} */
  const columns = keys.map((key) => ({
    ...measure(key),
    value: (site) => siteCost(run, sites[site], key),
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
  const reason = run.data.processes.find((process) => process.heap?.notSearched)?.heap?.notSearched;
  const footer = div(
    'below',
    keys[0] === 'leaked-bytes' && reason && remark(`Lost blocks cannot be told from kept ones: ${reason}.`),
    several && remark('The peak is that of the process whose curve shows. The other figures are of all processes.'),
    omittedSites > 0 &&
      remark(`This page leaves out ${plural(omittedSites, 'smaller site')}. The totals include them.`),
  );
  return { columns, rows, sortedBy: keys[0], whenEmpty: unlessSearching(whenEmpty), footer };
}

/** @type {(run: Run, heap: Heap) => import('#page/model/types.js').View} */
function heapView(run, heap) {
  const { processes } = run.data;
  const withHeap = [...processes.keys()].filter((at) => processes[at].heap);
  /** @param {number} at */
  const size = (at) => (at === heap.peakProcess ? Infinity : Number(processes[at].heap?.peakBytes));
  const choices = withHeap
    .sort((left, right) => size(right) - size(left))
    .map((at) => ({ value: String(at), label: run.processName(at) }));
  const curves = processes.flatMap(({ heap: own }) => (own?.curve.time.length ? [own.curve] : []));
  const rankings = rankingsOf(heap);
  const ranking = () => chosen('sites', rankings) ?? rankings[0];
  const chart = new HeapChart(run.data.duration);
  const split = new Split('site', (site) => siteDetail(run, heap.sites[site], ranking().keys[0]));
  const [figures, hint, lower] = [div(''), span('matches'), div('stack lower')];
  const head = div(
    'toolbar',
    figures,
    span('spring'),
    choices.length > 1 && select('Process', 'process', choices),
    curves.some(({ resident }) => resident.some(Boolean)) &&
      checkbox('Resident size', 'resident', 'Also draw all the memory that the process held'),
  );
  const toolbar = div('toolbar', segments('sites', rankings, { site: null, sitesort: null }), hint);

  function update() {
    const [own, range] = [processes[run.heapProcess].heap, chosenRange()];
    fill(figures, heapFacts(run, heap));
    if (own) chart.show(own);
    if (range) return fill(lower, ...heapRange(run, range));
    if (!lower.contains(toolbar)) fill(lower, toolbar, split.element);
    const listing = siteListing(run, heap, ranking());
    split.show(listing);
    fill(
      hint,
      searching() ? plural(listing.rows.length, 'matching site') : span('muted', 'Drag on the curve to choose a range'),
    );
  }

  return {
    element: div('stack', head, curves.length > 0 && chart.element, lower),
    update,
    key: (event) => !chosenRange() && split.key(event),
    nextMatch: (step) => split.step(step),
  };
}

/** @param {Run} run */
export const memoryView = (run) =>
  run.data.heap
    ? heapView(run, run.data.heap)
    : viewWithoutData('The heap was not recorded', 'Run the program with HPERF_HEAP=on, which is the default.');
