// What the reader must know before trusting the figures: imbalance, and what is missing.
import { marked, partDoubt } from '#page/core/doubt.js';
import { count, percent, plural, time } from '#page/core/format.js';
import { link } from '#page/widgets/controls.js';
import { remark, warning } from '#page/widgets/figures.js';
import { functionLink } from '#page/widgets/links.js';

/** @import { Child } from '#page/core/dom.js' */
/** @import { Run } from '#page/model/run.js' */

const NOTABLE_LIBRARY_SHARE = 0.25;

/** @type {(run: Run) => Child} */
function imbalance(run) {
  const { ranks } = run.whole;
  const row = ranks?.rows.find(({ fn }) => fn === ranks.worst);
  if (!row) return false;
  const { outlier, max, mean } = row.spreads['self-ns'];
  const doubt = partDoubt(run.doubt('self-ns', row.fn, run.whole));
  return warning(
    `Rank ${outlier} spends ${marked(max, time, doubt)} in `,
    functionLink(run, row.fn),
    `, against a mean of ${marked(mean, time, doubt)}. `,
    link({ view: 'ranks', over: null, range: null, row: row.fn }, 'Compare the ranks'),
  );
}

/** @type {(run: Run) => Child} */
function foldedLibrary(run) {
  const { full } = run.data;
  if (run.whole === full || !run.timed) return false;
  const inside = run.functions.reduce(
    (sum, { plumbing }, fn) => sum + (plumbing ? Number(full.figures['self-ns'][fn]) : 0),
    0,
  );
  const share = inside / Number(run.sum('self-ns', full));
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
  const { threads, remarks, raw } = run.data;
  const dropped = threads.reduce((sum, thread) => sum + thread.droppedEvents, 0);
  const omitted = threads.reduce((sum, thread) => sum + thread.omittedCalls, 0);
  const merged = run.whole.threads.filter((share) => !share).length;
  return [
    imbalance(run),
    ...remarks.map((sentence) => warning(sentence)),
    raw && remark('Times include the profiler’s own cost.'),
    Object.values(run.whole.doubts['self-ns']).some(({ standing }) => standing === 'estimated') &&
      remark('Times marked ~ are estimates: every call was counted, but tiny ones were timed only now and then.'),
    dropped > 0 && run.timed && remark(`The timeline leaves out ${plural(dropped, 'event')}. The totals include them.`),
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
