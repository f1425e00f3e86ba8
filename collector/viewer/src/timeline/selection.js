// The chosen call, wait or thread, and the keys that move the choice.
import { searchTexts, searchWords, searching, wordsMissingFrom } from '#page/core/search.js';
import { state } from '#page/core/state.js';
import { firstAbove } from '#page/model/bisect.js';
import { chosenRange } from '#page/range/chosen.js';
import { shownThreads } from '#page/timeline/tracks.js';
import { NO_SELECTION } from '#page/widgets/links.js';

/** @import { Changes } from '#page/core/state.js' */
/** @import { Run } from '#page/model/run.js' */
/** @import { Calls } from '#page/timeline/calls.js' */
/** @import { Viewport } from '#page/timeline/viewport.js' */
/** @typedef {{thread: number, call: number}} CallAt */

/**
 * @param {Run} run
 * @returns {CallAt | null}
 */
export function selectedCall(run) {
  const [thread, call] = state.numbers('call');
  return run.timelines[thread]?.depth[call] >= 0 ? { thread, call } : null;
}

/** @param {Run} run */
export function selectedWait(run) {
  const [thread, event] = state.numbers('wait');
  return run.data.threads[thread]?.waits?.start[event] !== undefined ? { thread, event } : null;
}

/**
 * That of the chosen call or wait, or the one that is chosen itself, or -1.
 * @param {Run} run
 */
export const selectedThread = (run) =>
  (selectedCall(run) ?? selectedWait(run))?.thread ?? state.index('track', run.data.threads);

/**
 * The interval of the chosen call, wait or range.
 * @param {Run} run
 * @returns {[number, number] | null}
 */
export function selectedInterval(run) {
  const [selected, wait] = [selectedCall(run), selectedWait(run)];
  if (selected) {
    const calls = run.timelines[selected.thread];
    return [calls.start[selected.call], calls.drawnEnd(selected.call)];
  }
  return wait ? run.waitLane(wait.thread).interval(wait.event) : chosenRange();
}

/** @type {(kind: 'call' | 'wait', thread: number, index: number) => Changes | null} */
export const choice = (kind, thread, index) => (index < 0 ? null : { ...NO_SELECTION, [kind]: `${thread}_${index}` });

/**
 * The thread that held the lock or gave the signal, and the moment at which it let the waiter go. For a wait that never
 * ended, it is the thread that holds the lock still.
 * @type {(run: Run, thread: number, event: number) => {thread: number, moment: number} | null}
 */
export function causeOf(run, thread, event) {
  const lane = run.waitLane(thread);
  const isOpen = event === lane.open;
  const other = isOpen ? (lane.thread.stood?.wait?.holders[0] ?? -1) : lane.columns.causeThread[event];
  const end = lane.columns.start[event] + lane.columns.duration[event];
  return other < 0 ? null : { thread: other, moment: isOpen ? end + run.openTail / 2 : end };
}

/**
 * To what that thread was doing meanwhile: the call that is blamed, or else its own wait, or else only its lane.
 * @type {(run: Run, thread: number, event: number) => Changes | null}
 */
export function toCause(run, thread, event) {
  const cause = causeOf(run, thread, event);
  if (!cause) return null;
  const { columns, open } = run.waitLane(thread);
  const calls = run.timelines[cause.thread];
  const blamed = run.data.waits?.causes[columns.cause[event]]?.fn;
  const during = event === open ? cause.moment : cause.moment - columns.duration[event] / 2;
  let call = calls.size > 0 ? calls.fn.lastIndexOf(Number(blamed), firstAbove(calls.start, cause.moment) - 1) : -1;
  if (!(calls.depth[call] >= 0 && calls.end(call) >= columns.start[event])) call = -1;
  const itsWait = run.waitLane(cause.thread).at(during, 0);
  const there =
    choice('call', cause.thread, call) ??
    choice('wait', cause.thread, run.waitLane(cause.thread).columns.wait[itsWait] >= 0 ? itsWait : -1) ??
    choice('call', cause.thread, calls.innermostAt(during));
  return { ...(there ?? { ...NO_SELECTION, track: cause.thread }), threads: null };
}

/**
 * The call that a key leads to from the chosen one: a neighbour, its caller or its first callee. Else -1.
 * @type {(calls: Calls, call: number, key: string) => number}
 */
function callForKey(calls, call, key) {
  if (key === ',' || key === '.') return calls.beside(call, key === '.' ? 1 : -1);
  if (key === 'ArrowUp') return calls.parent[call];
  if (key !== 'ArrowDown') return -1;
  const next = calls.depth.findIndex((depth, other) => other > call && depth >= 0);
  return calls.parent[next] === call ? next : -1;
}

/**
 * The choice that a key leads to, if any. With nothing chosen yet, it starts at the left edge of the first thread.
 * @type {(run: Run, viewport: Viewport, key: string) => Changes | null}
 */
export function choiceForKey(run, viewport, key) {
  const [selected, wait, threads] = [selectedCall(run), selectedWait(run), shownThreads(run)];
  const current = selectedThread(run);
  const thread = current < 0 ? threads[0] : current;
  if (thread === undefined) return null;
  const lane = run.waitLane(thread);
  if (key === 'n' || key === 'N') {
    const at = current < 0 ? (key === 'n' ? 0 : -1) : threads.indexOf(current) + (key === 'n' ? 1 : -1);
    return { ...NO_SELECTION, track: Number(threads.at(at % threads.length)) };
  }
  if (key === 'g') return wait && toCause(run, wait.thread, wait.event);
  const step = key === ',' || key === 'V' ? -1 : 1;
  if (key === 'v' || key === 'V' || (wait && (key === ',' || key === '.'))) {
    const from = selected ? run.timelines[thread].start[selected.call] : viewport.from;
    const before = firstAbove(lane.columns.start, from) - Number(step > 0);
    return choice('wait', thread, lane.beside(wait?.event ?? before, step));
  }
  if (selected) return choice('call', thread, callForKey(run.timelines[thread], selected.call, key));
  if (key !== ',' && key !== '.') return null;
  const { calls = [], ends = [] } = run.timelines[thread].lanes[0] ?? {};
  return choice('call', thread, calls[firstAbove(ends, viewport.from)] ?? -1);
}

/** The calls that the search finds, by their function, their label or the two together. */
export class Matches {
  /** @param {Run} run */
  constructor(run) {
    const words = searchWords();
    const missing = run.functions.map((info) => wordsMissingFrom(words, ...searchTexts(info)));
    /** For each function, whether its name is enough. */
    this.functions = missing.map(({ length }) => length === 0);
    /** @type {Map<Calls, Uint8Array>} For each call, 1 if it is found. Empty without a search. */
    this.marks = new Map();
    this.count = 0;
    this.run = run;
    for (const thread of searching() ? shownThreads(run) : []) {
      const calls = run.timelines[thread];
      const marks = new Uint8Array(calls.size);
      const { labels } = calls.columns;
      const hasLabels = Object.keys(labels).length > 0;
      for (let call = 0; call < calls.size; call++) {
        if (calls.depth[call] < 0) continue;
        const wanted = missing[calls.fn[call]];
        // A label alone finds the scope that has it, and not every call within.
        const label =
          wanted.length > 0 && hasLabels && (wanted.length < words.length ? calls.label(call) : labels[call]);
        marks[call] = Number(
          wanted.length === 0 || (Boolean(label) && wordsMissingFrom(wanted, label || '').length === 0),
        );
        this.count += marks[call];
      }
      this.marks.set(calls, marks);
    }
  }

  /**
   * The next (1) or previous (-1) match in time, wrapping round at the ends.
   * @param {CallAt | null} from
   * @param {number} step
   */
  next(from, step) {
    const { timelines } = this.run;
    /** @type {(a: CallAt, b: CallAt) => number} */
    const compare = (a, b) =>
      step *
      (timelines[a.thread].start[a.call] - timelines[b.thread].start[b.call] || a.thread - b.thread || a.call - b.call);
    /** @type {CallAt | null} */
    let first = null;
    /** @type {CallAt | null} */
    let following = null;
    for (const [thread, calls] of timelines.entries()) {
      const marks = this.marks.get(calls) ?? new Uint8Array();
      for (let call = marks.indexOf(1); call >= 0; call = marks.indexOf(1, call + 1)) {
        const match = { thread, call };
        if (!first || compare(match, first) < 0) first = match;
        if (from && compare(match, from) > 0 && (!following || compare(match, following) < 0)) following = match;
      }
    }
    return following ?? first;
  }
}
