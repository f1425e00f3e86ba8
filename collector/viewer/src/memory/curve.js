// Live and resident bytes of one process over the whole run.
import { div, el } from '#page/core/dom.js';
import { bytes, moment } from '#page/core/format.js';
import { state } from '#page/core/state.js';
import { theme } from '#page/core/theme.js';
import { chosenRange, rangeSelector, shadeOutsideRange } from '#page/range/chosen.js';
import { RULER_HEIGHT, paintRuler } from '#page/timeline/ruler.js';
import { largest, liveBytes, paintSeries, residentBytes, sample } from '#page/timeline/series.js';
import { Viewport, spanText } from '#page/timeline/viewport.js';
import { listenToPointer } from '#page/widgets/drag.js';
import { Surface } from '#page/widgets/surface.js';
import { showTooltip } from '#page/widgets/tooltip.js';

/** @import { ProcessHeap } from '#page/model/types.js' */

const LEFT = 76;
const RIGHT = 16;
const TOP = 22;
const MAX_GRID_LINES = 4;
// A click shows this share of the run on the timeline.
const CLICK_SHARE = 0.05;

export class HeapChart {
  #surface = new Surface('curve', 'Heap over time', () => this.#paint());
  element = this.#surface.element;
  /** @type {ProcessHeap | null} */
  #heap = null;

  /** @param {number} duration */
  constructor(duration) {
    const viewport = (this.viewport = Viewport.ofWhole(duration));
    listenToPointer(this.#surface.canvas, {
      drag: rangeSelector(viewport, () => this.#surface.invalidate(), LEFT),
      hover: (event) => this.#describe(event),
      click({ offsetX }) {
        const [middle, half] = [viewport.moment(offsetX - LEFT), (viewport.duration * CLICK_SHARE) / 2];
        if (chosenRange()) state.go({ range: null });
        else state.go({ view: 'timeline', span: spanText(middle - half, middle + half) });
      },
    });
  }

  /** @param {MouseEvent} event */
  #describe(event) {
    if (!this.#heap) return;
    const { viewport } = this;
    const from = viewport.moment(Math.min(Math.max(event.offsetX - LEFT, 0), viewport.width - 1));
    const { curve } = this.#heap;
    const [live, resident] = [liveBytes(curve), residentBytes(curve)].map((series) =>
      series(from, from + viewport.nsPerPixel),
    );
    const hint = chosenRange() ? 'click to clear the range' : 'click to see the timeline there';
    showTooltip(
      event,
      !Number.isNaN(live) && el('strong', {}, `${bytes(live)} live`),
      !Number.isNaN(resident) && div('', `${bytes(resident)} resident`),
      div('muted', `at ${moment(from, viewport.nsPerPixel)} · ${hint}`),
    );
  }

  /** @param {ProcessHeap} heap */
  show(heap) {
    this.#heap = heap;
    this.#surface.invalidate();
  }

  #paint() {
    const { viewport } = this;
    const { context, width, height } = this.#surface;
    if (!this.#heap) return;
    const { curve, peakBytes, peakTime } = this.#heap;
    viewport.width = Math.max(width - LEFT - RIGHT, 1);
    const live = sample(liveBytes(curve), viewport);
    const resident = state.flag('resident') ? sample(residentBytes(curve), viewport) : new Float64Array();
    const bottom = height - RULER_HEIGHT;
    const area = { bottom, height: bottom - TOP, top: Math.max(largest(live), largest(resident), peakBytes, 1) };
    /** @param {number} size */
    const yOf = (size) => Math.round(bottom - (size / area.top) * area.height);

    context.translate(LEFT, 0);
    context.textAlign = 'right';
    const step = Math.max(2 ** Math.ceil(Math.log2(area.top / MAX_GRID_LINES)), 1);
    for (let size = 0; size <= area.top; size += step) {
      context.fillStyle = size === 0 ? theme().line : theme().band;
      context.fillRect(0, yOf(size), viewport.width, 1);
      context.fillStyle = theme().muted;
      context.fillText(bytes(size), -8, yOf(size));
    }
    context.textAlign = 'left';
    paintRuler(context, viewport, bottom - 2);
    paintSeries(context, live, { ...area, colour: theme().heap, filled: true });
    paintSeries(context, resident, { ...area, colour: theme().accent, filled: false });
    shadeOutsideRange(context, viewport, bottom);
    if (peakTime === null) return;

    const x = viewport.x(peakTime);
    context.fillStyle = theme().text;
    context.beginPath();
    context.arc(x, yOf(peakBytes), 3, 0, 2 * Math.PI);
    context.fill();
    context.textAlign = x > viewport.width / 2 ? 'right' : 'left';
    context.fillText(`Peak: ${bytes(peakBytes)}`, x, yOf(peakBytes) - 12);
  }
}
