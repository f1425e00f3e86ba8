// The timeline's rows from top to bottom, and which of them the reader has opened or closed.
import { state } from '#page/core/state.js';
import { LANE_HEIGHT } from '#page/timeline/lane_painter.js';
import { SAMPLES_HEIGHT, STATES_HEIGHT } from '#page/timeline/thread_painter.js';
import { NO_SELECTION } from '#page/widgets/links.js';

/** @import { Run } from '#page/model/run.js' */

/**
 * @typedef {object} Track
 * @property {'process' | 'heap' | 'thread' | 'states' | 'samples' | 'counter' | 'lanes' | 'deeper'} kind
 * @property {number} index Of the process for the first two kinds, else of the thread.
 * @property {number} y
 * @property {number} height
 * @property {string} counter
 * @property {number} levels How many lanes are drawn or, for 'deeper', are not.
 */

const HEIGHTS = {
  process: 28,
  heap: 64,
  thread: 24,
  states: STATES_HEIGHT + 3,
  samples: SAMPLES_HEIGHT + 3,
  counter: 30,
  deeper: LANE_HEIGHT,
};
const GAP = 6;

/**
 * Few threads get more lanes each.
 * @param {number} threads
 */
const laneLimit = (threads) => Math.max(Math.floor(48 / threads), 8);

/** @type {(key: 'closed' | 'deep' | 'pinned', thread: number) => void} */
export function toggleThread(key, thread) {
  const threads = new Set(state.numbers(key));
  if (!threads.delete(thread)) threads.add(thread);
  // A thread that holds the chosen call or wait is never closed.
  const closesSelection = key === 'closed' && ['call', 'wait'].some((kind) => state.numbers(kind)[0] === thread);
  if (closesSelection) threads.add(thread);
  state.adjust({ [key]: [...threads].join('_'), ...(closesSelection && { ...NO_SELECTION, track: thread }) });
}

/** @param {number} thread */
export const isClosed = (thread) =>
  state.numbers('closed').includes(thread) && !['call', 'wait'].some((kind) => state.numbers(kind)[0] === thread);

/**
 * Pinned threads come first, whatever the filter says.
 * @param {Run} run
 */
export function shownThreads(run) {
  const wanted = state.text('threads').trim().toLowerCase();
  const pinned = state.numbers('pinned').filter((thread) => thread in run.data.threads);
  const found = run.threadOrder.filter((thread) => {
    const names = `${run.threadName(thread)} ${run.processName(run.data.threads[thread].process)}`;
    return !wanted || names.toLowerCase().includes(wanted);
  });
  return [...new Set([...pinned, ...found])];
}

/**
 * @param {Run} run
 * @param {{thread: number, call: number} | null} selected Its lane always shows.
 */
export function layOutTracks(run, selected) {
  const { threads, processes } = run.data;
  const shown = shownThreads(run);
  const deep = new Set(state.numbers('deep'));
  /** @type {Track[]} */
  const tracks = [];
  const heights = { ...HEIGHTS, heap: processes.length > 1 ? HEIGHTS.counter : HEIGHTS.heap };
  let y = 0;
  /** @type {(kind: Track['kind'], index: number, more?: {counter?: string, levels?: number}) => void} */
  function add(kind, index, { counter = '', levels = 0 } = {}) {
    const height = kind === 'lanes' ? levels * LANE_HEIGHT + GAP : heights[kind];
    tracks.push({ kind, index, y, height, counter, levels });
    y += height;
  }

  shown.forEach((thread, at) => {
    const { process, timeline, samples, waits } = threads[thread];
    if (process !== threads[shown[at - 1]]?.process) {
      if (processes.length > 1) add('process', process);
      if (processes[process].heap?.curve.time.length) add('heap', process);
    }
    add('thread', thread);
    if (isClosed(thread)) return;
    if (waits) add('states', thread);
    if (samples?.time.length) add('samples', thread);
    const calls = run.timelines[thread];
    if (calls.lanes.length === 0) return;
    if (!state.flag('nocounters'))
      Object.keys(timeline.counters).forEach((counter) => add('counter', thread, { counter }));
    const needed = selected?.thread === thread ? calls.depth[selected.call] + 4 : 0;
    const limit = deep.has(thread) ? Infinity : Math.max(laneLimit(shown.length), needed);
    const levels = calls.lanes.length <= limit + 1 ? calls.lanes.length : limit;
    const deepest = calls.lanes[levels - 1].calls;
    const hatched = levels === calls.lanes.length && deepest.some((call) => calls.leftOut[call] !== 0);
    add('lanes', thread, { levels: levels + Number(hatched) });
    if (levels < calls.lanes.length) add('deeper', thread, { levels: calls.lanes.length - levels });
  });
  return { tracks, height: y };
}
