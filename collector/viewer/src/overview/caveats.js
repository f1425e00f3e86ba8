// What the reader must know before trusting the figures: crashes, imbalance, and what is missing.
import { el } from '#page/core/dom.js';
import { count, percent, plural, time } from '#page/core/format.js';
import { stackList } from '#page/memory/site.js';
import { link } from '#page/widgets/controls.js';
import { remark, warning } from '#page/widgets/figures.js';
import { functionLink } from '#page/widgets/links.js';

/** @import { Child } from '#page/core/dom.js' */
/** @import { Run } from '#page/model/run.js' */

const MAX_ENDINGS = 4;
const MAX_STACKS = 4;
const MAX_FRAMES = 16;
const NOTABLE_LIBRARY_SHARE = 0.25;

/** @type {(run: Run, thread: number) => Child[]} */
function openStack(run, thread) {
  const { open } = run.data.threads[thread];
  const places = open
    .slice(-MAX_FRAMES)
    .reverse()
    .map((fn) => ({ fn, file: run.functions[fn].file, line: run.functions[fn].line, inlined: false }));
  return [
    remark(`Open calls in ${run.threadName(thread)}, innermost first:`),
    stackList(run, places, open.length > MAX_FRAMES, false),
  ];
}

/** @param {Run} run */
export function abruptEndings(run) {
  const { processes, threads } = run.data;
  const ended = [...processes.keys()].filter((process) => processes[process].abrupt);
  const cards = ended.slice(0, MAX_ENDINGS).map((process) => {
    const { ending, endingThread } = processes[process];
    const own = run.threadOrder.filter(
      (thread) => threads[thread].process === process && threads[thread].open.length > 0,
    );
    const culprit = own.filter((thread) => threads[thread].id === endingThread);
    const stacks = (culprit.length > 0 ? culprit : own.slice(0, MAX_STACKS)).flatMap((thread) =>
      openStack(run, thread),
    );
    return el(
      'section',
      { className: 'card ending' },
      el('h2', {}, `${run.processName(process)} ${ending}`),
      ...stacks,
    );
  });
  return [
    ...cards,
    ended.length > MAX_ENDINGS &&
      warning(`${plural(ended.length - MAX_ENDINGS, 'more process', 'more processes')} did not exit.`),
  ];
}

/** @type {(run: Run) => Child} */
function imbalance(run) {
  const { ranks } = run.data;
  const row = ranks?.rows.findIndex(({ fn }) => fn === ranks.worst) ?? -1;
  if (!ranks || row < 0) return false;
  const { fn, spreads } = ranks.rows[row];
  const { outlier, max, mean } = spreads['self-ns'];
  return warning(
    `Rank ${outlier} spends ${time(max)} in `,
    functionLink(run, fn),
    `, against a mean of ${time(mean)}. `,
    link({ view: 'ranks', over: null, row }, 'Compare the ranks'),
  );
}

/** @type {(run: Run) => Child} */
function foldedLibrary(run) {
  const { full } = run.data;
  if (run.totals === full || !run.timed) return false;
  const inside = run.functions.reduce(
    (sum, { plumbing }, fn) => sum + (plumbing ? Number(full.figures['self-ns'][fn]) : 0),
    0,
  );
  const share = inside / run.sum('self-ns');
  return (
    share >= NOTABLE_LIBRARY_SHARE &&
    remark(
      `${percent(share)} of the time is in the standard library, and counts as its callers’ own. `,
      link({ library: true }, 'Show the library'),
    )
  );
}

/** @param {Run} run */
export function caveats(run) {
  const { threads, processes, heap, remarks, snapshot, raw } = run.data;
  const dropped = threads.reduce((sum, thread) => sum + thread.droppedEvents, 0);
  const omitted = threads.reduce((sum, thread) => sum + thread.omittedCalls, 0);
  const merged = run.totals.threads.filter((share) => !share).length;
  return [
    imbalance(run),
    ...remarks.map((sentence) => warning(sentence)),
    snapshot &&
      remark('This is a snapshot of a running program. Its “leaks” are the blocks that were live at that moment.'),
    !snapshot &&
      heap !== null &&
      processes.some(({ abrupt }) => abrupt) &&
      remark('The “leaks” of a process that did not exit are the blocks that were live when it ended.'),
    raw && remark('Times include the profiler’s own cost.'),
    run.totals.estimated.includes(true) &&
      remark('Times marked ~ are estimates: every call was counted, but tiny ones were timed only now and then.'),
    dropped > 0 && remark(`The timeline leaves out ${plural(dropped, 'event')}. The totals include them.`),
    omitted > 0 &&
      remark(
        `To stay small, this page leaves the ${count(omitted)} shortest calls off the timeline. The totals include them.`,
      ),
    merged > 0 &&
      remark(
        `To stay small, this page has no separate flame graph for ${plural(merged, 'thread')}. The totals include them.`,
      ),
    foldedLibrary(run),
  ];
}
