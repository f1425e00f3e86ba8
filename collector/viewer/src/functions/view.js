import { div, fill, span } from '#page/core/dom.js';
import { matchingFunctions, searching } from '#page/core/search.js';
import { functionDetail } from '#page/functions/detail.js';
import { metric, metricKeys } from '#page/model/measures.js';
import { chosen, segments } from '#page/widgets/controls.js';
import { nameText, placeNote, swatch } from '#page/widgets/links.js';
import { Split } from '#page/widgets/split.js';

/** @import { Run } from '#page/model/run.js' */

/**
 * The sets of columns. The first key of each is its default order.
 * @param {Run} run
 */
function columnSets(run) {
  const { heap, counters } = run.data;
  const { figures } = run.totals;
  /** @type {(sources: string[], first: string[]) => string[]} */
  const keysOf = (sources, first) =>
    metricKeys(({ key, source, listed }) => listed && sources.includes(source) && key in figures, first);
  const times = keysOf(['calls', 'times'], ['self-ns', 'total-ns', 'calls', 'p50-ns', 'p99-ns']);
  if (heap) times.push('allocs');
  const memory = keysOf(['heap'], ['alloc-bytes', 'allocs', 'peak-bytes']);
  const counted = keysOf(
    ['counters'],
    counters.map(({ name }) => name),
  );
  return [
    { value: 'time', label: 'Time', keys: times, shown: run.timed || !heap },
    { value: 'memory', label: 'Memory', keys: memory, shown: heap !== null },
    {
      value: 'counters',
      label: 'Counters',
      keys: ['self-ns', ...counted],
      shown: run.timed && counters.length > 0,
    },
  ].filter(({ shown }) => shown);
}

/**
 * @param {Run} run
 * @returns {import('#page/model/types.js').View}
 */
export function functionsView(run) {
  const sets = columnSets(run);
  const split = new Split('fn', run.functions, (fn) => functionDetail(run, fn));
  const legend = span('matches muted');
  const toolbar = div('toolbar', segments('columns', sets, { fnsort: null }), legend);

  function update() {
    const { keys } = chosen('columns', sets) ?? sets[0];
    const found = matchingFunctions(run.functions);
    const rows = run.listed.filter((fn) => found[fn]);
    /** @type {import('#page/widgets/table.js').Column<number>[]} */
    const columns = keys.map((key) => ({
      ...run.measure(key),
      value: (fn) => run.figure(key, fn),
      estimated: (fn) => !metric(key).ofSingleCalls && run.isEstimate(key, fn),
      mark: (fn) => (key === 'self-ns' && run.functions[fn].tooShort ? '*' : ''),
      bar: key === keys[0],
    }));
    columns.unshift({
      key: 'name',
      title: 'Function',
      value: (fn) => run.functions[fn].name,
      cell(fn) {
        const info = run.functions[fn];
        return span('', swatch(info), nameText(info), placeNote(info));
      },
    });
    split.show({
      columns,
      rows,
      sortedBy: keys[0],
      whenEmpty: searching() ? 'No function matches the search.' : 'This run has no functions.',
    });
    const marks = [
      rows.some((fn) => run.totals.estimated[fn]) && '~ estimated: every call was counted, some were timed',
      rows.some((fn) => run.functions[fn].tooShort) && '* too short to time: the hooks take longer',
    ];
    fill(legend, marks.filter(Boolean).join(' · '));
  }

  return {
    element: div('stack', toolbar, split.element),
    update,
    key: (event) => split.key(event),
    nextMatch: (step) => split.step(step),
  };
}
