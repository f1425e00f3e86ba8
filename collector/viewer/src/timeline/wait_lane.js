// One thread's time off the CPU, arranged so that any stretch of it is summed by bisection.
import { firstAbove } from '#page/model/bisect.js';

/** @import { Thread, WaitColumns, Waits } from '#page/model/types.js' */

/** @type {WaitColumns} */
const NONE = { start: [], duration: [], offCpu: [], wait: [], preempted: [], cause: [], causeThread: [], leftOut: 0 };

/** Events that do not overlap. Each one's time off the CPU is spread evenly over it. */
class Sequence {
  /** @type {number[]} */
  events = [];
  /** @type {number[]} */
  ends = [];
  sums = [0];

  /** @param {WaitColumns} columns */
  constructor(columns) {
    this.columns = columns;
  }

  /** @param {number} event */
  add(event) {
    const { start, duration, offCpu } = this.columns;
    this.events.push(event);
    this.ends.push(Math.max(start[event] + duration[event], this.ends.at(-1) ?? -Infinity));
    this.sums.push(this.total + offCpu[event]);
  }

  get total() {
    return this.sums[this.sums.length - 1];
  }

  /** @param {number} moment */
  until(moment) {
    const { start, duration, offCpu } = this.columns;
    const at = firstAbove(this.ends, moment);
    const event = this.events[at];
    return this.sums[at] + (start[event] < moment ? (offCpu[event] * (moment - start[event])) / duration[event] : 0);
  }

  /** @type {(from: number, to: number) => number} */
  between(from, to) {
    return this.events.length === 0 ? 0 : this.until(to) - this.until(from);
  }

  /**
   * The first start or end of an event after a moment.
   * @param {number} moment
   */
  nextEdge(moment) {
    const at = firstAbove(this.ends, moment);
    if (at === this.ends.length) return Infinity;
    const start = this.columns.start[this.events[at]];
    return start > moment ? start : this.ends[at];
  }

  /** @type {(from: number, to: number) => number} */
  firstIn(from, to) {
    const event = this.events[firstAbove(this.ends, from)];
    return this.columns.start[event] <= to ? event : -1;
  }
}

export class WaitLane {
  /**
   * @param {Thread} thread
   * @param {Waits | null} waits
   * @param {number} openTail How far past the thread's end its open wait is drawn.
   */
  constructor(thread, waits, openTail) {
    const columns = (this.columns = thread.waits ?? NONE);
    this.thread = thread;
    this.waits = waits;
    this.openTail = openTail;
    this.unseenGroup = waits?.groups.findIndex(({ kind }) => kind === 'other') ?? -1;
    /** The wait that had not ended when the run was cut short, or -1. */
    this.open = thread.stood?.wait ? columns.wait.findLastIndex((stack) => stack >= 0) : -1;
    this.openGroup = this.groupOf(this.open);
    const [blocked, idle, preempted, unseen] = (this.sequences = [0, 1, 2, 3].map(() => new Sequence(columns)));
    columns.wait.forEach((stack, event) => {
      if (stack < 0) (columns.preempted[event] ? preempted : unseen).add(event);
      else (this.delaysWork(event) ? blocked : idle).add(event);
    });
    this.hasWaits = blocked.events.length + idle.events.length > 0;
    // What the kernel counted off the CPU, but no event holds, lies somewhere in the time that is left.
    const left = Math.max(thread.end - thread.start - this.sequences.reduce((sum, { total }) => sum + total, 0), 1);
    const unplacedPreempted = Math.max(Number(thread.times?.preempted) - preempted.total || 0, 0);
    const unplacedBlocked = Math.max(Number(thread.times?.blocked) - blocked.total - idle.total - unseen.total || 0, 0);
    this.preemptedShare = Math.min(unplacedPreempted / left, 1);
    this.unplacedShare = Math.min(unplacedBlocked / left, 1 - this.preemptedShare);
  }

  /**
   * Its row of `hperf waits`, or -1.
   * @param {number} event
   */
  groupOf(event) {
    const { wait, preempted } = this.columns;
    return wait[event] >= 0 ? (this.waits?.group[wait[event]] ?? -1) : preempted[event] === 0 ? this.unseenGroup : -1;
  }

  /** @param {number} event */
  delaysWork(event) {
    return this.waits?.groups[this.groupOf(event)]?.delaysWork ?? true;
  }

  /**
   * As it is drawn.
   * @type {(event: number) => [number, number]}
   */
  interval(event) {
    const { start, duration } = this.columns;
    return [start[event], start[event] + duration[event] + (event === this.open ? this.openTail : 0)];
  }

  /**
   * How the thread spent a stretch. `unplaced` is its even share of the blocked time whose moments are not known.
   * @param {number} from
   * @param {number} to
   */
  between(from, to) {
    const lived = Math.max(Math.min(to, this.thread.end) - Math.max(from, this.thread.start), 0);
    const [blocked, idle, preempted, unseen] = this.sequences.map((sequence) => sequence.between(from, to));
    const left = Math.max(lived - blocked - idle - preempted - unseen, 0);
    return {
      running: left * (1 - this.preemptedShare - this.unplacedShare),
      preempted: preempted + left * this.preemptedShare,
      blocked,
      idle: idle + unseen,
      unplaced: left * this.unplacedShare,
    };
  }

  /**
   * Up to when the thread spends its time as it does at a moment.
   * @param {number} moment
   */
  evenUntil(moment) {
    let until = this.thread.end;
    for (const sequence of this.sequences) until = Math.min(until, sequence.nextEdge(moment));
    return until;
  }

  /**
   * The event at a moment, else one within `slack` of it, else -1. A wait goes before a stretch around it.
   * @type {(moment: number, slack: number) => number}
   */
  at(moment, slack) {
    if (this.open >= 0 && moment >= this.thread.end && moment <= this.interval(this.open)[1]) return this.open;
    const found = [this.sequences.slice(0, 2), this.sequences.slice(2)].flatMap((some) =>
      [0, slack].flatMap((margin) => some.map((sequence) => sequence.firstIn(moment - margin, moment + margin))),
    );
    return found.find((event) => event >= 0) ?? -1;
  }

  /**
   * The next (1) or previous (-1) wait, or -1.
   * @type {(event: number, step: number) => number}
   */
  beside(event, step) {
    let next = event + step;
    while (this.columns.wait[next] < 0) next += step;
    return next in this.columns.wait ? next : -1;
  }
}
