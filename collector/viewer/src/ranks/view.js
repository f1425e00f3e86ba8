// How evenly the ranks of a parallel job share each function's cost.
import { div, el, span } from '#page/core/dom.js';
import { partDoubt } from '#page/core/doubt.js';
import { count } from '#page/core/format.js';
import { matchingFunctions, unlessSearching } from '#page/core/search.js';
import { measure } from '#page/model/measures.js';
import { outlierBadge, spreadFacts } from '#page/ranks/spread.js';
import { chosen, segments } from '#page/widgets/controls.js';
import { remark, section } from '#page/widgets/figures.js';
import { histogram } from '#page/widgets/histogram.js';
import { functionLink, nameText, swatch } from '#page/widgets/links.js';
import { Split } from '#page/widgets/split.js';
import { table } from '#page/widgets/table.js';

/** @import { Run } from '#page/model/run.js' */
/** @import { Column } from '#page/widgets/table.js' */

const FIGURES = [
  { value: 'self-ns', label: 'Self time' },
  { value: 'total-ns', label: 'Total time' },
  { value: 'calls', label: 'Calls' },
];
const MAX_LABELS = 16;

/**
 * @param {Run} run
 * @returns {import('#page/model/types.js').View}
 */
export function ranksView(run) {
  const ranks = () => /** @type {import('#page/model/types.js').Ranks} */ (run.totals.ranks);
  const { list } = ranks();
  const current = () => measure((chosen('over', FIGURES) ?? FIGURES[0]).value);
  /** @type {Map<number, import('#page/model/types.js').RankRow>} */
  let rows = new Map();
  /** @param {number} fn */
  const rowOf = (fn) => /** @type {import('#page/model/types.js').RankRow} */ (rows.get(fn));
  /** @param {number} fn */
  const doubt = (fn) => partDoubt(run.doubt(current().key, fn));

  /** @param {number} fn */
  function describe(fn) {
    const { key, title, unit } = current();
    const { spreads, values } = rowOf(fn);
    const heading = [
      el('h1', {}, swatch(run.functions[fn]), functionLink(run, fn)),
      spreadFacts(spreads[key], unit, doubt(fn)),
    ];
    if (!values) return [...heading, remark('This page has each rank’s value only for the costliest functions.')];
    const bars = list.map(({ number }, at) => ({
      amount: values[key][at],
      title: `Rank ${number}: ${unit(values[key][at])}`,
      label: at % Math.ceil(list.length / MAX_LABELS) === 0 ? String(number) : undefined,
      highlight: number === spreads[key].outlier,
    }));
    /** @type {Column<number>[]} */
    const columns = [
      { key: 'rank', title: 'Rank', value: (at) => `rank ${list[at].number}` },
      { key: 'host', title: 'Host', value: (at) => list[at].host },
      { key: 'value', title, value: (at) => values[key][at], unit, doubt: () => doubt(fn), bar: true },
    ];
    return [
      ...heading,
      section('By rank', histogram(bars), table(columns, [...list.keys()], { sortedBy: 'value', limit: MAX_LABELS })),
    ];
  }

  const split = new Split('row', describe);

  function update() {
    const { key, unit } = current();
    rows = new Map(ranks().rows.map((row) => [row.fn, row]));
    const found = matchingFunctions(run.functions);
    /** @param {number} fn */
    const spread = (fn) => rowOf(fn).spreads[key];
    /** @param {number} fn */
    const info = (fn) => run.functions[fn];
    /** @type {Column<number>[]} */
    const columns = [
      {
        key: 'name',
        title: 'Function',
        value: (fn) => info(fn).name,
        cell: (fn) => span('', swatch(info(fn)), nameText(info(fn)), outlierBadge(spread(fn))),
      },
      {
        key: 'excess',
        title: 'Max − mean',
        hint: 'What an even share would save',
        value: (fn) => spread(fn).max - spread(fn).mean,
        unit,
        doubt,
        bar: true,
      },
      { key: 'min', title: 'Min', value: (fn) => spread(fn).min, unit, doubt },
      { key: 'mean', title: 'Mean', value: (fn) => spread(fn).mean, unit, doubt },
      { key: 'max', title: 'Max', value: (fn) => spread(fn).max, unit, doubt },
    ];
    const shown = [...rows.keys()].filter((fn) => found[fn]);
    split.show({
      columns,
      rows: shown,
      sortedBy: 'excess',
      whenEmpty: unlessSearching('Ranks are compared by their calls. Build the program with -finstrument-functions.'),
    });
  }

  const toolbar = div(
    'toolbar',
    segments('over', FIGURES),
    span('muted', `over ${count(list.length)} ranks. A rank that never called a function counts as 0.`),
  );
  return {
    element: div('stack', toolbar, split.element),
    update,
    key: (event) => split.key(event),
    nextMatch: (step) => split.step(step),
  };
}
