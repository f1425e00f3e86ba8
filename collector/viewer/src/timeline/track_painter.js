// Paints the tracks that are on the screen.
import { marked } from '#page/core/doubt.js';
import { bytes, count, percent, plural, time } from '#page/core/format.js';
import { state } from '#page/core/state.js';
import { theme } from '#page/core/theme.js';
import { LANE_HEIGHT } from '#page/timeline/lane_painter.js';
import { rulerTicks } from '#page/timeline/ruler.js';
import { counterRate, largest, liveBytes, paintSeries, sample } from '#page/timeline/series.js';
import { paintSamples, paintStates } from '#page/timeline/thread_painter.js';
import { isClosed } from '#page/timeline/tracks.js';

/** @import { Run } from '#page/model/run.js' */
/** @import { LaneAt, LanePainter } from '#page/timeline/lane_painter.js' */
/** @import { Series } from '#page/timeline/series.js' */
/** @import { Track } from '#page/timeline/tracks.js' */

const INDENT = 10;
export const PIN_WIDTH = 32;

/** @type {(counter: string, perNs: number) => string} */
export const rateText = (counter, perNs) =>
  counter === 'cpu-time' ? percent(Math.min(perNs, 1)) : `${count(perNs * 1e9)} a second`;

export class TrackPainter {
  /** @type {WeakMap<object, Map<string, Series>>} */
  #rates = new WeakMap();

  /**
   * @param {Run} run
   * @param {import('#page/widgets/surface.js').Surface} surface
   * @param {import('#page/timeline/viewport.js').Viewport} viewport
   */
  constructor(run, surface, viewport) {
    this.run = run;
    this.surface = surface;
    this.viewport = viewport;
  }

  /** @type {(tracks: Track[], lanePainter: LanePainter, found: boolean[]) => void} */
  paint(tracks, lanePainter, found) {
    const { context, height, scrollTop } = this.surface;
    context.fillStyle = theme().band;
    for (const { x } of rulerTicks(this.viewport)) context.fillRect(x, 0, 1, height);
    /** @type {LaneAt[]} */
    const lanes = [];
    for (const track of tracks) {
      const y = track.y - scrollTop;
      if (y > height) break;
      if (y + track.height < 0) continue;
      if (track.kind === 'lanes') lanes.push(...this.#lanes(track, y));
      else if (track.kind === 'process') this.#process(track, y);
      else if (track.kind === 'thread') this.#thread(track, y);
      else if (track.kind === 'states') paintStates(this, track.index, y);
      else if (track.kind === 'samples') paintSamples(this, track.index, y, found);
      else if (track.kind === 'deeper')
        this.#words(y + 6, [[theme().accent, `Show ${plural(track.levels, 'deeper level')}`]]);
      else this.#chart(track, y);
    }
    lanePainter.paint(this.surface, this.viewport, lanes);
  }

  /**
   * What a heap or counter track draws.
   * @param {Track} track
   * @returns {Series}
   */
  series({ kind, index, counter }) {
    const heap = kind === 'heap' && this.run.data.processes[index].heap;
    if (heap) return liveBytes(heap.curve);
    const calls = this.run.timelines[index];
    const rates = this.#rates.get(calls) ?? new Map();
    if (!rates.has(counter))
      this.#rates.set(calls, rates.set(counter, counterRate(calls, calls.columns.counters[counter])));
    return rates.get(counter);
  }

  /** @type {(track: Track, y: number) => LaneAt[]} */
  #lanes({ index, levels }, y) {
    const calls = this.run.timelines[index];
    const first = Math.max(Math.floor(-y / LANE_HEIGHT) - 1, 0);
    const end = Math.min(Math.ceil((this.surface.height - y) / LANE_HEIGHT), levels, calls.lanes.length);
    return Array.from({ length: end - first }, (_, at) => ({
      calls,
      endDoubt: this.run.endDoubt(index),
      depth: first + at,
      y: y + (first + at) * LANE_HEIGHT,
    }));
  }

  /** @type {(y: number, words: [string, string][]) => void} */
  #words(y, words) {
    const { context } = this.surface;
    let x = INDENT;
    for (const [colour, text] of words) {
      context.fillStyle = colour;
      context.fillText(text, x, y);
      x += context.measureText(text).width + INDENT;
    }
  }

  /** @type {(track: Track, y: number) => void} */
  #process({ index, height }, y) {
    const { context, width } = this.surface;
    context.fillStyle = theme().line;
    context.fillRect(0, y + 2, width, height - 3);
    const { text, muted } = theme();
    this.#words(y + height / 2 + 1, [
      [text, this.run.processName(index)],
      [muted, this.run.data.processes[index].ending],
    ]);
  }

  /** @type {(track: Track, y: number) => void} */
  #thread({ index, height }, y) {
    const { context, width } = this.surface;
    const { band, line, text, muted } = theme();
    const { start, end, calls, total, droppedEvents, omittedCalls, times } = this.run.data.threads[index];
    context.fillStyle = state.numbers('track')[0] === index ? theme().chosen : band;
    context.fillRect(0, y, width, height - 2);
    context.fillStyle = line;
    const left = Math.max(this.viewport.x(start), 0);
    context.fillRect(left, y + height - 4, Math.max(Math.min(this.viewport.x(end), width) - left, 0), 2);
    const endDoubt = this.run.endDoubt(index);
    const notes = [
      times && `ran ${time(times.running)}`,
      times?.preempted && `pre-empted ${time(times.preempted)}`,
      times?.blocked && `blocked ${marked(times.blocked, time, endDoubt)}`,
      calls > 0 && `${plural(calls, 'call')} in ${marked(total, time, endDoubt)}`,
      calls > 0 && droppedEvents + omittedCalls > 0 && `${count(this.run.timelines[index].size)} kept on the timeline`,
    ];
    const arrow = isClosed(index) ? '▸' : '▾';
    this.#words(y + height / 2 - 1, [
      [text, `${arrow} ${this.run.threadName(index)}`],
      [muted, notes.filter(Boolean).join(' · ')],
    ]);
    const pinned = state.numbers('pinned').includes(index);
    context.fillStyle = pinned ? theme().accent : muted;
    context.fillText(pinned ? '★' : '☆', width - PIN_WIDTH + INDENT, y + height / 2 - 1);
  }

  /** @type {(track: Track, y: number) => void} */
  #chart(track, y) {
    const values = sample(this.series(track), this.viewport);
    const isHeap = track.kind === 'heap';
    const top = track.counter === 'cpu-time' ? 1 : largest(values);
    const colour = isHeap ? theme().heap : theme().accent;
    paintSeries(this.surface.context, values, {
      bottom: y + track.height - 3,
      height: track.height - 8,
      top,
      colour,
      filled: true,
    });
    const title = isHeap ? 'Live heap' : this.run.measure(track.counter).title;
    const scale = `0 to ${isHeap ? bytes(top) : rateText(track.counter, top)}`;
    const { context } = this.surface;
    context.fillStyle = `${theme().surface}c0`;
    context.fillRect(INDENT / 2, y + 6, context.measureText(title + scale).width + 2 * INDENT, 16);
    this.#words(y + 14, [
      [theme().text, title],
      [theme().muted, scale],
    ]);
  }
}
