// How evenly the ranks of a parallel job share each function's cost.
import { div, el, span } from '#page/core/dom.js';
import { count } from '#page/core/format.js';
import { matchingFunctions } from '#page/core/search.js';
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
 * @param {import('#page/model/types.js').Ranks} ranks
 * @returns {import('#page/model/types.js').View}
 */
export function ranksView(run, { list, rows }) {
  const current = () => measure((chosen('over', FIGURES) ?? FIGURES[0]).value);
  /** @param {number} row */
  const estimated = (row) => run.isSampled(current().key) && run.data.full.estimated[rows[row].fn];

  /** @param {number} row */
  function describe(row) {
    const { key, title, unit } = current();
    const { fn, spreads, values } = rows[row];
    const heading = [
      el('h1', {}, swatch(run.functions[fn]), functionLink(run, fn)),
      spreadFacts(spreads[key], unit, estimated(row)),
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
      { key: 'value', title, value: (at) => values[key][at], unit, estimated: () => estimated(row), bar: true },
    ];
    return [
      ...heading,
      section('By rank', histogram(bars), table(columns, [...list.keys()], { sortedBy: 'value', limit: MAX_LABELS })),
    ];
  }

  const split = new Split('row', rows, describe);

  function update() {
    const { key, unit } = current();
    const found = matchingFunctions(run.functions);
    /** @param {number} row */
    const spread = (row) => rows[row].spreads[key];
    /** @param {number} row */
    const info = (row) => run.functions[rows[row].fn];
    /** @type {Column<number>[]} */
    const columns = [
      {
        key: 'name',
        title: 'Function',
        value: (row) => info(row).name,
        cell: (row) => span('', swatch(info(row)), nameText(info(row)), outlierBadge(spread(row))),
      },
      {
        key: 'excess',
        title: 'Max − mean',
        hint: 'What an even share would save',
        value: (row) => spread(row).max - spread(row).mean,
        unit,
        estimated,
        bar: true,
      },
      { key: 'min', title: 'Min', value: (row) => spread(row).min, unit, estimated },
      { key: 'mean', title: 'Mean', value: (row) => spread(row).mean, unit, estimated },
      { key: 'max', title: 'Max', value: (row) => spread(row).max, unit, estimated },
    ];
    const shown = [...rows.keys()].filter((row) => found[rows[row].fn]);
    split.show({ columns, rows: shown, sortedBy: 'excess', whenEmpty: 'No function to show.' });
  }

  const folded = run.data.folded ? ' The standard library is listed apart here.' : '';
  const toolbar = div(
    'toolbar',
    segments('over', FIGURES),
    span('muted', `over ${count(list.length)} ranks. A rank that never called a function counts as 0.${folded}`),
  );
  return {
    element: div('stack', toolbar, split.element),
    update,
    key: (event) => split.key(event),
    nextMatch: (step) => split.step(step),
  };
}
