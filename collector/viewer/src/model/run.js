// A run's data, and the questions that several views ask of it.
import { state } from '#page/core/state.js';
import { measure, metric } from '#page/model/measures.js';
import { Calls } from '#page/timeline/calls.js';

/** @import { RunData, Totals } from '#page/model/types.js' */

export class Run {
  /** @type {Map<Totals, Calls[]>} */
  #timelines = new Map();

  /** @param {RunData} data */
  constructor(data) {
    this.data = data;
    this.functions = data.functions;
    this.timed = data.threads.some((thread) => thread.total > 0 || thread.calls > 0);
    /** Thread indices, process by process: the main thread, then the busiest. */
    this.threadOrder = [...data.threads.keys()].sort((left, right) => {
      const [a, b] = [data.threads[left], data.threads[right]];
      const [first, second] = [data.processes[a.process], data.processes[b.process]];
      const byProcess = Number(first.rank) - Number(second.rank) || first.start - second.start || a.process - b.process;
      return byProcess || Number(b.main) - Number(a.main) || b.total - a.total || a.id - b.id;
    });
  }

  /** The totals that the reader chose: with the standard library folded into its callers, or shown. */
  get totals() {
    return state.flag('library') ? this.data.full : (this.data.folded ?? this.data.full);
  }

  /** The functions that have any cost in those totals. */
  get listed() {
    const { figures } = this.totals;
    const costs = ['calls', 'total-ns', 'allocs'].map((key) => figures[key]);
    return [...this.functions.keys()].filter((fn) => costs.some((column) => column[fn]));
  }

  /** @type {(key: string, fn: number) => number | null} */
  figure(key, fn) {
    return this.totals.figures[key]?.[fn] ?? null;
  }

  /** @param {string} key */
  sum(key) {
    return this.totals.figures[key].reduce((/** @type {number} */ sum, value) => sum + Number(value), 0);
  }

  /** @type {(key: string, fn: number) => boolean} */
  isEstimate(key, fn) {
    return (metric(key).withCallees ? this.totals.estimated : this.totals.selfEstimated)[fn] && this.isSampled(key);
  }

  /**
   * Whether fast mode reads a measure only in the calls that it times.
   * @param {string} key
   */
  isSampled(key) {
    return ['times', 'counters'].includes(metric(key).source);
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
    let timelines = this.#timelines.get(this.totals);
    if (!timelines) {
      const hidden = this.functions.map(({ plumbing }) => plumbing && !state.flag('library'));
      timelines = this.data.threads.map((thread) => new Calls(thread.timeline, hidden));
      this.#timelines.set(this.totals, timelines);
    }
    return timelines;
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
