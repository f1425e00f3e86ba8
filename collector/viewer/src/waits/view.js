// Who waited, for what, and who kept them waiting: the answers of `hperf waits`.
import { div, el, fill, span } from '#page/core/dom.js';
import { count, time } from '#page/core/format.js';
import { matcher, searchTexts, unlessSearching } from '#page/core/search.js';
import { state } from '#page/core/state.js';
import { waitGroups } from '#page/range/waits.js';
import { waitDetail } from '#page/waits/detail.js';
import { livesTable } from '#page/waits/lives.js';
import { deadlockCards, openWait } from '#page/waits/stood.js';
import { chosen, segments } from '#page/widgets/controls.js';
import { section, viewWithoutData } from '#page/widgets/figures.js';
import { nameText, placeNote, swatch, threadLink } from '#page/widgets/links.js';
import { Split } from '#page/widgets/split.js';
import { table } from '#page/widgets/table.js';

/** @import { Run } from '#page/model/run.js' */
/** @import { Place } from '#page/model/types.js' */
/** @import { Column } from '#page/widgets/table.js' */

const SHOWN_THREADS = 16;
const LISTS = [
  { value: 'delaying', label: 'Waits that delay work' },
  { value: 'all', label: 'All waits' },
];

/** @param {Run} run */
function blockedAtEnd(run) {
  const { threads, waits, snapshot } = run.data;
  const told = new Set(waits?.deadlocks.flat());
  const rows = run.threadOrder.filter((thread) => threads[thread].stood?.wait && !told.has(thread));
  /** @type {Column<number>[]} */
  const columns = [
    {
      key: 'name',
      title: 'Thread',
      value: () => '',
      cell: (thread) => span('', threadLink(run, thread), ' ', openWait(run, thread)),
    },
  ];
  return (
    rows.length > 0 &&
    section(snapshot ? 'Blocked now' : 'Blocked at the end', table(columns, rows, { limit: SHOWN_THREADS }))
  );
}

/**
 * @param {Run} run
 * @returns {import('#page/model/types.js').View}
 */
export function waitsView(run) {
  const { waits } = run.data;
  if (!waits)
    return viewWithoutData('Waits were not recorded', 'Run the program with HPERF_WAITS=on, which is the default.');
  const lists = waits.groups.some(({ delaysWork }) => delaysWork) ? LISTS : LISTS.slice(1);
  const rangeChanged = state.watch('range');
  let groups = waitGroups(run);
  const split = new Split('group', (group) => waitDetail(run, groups[group], group));
  const deadlocks = div('deadlocks');

  /** @param {Place} place */
  const placeText = (place) =>
    span('', swatch(run.functions[place.fn]), nameText(run.functions[place.fn]), placeNote(place));
  /** @type {Column<number>[]} */
  const columns = [
    {
      key: 'name',
      title: 'Waited in',
      value: (at) => run.functions[Number(groups[at].place?.fn)]?.name ?? '',
      cell: (at) => (groups[at].place ? placeText(groups[at].place) : span('muted', 'not known')),
    },
    { key: 'awaited', title: 'For', value: (at) => groups[at].awaited },
    {
      key: 'cause',
      title: 'Kept waiting by',
      value: (at) => run.functions[groups[at].causes[0]?.place.fn]?.name ?? null,
      cell: (at) => groups[at].causes.length > 0 && placeText(groups[at].causes[0].place),
    },
    {
      key: 'total',
      title: 'Total',
      value: (at) => groups[at].total,
      doubt: (at) => groups[at].doubt,
      unit: time,
      bar: true,
    },
    { key: 'count', title: 'Count', value: (at) => groups[at].count, unit: count },
    { key: 'max', title: 'Longest', value: (at) => groups[at].max, doubt: (at) => groups[at].doubt, unit: time },
  ];

  function update() {
    if (rangeChanged()) groups = waitGroups(run);
    const all = chosen('waits', lists)?.value === 'all';
    const matches = matcher();
    /** @param {Place | null} place */
    const texts = (place) => (place ? searchTexts(run.functions[place.fn]) : []);
    const rows = [...groups.keys()].filter((at) => {
      const { place, awaited, causes, delaysWork, total, count: times } = groups[at];
      return (
        (total > 0 || times) &&
        (all || delaysWork) &&
        matches(awaited, ...texts(place), ...causes.flatMap((cause) => texts(cause.place)))
      );
    });
    const footer = div('below', blockedAtEnd(run), section('Each thread’s life', livesTable(run, SHOWN_THREADS)));
    fill(deadlocks, ...deadlockCards(run));
    split.show({
      columns,
      rows,
      sortedBy: 'total',
      whenEmpty: unlessSearching(all ? 'No thread waited.' : 'No wait delayed any work.'),
      footer,
    });
  }

  const toolbar = div(
    'toolbar',
    segments('waits', lists),
    lists.length === 1 && el('span', { className: 'muted' }, 'No wait delayed any work.'),
  );
  return {
    element: div('stack', deadlocks, toolbar, split.element),
    update,
    key: (event) => split.key(event),
    nextMatch: (step) => split.step(step),
  };
}
