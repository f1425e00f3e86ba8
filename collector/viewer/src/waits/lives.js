// How each thread spent its life.
import { span } from '#page/core/dom.js';
import { count, time } from '#page/core/format.js';
import { matcher, unlessSearching } from '#page/core/search.js';
import { lifeOf } from '#page/range/waits.js';
import { badge } from '#page/widgets/figures.js';
import { threadLink } from '#page/widgets/links.js';
import { table } from '#page/widgets/table.js';

/** @import { Run } from '#page/model/run.js' */
/** @import { Column } from '#page/widgets/table.js' */

/** @type {(run: Run, limit: number) => HTMLElement} */
export function livesTable(run, limit) {
  const { threads } = run.data;
  const matches = matcher();
  const lives = threads.map((_, thread) => lifeOf(run, thread));
  /** @type {(key: 'running' | 'preempted' | 'blocked', title: string) => Column<number>} */
  const part = (key, title) => ({
    key,
    title,
    value: (thread) => lives[thread][key],
    doubt: (thread) => lives[thread].doubt || run.endDoubt(thread),
    unit: time,
    bar: key === 'running',
  });
  const { totals, whole } = run;
  /** @type {(key: 'calls' | 'total', metric: string) => (thread: number) => number | null} */
  const ofCalls = (key, metric) => (thread) =>
    totals === whole
      ? threads[thread][key]
      : (totals.threads[thread]?.columns[metric]?.reduce((sum, value) => sum + value, 0) ?? null);
  /** @type {Column<number>[]} */
  const columns = [
    {
      key: 'name',
      title: 'Thread',
      value: (thread) => run.threadName(thread),
      cell: (thread) =>
        span(
          '',
          threadLink(run, thread),
          threads[thread].stood && badge('unfinished', 'It was still alive at the end'),
        ),
    },
    {
      key: 'life',
      title: 'Lived',
      value: (thread) => lives[thread].lived,
      doubt: (thread) => run.endDoubt(thread),
      unit: time,
    },
  ];
  if (threads.some(({ times }) => times))
    columns.push(part('running', 'Running'), part('preempted', 'Pre-empted'), part('blocked', 'Blocked'));
  if (run.timed) {
    columns.push(
      {
        key: 'calls',
        title: 'Calls',
        value: ofCalls('calls', 'calls'),
        doubt: () => totals.rangeDoubts?.calls,
        unit: count,
      },
      {
        key: 'total',
        title: 'In functions',
        value: ofCalls('total', 'self-ns'),
        doubt: (thread) => totals.rangeDoubts?.['self-ns'] || run.endDoubt(thread),
        unit: time,
      },
    );
  }
  const rows = run.threadOrder.filter(
    (thread) => matches(run.threadName(thread)) && (totals === whole || lives[thread].lived > 0),
  );
  const sortedBy = columns.some(({ key }) => key === 'running') ? 'running' : 'total';
  return table(columns, rows, {
    limit,
    sortKey: 'threadsort',
    sortedBy,
    whenEmpty: unlessSearching('None lived in this range.'),
  });
}
