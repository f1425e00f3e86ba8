import { div, fill, span } from '#page/core/dom.js';
import { STANDINGS } from '#page/core/doubt.js';
import { matchingFunctions, searching, unlessSearching } from '#page/core/search.js';
import { state } from '#page/core/state.js';
import { functionDetail } from '#page/functions/detail.js';
import { metricKeys } from '#page/model/measures.js';
import { chosen, segments } from '#page/widgets/controls.js';
import { viewWithoutData } from '#page/widgets/figures.js';
import { nameText, openBadge, placeNote, swatch } from '#page/widgets/links.js';
import { Split } from '#page/widgets/split.js';

/** @import { Run } from '#page/model/run.js' */

/**
 * The sets of columns. The first key of each is its default order.
 * @param {Run} run
 */
function columnSets(run) {
  const { heap, counters, samples, waits } = run.data;
  /** @type {(sources: string[], first: string[]) => string[]} */
  const keysOf = (sources, first) =>
    metricKeys(({ key, source, listed }) => (listed || first.includes(key)) && sources.includes(source), first);
  const times = keysOf(['calls', 'times'], ['self-ns', 'total-ns', 'calls', 'p50-ns', 'p99-ns']);
  const cpu = run.timed
    ? ['running-ns', 'waiting-ns', 'cpu-self-ns', 'cpu-total-ns', 'samples']
    : ['cpu-self-ns', 'cpu-total-ns', 'samples', 'blocked-ns'];
  const memory = keysOf(
    ['heap'],
    ['alloc-bytes', 'allocs', 'peak-bytes', 'lost-bytes', 'leaked-bytes', 'temporaries', 'mapped-bytes'],
  );
  const counted = keysOf(
    ['counters'],
    counters.map(({ name }) => name),
  );
  const sets = [
    { value: 'time', label: 'Time', keys: [...times, 'allocs'], shown: run.timed },
    { value: 'cpu', label: 'CPU and waits', keys: cpu, shown: samples !== null || waits !== null },
    { value: 'memory', label: 'Memory', keys: memory, shown: heap !== null },
    { value: 'counters', label: 'Counters', keys: ['self-ns', ...counted], shown: run.timed && counters.length > 0 },
  ].filter(({ shown }) => shown);
  // Without hooks or samples, the heap says most.
  return run.timed || run.sampled ? sets : sets.reverse();
}

/**
 * @param {Run} run
 * @returns {import('#page/model/types.js').View}
 */
export function functionsView(run) {
  const sets = columnSets(run);
  if (sets.length === 0)
    return viewWithoutData(
      'No function was recorded',
      'Run the program with HPERF_SAMPLE=on, or build it with -finstrument-functions.',
    );
  const split = new Split('fn', (fn) => functionDetail(run, fn));
  const legend = span('matches muted');
  const toolbar = div('toolbar', segments('columns', sets, { fnsort: null }), legend);

  function update() {
    const keys = (chosen('columns', sets) ?? sets[0]).keys.filter((key) => run.sum(key) !== null);
    const found = matchingFunctions(run.functions);
    const rows = run.listed(keys).filter((fn) => found[fn]);
    // A link may lead to a function that has none of these costs.
    const wanted = state.index('fn', run.functions);
    if (found[wanted] && !searching() && !rows.includes(wanted)) rows.push(wanted);
    /** @type {import('#page/widgets/table.js').Column<number>[]} */
    const columns = keys.map((key) => ({
      ...run.measure(key),
      value: (fn) => run.figure(key, fn),
      doubt: (fn) => run.doubt(key, fn),
      mark: (fn) => (key === 'self-ns' && run.functions[fn].tooShort ? '*' : ''),
      bar: key === keys[0],
    }));
    columns.unshift({
      key: 'name',
      title: 'Function',
      value: (fn) => run.functions[fn].name,
      cell(fn) {
        const info = run.functions[fn];
        return span('', swatch(info), nameText(info), openBadge(run, fn), placeNote(info));
      },
    });
    const whenEmpty = unlessSearching(`No function has any of these in this ${state.flag('range') ? 'range' : 'run'}.`);
    split.show({ columns, rows, sortedBy: keys[0], whenEmpty });
    const standings = new Set(
      keys.flatMap((key) => rows.map((fn) => run.doubt(key, fn))).map((doubt) => (doubt ? String(doubt.standing) : '')),
    );
    const marks = Object.entries(STANDINGS).flatMap(([name, { sign, meaning }]) =>
      standings.has(name) ? [`${sign} ${meaning}`] : [],
    );
    if (keys.includes('self-ns') && rows.some((fn) => run.functions[fn].tooShort)) marks.push('* too short to time');
    fill(legend, marks.join(' · '));
  }

  return {
    element: div('stack', toolbar, split.element),
    update,
    key: (event) => split.key(event),
    nextMatch: (step) => split.step(step),
  };
}
