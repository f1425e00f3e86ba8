// Above the tracks: a minimap of the whole run, and the ruler of the part that shows.
import { theme } from '#page/core/theme.js';
import { firstAbove } from '#page/model/bisect.js';
import { paintRuler } from '#page/timeline/ruler.js';
import { largest, liveBytes, paintSeries, sample } from '#page/timeline/series.js';
import { Viewport } from '#page/timeline/viewport.js';
import { listenToPointer } from '#page/widgets/drag.js';
import { Surface } from '#page/widgets/surface.js';
import { rangeSelector } from '#page/widgets/time_range.js';

/** @import { Run } from '#page/model/run.js' */

const MAP_HEIGHT = 40;
// Enough of each stack to show where the program is busy.
const MAP_LANES = 32;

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

export class Axis {
  surface = new Surface('axis', 'Minimap and time axis', () => this.#paint());
  /** @type {{timelines: unknown, width: number, open: Float64Array, heap: Float64Array} | null} */
  #map = null;

  /**
   * @param {Run} run
   * @param {Viewport} viewport
   */
  constructor(run, viewport) {
    this.run = run;
    this.viewport = viewport;
    const whole = (this.whole = new Viewport(viewport.duration));
    whole.to = whole.duration;
    listenToPointer(this.surface.canvas, {
      drag: (press) => (press.offsetY > MAP_HEIGHT ? rangeSelector(viewport)(press) : this.#dragMap(press)),
      click({ offsetX, offsetY }) {
        const middle = whole.moment(offsetX);
        if (offsetY <= MAP_HEIGHT) viewport.show(middle - viewport.span / 2, middle + viewport.span / 2);
      },
    });
    this.surface.canvas.ondblclick = () => viewport.show(0, viewport.duration);
  }

  /**
   * A drag that starts inside the window moves it, and any other draws a new one.
   * @param {PointerEvent} press
   * @returns {(move: PointerEvent) => void}
   */
  #dragMap(press) {
    const { viewport, whole } = this;
    const { from, to } = viewport;
    const pressed = whole.moment(press.offsetX);
    const moves = viewport.span < viewport.duration && pressed > from && pressed < to;
    return ({ offsetX }) => {
      const now = whole.moment(Math.min(Math.max(offsetX, 0), whole.width));
      if (moves) viewport.show(from + now - pressed, to + now - pressed);
      else viewport.show(Math.min(pressed, now), Math.max(pressed, now));
    };
  }

  #paint() {
    const { run, viewport, whole } = this;
    const { context, width } = this.surface;
    whole.width = viewport.width = width;
    if (this.#map?.timelines !== run.timelines || this.#map.width !== width) {
      const curve = run.data.processes[run.data.heap?.peakProcess ?? -1]?.heap?.curve;
      const heap = curve ? sample(liveBytes(curve), whole) : new Float64Array();
      this.#map = { timelines: run.timelines, width, open: openCalls(run, whole), heap };
    }
    const { open, heap } = this.#map;
    const area = { bottom: MAP_HEIGHT, height: MAP_HEIGHT - 5 };
    if (run.timed) paintSeries(context, open, { ...area, top: largest(open), colour: theme().accent, filled: true });
    paintSeries(context, heap, { ...area, top: largest(heap), colour: theme().heap, filled: false });

    const left = Math.min(whole.x(viewport.from), width - 3);
    const right = Math.max(whole.x(viewport.to), left + 3);
    context.fillStyle = `${theme().surface}b0`;
    context.fillRect(0, 0, left, MAP_HEIGHT);
    context.fillRect(right, 0, width - right, MAP_HEIGHT);
    context.fillStyle = theme().line;
    context.fillRect(0, MAP_HEIGHT, width, 1);
    if (viewport.span < viewport.duration) {
      context.strokeStyle = theme().text;
      context.strokeRect(Math.round(left) + 0.5, 0.5, Math.round(right - left) - 1, MAP_HEIGHT);
    }
    paintRuler(context, viewport, MAP_HEIGHT + 1);
  }
}
