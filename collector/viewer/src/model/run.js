// A run's data, and the questions that several views ask of it.
import { AT_LEAST } from '#page/core/doubt.js';
import { state } from '#page/core/state.js';
import { measure, metric } from '#page/model/measures.js';
import { chosenRange } from '#page/range/chosen.js';
import { totalsInRange } from '#page/range/totals.js';
import { Calls } from '#page/timeline/calls.js';
import { WaitLane } from '#page/timeline/wait_lane.js';

/** @import { MaybeDoubt } from '#page/core/doubt.js' */
/** @import { RunData, Totals } from '#page/model/types.js' */

// What was open at the end is drawn on for this share of the run, so that a call that had only just begun shows too.
const OPEN_TAIL_SHARE = 0.12;

export class Run {
  /** @type {Map<Totals, Calls[]>} */
  #timelines = new Map();
  /** @type {WaitLane[]} */
  #waitLanes = [];
  #rangeChanged = state.watch('range', 'library', 'process');
  /** @type {Totals | null} */
  #narrowed = null;
  /**
   * The functions that were open at the end. True where the moment of that end is not known.
   * @type {Map<number, boolean>}
   */
  #open = new Map();

  /** @param {RunData} data */
  constructor(data) {
    this.data = data;
    this.functions = data.functions;
    this.timed = data.threads.some((thread) => thread.total > 0 || thread.calls > 0);
    this.sampled = data.samples !== null && data.samples.node.length > 0;
    this.cutShort = data.processes.some(({ abrupt }) => abrupt);
    this.runtime = this.functions.findLastIndex(({ name }) => name === '[runtime]');
    this.leftOut = this.#addPlaceholder('[calls left out]');
    this.outside = this.#addPlaceholder('[outside instrumented calls]');
    this.openTail = data.duration * OPEN_TAIL_SHARE;
    /** How far the timeline reaches. */
    this.extent = data.duration;
    data.threads.forEach(({ stood, open, end }, thread) => {
      if (!stood) return;
      this.extent = Math.max(this.extent, end + this.openTail);
      for (const fn of [...open, ...stood.stack.places.map((place) => place.fn)])
        this.#open.set(fn, Boolean(this.#open.get(fn) || this.endDoubt(thread)));
    });
    /** Thread indices, process by process: the main thread, then the busiest. */
    this.threadOrder = [...data.threads.keys()].sort((left, right) => {
      const [a, b] = [data.threads[left], data.threads[right]];
      const [first, second] = [data.processes[a.process], data.processes[b.process]];
      const byProcess = Number(first.rank) - Number(second.rank) || first.start - second.start || a.process - b.process;
      return byProcess || Number(b.main) - Number(a.main) || b.total - a.total || a.id - b.id;
    });
  }

  /** @param {string} name */
  #addPlaceholder(name) {
    const names = { name, shortName: name, ownName: name, plainName: name, signature: name };
    return this.functions.push({ ...names, file: null, line: null, plumbing: false, tooShort: false, latency: [] }) - 1;
  }

  /** The whole run's totals: with the standard library folded into its callers, or shown. */
  get whole() {
    return state.flag('library') ? this.data.full : (this.data.folded ?? this.data.full);
  }

  /** The same of the chosen range, if there is one. */
  get totals() {
    if (this.#rangeChanged()) {
      const range = chosenRange();
      this.#narrowed = range && totalsInRange(this, range, this.threadOrder);
    }
    return this.#narrowed ?? this.whole;
  }

  /** The process whose heap the page draws, and whose peak it tells of. */
  get heapProcess() {
    const chosen = state.index('process', this.data.processes);
    return this.data.processes[chosen]?.heap ? chosen : (this.data.heap?.peakProcess ?? -1);
  }

  /**
   * The functions that have any of these costs.
   * @param {string[]} keys
   */
  listed(keys) {
    const { figures } = this.totals;
    // A function that is folded into its callers still has the durations of its calls.
    const costs = keys.filter((key) => !metric(key).ofSingleCalls);
    return [...this.functions.keys()].filter((fn) => costs.some((key) => figures[key]?.[fn]));
  }

  /** @type {(key: string, fn: number, totals?: Totals) => number | null} */
  figure(key, fn, totals = this.totals) {
    return totals.figures[key]?.[fn] ?? null;
  }

  /** @type {(key: string, fn: number, totals?: Totals) => MaybeDoubt} */
  doubt(key, fn, totals = this.totals) {
    const own = totals.doubts[key]?.[fn] ?? totals.rangeDoubts?.[key];
    if (own || totals.rangeDoubts) return own;
    const { source, unit, ofSingleCalls } = metric(key);
    const growsWithTime = unit === 'time' && ['times', 'waits'].includes(source) && key !== 'running-ns';
    return growsWithTime && (!ofSingleCalls || key === 'max-ns') && this.#open.get(fn) && AT_LEAST;
  }

  /**
   * Null if no function has the figure.
   * @type {(key: string, totals?: Totals) => number | null}
   */
  sum(key, totals = this.totals) {
    const known = totals.figures[key]?.filter((value) => value !== null) ?? [];
    return known.length > 0 ? known.reduce((sum, value) => sum + value) : null;
  }

  /** What shares of CPU time are of. */
  get cpu() {
    return this.totals === this.whole ? (this.data.samples?.own ?? null) : this.sum('cpu-self-ns');
  }

  /**
   * Whether a call of it had not returned when the run ended, or when the snapshot was taken.
   * @param {number} fn
   */
  isOpen(fn) {
    return this.#open.has(fn);
  }

  /**
   * A process that is killed leaves no word of when. What lasted to its end may have lasted far longer.
   * @param {number} thread
   */
  endDoubt(thread) {
    const { stood, process } = this.data.threads[thread];
    return stood !== null && !this.data.processes[process].endKnown && AT_LEAST;
  }

  /**
   * A measure whose title says if it is a counter that shared the hardware with others.
   * @param {string} key
   * @param {string} [title]
   */
  measure(key, title = measure(key).title) {
    const multiplexed = this.data.counters.some((counter) => counter.name === key && counter.multiplexed);
    return { ...measure(key), title: multiplexed ? `${title} (multiplexed)` : title };
  }

  /** Each thread's calls. */
  get timelines() {
    let timelines = this.#timelines.get(this.whole);
    if (!timelines) {
      const hidden = this.functions.map(({ plumbing }) => plumbing && !state.flag('library'));
      timelines = this.data.threads.map((thread) => new Calls(thread, hidden, this.openTail));
      this.#timelines.set(this.whole, timelines);
    }
    return timelines;
  }

  /** @param {number} thread */
  waitLane(thread) {
    return (this.#waitLanes[thread] ??= new WaitLane(this.data.threads[thread], this.data.waits, this.openTail));
  }

  /** @param {number} index */
  processName(index) {
    const { program, pid, rank, host } = this.data.processes[index];
    const name = program.slice(program.lastIndexOf('/') + 1) || 'process';
    if (rank !== null) return `rank ${rank} (${name} on ${host})`;
    return pid === null ? name : `${name} (pid ${pid})`;
  }

  /** @param {number} index */
  threadName(index) {
    const { name, id, process } = this.data.threads[index];
    const { rank } = this.data.processes[process];
    return (rank === null ? '' : `rank ${rank}: `) + (name ? `${name} (${id})` : `thread ${id}`);
  }
}
