// Everything about the waits of one place for one object.
import { el, span } from '#page/core/dom.js';
import { count, moment, percent, time } from '#page/core/format.js';
import { state } from '#page/core/state.js';
import { chosenRange } from '#page/range/chosen.js';
import { waitsIn } from '#page/range/waits.js';
import { causeOf } from '#page/timeline/selection.js';
import { link } from '#page/widgets/controls.js';
import { badge, facts, figure, remark, section } from '#page/widgets/figures.js';
import { placeLink, sourcePath, waitOnTimeline } from '#page/widgets/links.js';
import { lineSource } from '#page/widgets/source.js';
import { stackList } from '#page/widgets/stack.js';
import { table } from '#page/widgets/table.js';

/** @import { Child } from '#page/core/dom.js' */
/** @import { Run } from '#page/model/run.js' */
/** @import { WaitAt, waitGroups } from '#page/range/waits.js' */
/** @import { Column } from '#page/widgets/table.js' */
/** @typedef {ReturnType<typeof waitGroups>[number]} Group */

const SHORT_LIST = 6;
const LONGEST = 50;

/** @type {(run: Run, group: Group) => HTMLElement} */
function causeTable(run, { causes, total, causeDoubt }) {
  /** @type {Column<Group['causes'][number]>[]} */
  const columns = [
    { key: 'name', title: 'Function', value: () => '', cell: ({ place }) => placeLink(run, place) },
    { key: 'total', title: 'For', value: (cause) => cause.total, unit: time, doubt: () => causeDoubt, bar: true },
    { key: 'share', title: 'Share', value: (cause) => cause.total / (total || 1), unit: percent },
  ];
  return table(columns, causes, { limit: SHORT_LIST });
}

/** @type {(run: Run, index: number) => HTMLElement} */
function longestWaits(run, index) {
  /** @param {WaitAt} wait */
  const duration = ({ thread, event }) => run.waitLane(thread).columns.offCpu[event];
  /** @param {WaitAt} wait */
  const isOpen = ({ thread, event }) => run.waitLane(thread).open === event;
  /** @param {WaitAt} wait */
  const causer = ({ thread, event }) => {
    const cause = causeOf(run, thread, event);
    return cause ? run.threadName(cause.thread) : '';
  };
  const rows = waitsIn(run, run.threadOrder, chosenRange() ?? [-Infinity, Infinity])
    .filter(({ group }) => group === index)
    .sort((left, right) => duration(right) - duration(left))
    .slice(0, LONGEST);
  /** @type {Column<WaitAt>[]} */
  const columns = [
    {
      key: 'thread',
      title: 'Thread',
      value: () => '',
      cell: (wait) =>
        span(
          '',
          link(waitOnTimeline(run, wait.thread, wait.event), run.threadName(wait.thread)),
          isOpen(wait) && badge('open', 'It had not ended'),
        ),
    },
    ...(rows.some(causer) ? [{ key: 'cause', title: 'Kept waiting by', value: causer }] : []),
    {
      key: 'start',
      title: 'At',
      value: ({ thread, event }) => run.waitLane(thread).columns.start[event],
      unit: (ns) => moment(ns, run.data.duration / 1000),
    },
    {
      key: 'duration',
      title: 'Waited',
      value: duration,
      unit: time,
      doubt: (wait) => isOpen(wait) && run.endDoubt(wait.thread),
      bar: true,
    },
  ];
  const onPick = (/** @type {WaitAt} */ { thread, event }) => state.go(waitOnTimeline(run, thread, event));
  return table(columns, rows, { limit: SHORT_LIST, onPick, whenEmpty: 'The timeline has none of them.' });
}

/** @type {(run: Run, group: Group, index: number) => Child[]} */
export function waitDetail(run, group, index) {
  const { kind, awaited, place, stack, causes, doubt } = group;
  return [
    el('h1', {}, `Waits for ${awaited}`),
    place
      ? el('p', {}, placeLink(run, place))
      : remark('Blocked in stdio, a page fault or a raw system call, for example.'),
    place && sourcePath(place),
    facts([
      ['Total', figure(group.total, time, doubt)],
      place !== null && ['Count', figure(group.count, count)],
      place !== null && ['Longest', figure(group.max, time, doubt)],
    ]),
    group.idle && remark('This is where its thread waits when it has nothing to do.'),
    causes.length > 0 && section(kind === 'lock' ? 'Held by' : 'Woken by', causeTable(run, group)),
    section('Longest waits', longestWaits(run, index)),
    place?.line ? section('Source', lineSource(run, place)) : false,
    stack && section('Stack', stackList(run, stack)),
  ];
}
