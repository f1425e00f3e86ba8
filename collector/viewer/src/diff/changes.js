// The table of what changed in each function.
import { el, span } from '#page/core/dom.js';
import { percent, signed, time } from '#page/core/format.js';
import { matcher, searchTexts, unlessSearching } from '#page/core/search.js';
import { state } from '#page/core/state.js';
import { measure, metric, metricKeys } from '#page/model/measures.js';
import { badge, figure } from '#page/widgets/figures.js';
import { nameText, placeNote } from '#page/widgets/links.js';
import { table } from '#page/widgets/table.js';

/** @import { Change, DiffData, FunctionDiff, Spread } from '#page/model/types.js' */
/** @import { Column } from '#page/widgets/table.js' */

/** @type {Record<string, string>} */
const VERDICTS = {
  noise: 'Within the noise.',
  unverified: 'One run a side cannot tell this from noise.',
};

/** @param {Change} change */
const deltaOf = ({ before, after }) => (before === null || after === null ? null : after - before);

/** @type {(before: number, after: number) => string} */
export const relative = (before, after) =>
  before === 0 ? (after === 0 ? '' : 'new') : signed(percent)((after - before) / before);

/**
 * A difference, red if it is for the worse and blue if not. What `hperf diff` does not list is grey.
 * @type {(change: Change, key: string) => HTMLElement}
 */
export function delta(change, key) {
  const { unit } = measure(key);
  const { before, after, noise, verdict, notable, doubt } = change;
  const difference = figure(deltaOf(change), signed(unit), before !== after && doubt);
  if (before === null || after === null) return difference;
  const spread = noise ? ` ± ${unit(noise)}` : '';
  difference.title = `${unit(before)} → ${unit(after)}${spread}. ${VERDICTS[verdict] ?? ''}`;
  const className = !notable ? 'muted' : after > before !== metric(key).lessIsWorse ? 'grew' : 'shrank';
  const aside = notable ? relative(before, after) : verdict === 'noise' && 'noise';
  return el('span', { className }, difference, aside && span('aside', aside));
}

/** @type {(key: 'ranksBefore' | 'ranksAfter', title: string) => Column<FunctionDiff>} */
function rankColumn(key, title) {
  /** @param {Spread | null} spread */
  const text = (spread) => (spread ? [spread.min, spread.mean, spread.max].map(time).join(' / ') : '');
  return {
    key,
    title,
    hint: 'Self time over ranks: min / mean / max',
    unit: time,
    value: (row) => row[key]?.max ?? null,
    cell: (row) => text(row[key]),
  };
}

/** @type {(diff: DiffData, sortedBy: string) => HTMLElement} */
export function changeTable({ functions, overall }, sortedBy) {
  const matches = matcher();
  const keys = metricKeys(
    ({ key }) =>
      key in overall &&
      functions.some(
        ({ changes }) =>
          key in changes && deltaOf(changes[key]) !== null && (changes[key].before || changes[key].after),
      ),
    [sortedBy, 'self-ns', 'cpu-self-ns', 'calls', 'allocs', 'alloc-bytes', 'temporaries', 'peak-bytes'],
  );
  const rows = functions.filter(
    (row) => matches(...searchTexts(row)) && (state.flag('unchanged') || keys.some((key) => row.changes[key].notable)),
  );
  /** @type {Column<FunctionDiff>[]} */
  const columns = [
    {
      key: 'name',
      title: 'Function',
      value: (row) => row.name,
      cell: (row) =>
        span(
          '',
          nameText(row),
          !row.inBefore && badge('new', 'Only after'),
          !row.inAfter && badge('gone', 'Only before'),
          placeNote(row),
        ),
    },
    ...keys.map((key) => ({
      ...measure(key),
      value: (/** @type {FunctionDiff} */ row) => Math.abs(Number(deltaOf(row.changes[key]))),
      cell: (/** @type {FunctionDiff} */ row) => delta(row.changes[key], key),
    })),
  ];
  if (functions.some((row) => row.ranksBefore || row.ranksAfter)) {
    columns.push(rankColumn('ranksBefore', 'Ranks before'), rankColumn('ranksAfter', 'Ranks after'));
  }
  /** @param {FunctionDiff} row */
  const onPick = ({ name }) => state.go({ q: state.text('q') === name ? null : name });
  return table(columns, rows, {
    sortKey: 'sort',
    sortedBy,
    onPick,
    whenEmpty: unlessSearching('No function changed.'),
  });
}
