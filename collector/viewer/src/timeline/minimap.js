// The shape of the whole run: how busy it is, and its heap.
import { el } from '#page/core/dom.js';
import { theme } from '#page/core/theme.js';
import { firstAbove } from '#page/model/bisect.js';
import { largest, liveBytes, paintSeries, sample } from '#page/timeline/series.js';
import { sampleLength } from '#page/timeline/thread_painter.js';

/** @import { Run } from '#page/model/run.js' */
/** @import { Viewport } from '#page/timeline/viewport.js' */

// Enough of each stack to show where the program is busy.
const MAP_LANES = 32;
// Samples come too seldom for each pixel to have its own.
const BIN_PIXELS = 6;

/**
 * How many calls are open, over all threads, at the middle of each pixel.
 * @type {(run: Run, whole: Viewport) => Float64Array}
 */
function openCalls(run, whole) {
  const open = new Float64Array(whole.width);
  for (const calls of run.timelines) {
    for (const lane of calls.lanes.slice(0, MAP_LANES)) {
      for (let x = 0, at = 0; x < open.length;) {
        at = firstAbove(lane.ends, whole.moment(x + 0.5), at);
        if (at === lane.ends.length) break;
        const first = Math.ceil(whole.x(calls.start[lane.calls[at]]) - 0.5);
        if (first <= x) open[x]++;
        x = Math.max(first, x + 1);
      }
    }
  }
  return open;
}

/**
 * The sampled CPU time, over all threads, around each pixel.
 * @type {(run: Run, whole: Viewport) => Float64Array}
 */
function cpuTime(run, whole) {
  const lengths = run.data.threads.map((_, thread) => sampleLength(run, thread));
  const binLength = lengths.reduce((most, length) => Math.max(most, 3 * length), BIN_PIXELS * whole.nsPerPixel);
  const bins = new Float64Array(Math.ceil(whole.duration / binLength) + 1);
  run.data.threads.forEach(({ samples }, thread) =>
    samples?.time.forEach((moment) => (bins[Math.floor(moment / binLength)] += lengths[thread])),
  );
  return Float64Array.from({ length: whole.width }, (_, x) => bins[Math.floor(whole.moment(x) / binLength)]);
}

export class Minimap {
  #image = el('canvas');
  /** @type {unknown[]} What the image was made from. */
  #source = [];

  /**
   * @param {Run} run
   * @param {Viewport} whole
   * @param {boolean} byCalls Whether calls show how busy it is, and not samples.
   */
  constructor(run, whole, byCalls) {
    this.run = run;
    this.whole = whole;
    this.busy = byCalls ? openCalls : cpuTime;
  }

  /** @type {(context: CanvasRenderingContext2D, height: number) => void} */
  paint(context, height) {
    const { run, whole } = this;
    const source = [whole.width, height, devicePixelRatio, run.heapProcess, run.whole, theme()];
    if (source.some((part, at) => part !== this.#source[at])) this.#makeImage(height);
    this.#source = source;
    context.drawImage(this.#image, 0, 0, whole.width, height);
  }

  /** @param {number} height */
  #makeImage(height) {
    const { run, whole } = this;
    const [wide, high] = [whole.width, height].map((size) => Math.round(size * devicePixelRatio));
    const context = /** @type {CanvasRenderingContext2D} */ (
      Object.assign(this.#image, { width: wide, height: high }).getContext('2d')
    );
    context.scale(devicePixelRatio, devicePixelRatio);
    const curve = run.data.processes[run.heapProcess]?.heap?.curve;
    const [busy, heap] = [this.busy(run, whole), curve ? sample(liveBytes(curve), whole) : new Float64Array()];
    const area = { bottom: height, height: height - 5 };
    paintSeries(context, busy, { ...area, top: largest(busy), colour: theme().accent, filled: true });
    paintSeries(context, heap, { ...area, top: largest(heap), colour: theme().heap, filled: false });
  }
}
