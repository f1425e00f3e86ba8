// The whole run in one line, above the views that have no time axis of their own. A drag on it chooses a range.
import { div, fill, span } from '#page/core/dom.js';
import { state } from '#page/core/state.js';
import { chosenRange, rangeSelector, rangeText, shadeOutsideRange } from '#page/range/chosen.js';
import { Minimap } from '#page/timeline/minimap.js';
import { Viewport } from '#page/timeline/viewport.js';
import { button } from '#page/widgets/controls.js';
import { listenToPointer } from '#page/widgets/drag.js';
import { Surface } from '#page/widgets/surface.js';

export class RangeStrip {
  #surface = new Surface('whole-run', 'The whole run', () => this.#paint());
  #label = div('field');
  element = div('strip', this.#label, this.#surface.element);

  /** @param {import('#page/model/run.js').Run} run */
  constructor(run) {
    this.duration = run.data.duration;
    this.viewport = Viewport.ofWhole(this.duration);
    this.minimap = new Minimap(run, this.viewport, !run.sampled);
    listenToPointer(this.#surface.canvas, {
      drag: rangeSelector(this.viewport, () => this.#surface.invalidate()),
      click: () => chosenRange() && state.go({ range: null }),
    });
  }

  update() {
    const range = chosenRange();
    if (range) {
      const clear = button('✕', 'Show the whole run (Esc)', () => state.go({ range: null }));
      fill(this.#label, span('chosen-range', `Only ${rangeText(range)}`), clear);
    } else fill(this.#label, span('muted', 'The whole run. Drag to narrow it'));
    this.#surface.invalidate();
  }

  #paint() {
    const { context, width, height } = this.#surface;
    this.viewport.width = width;
    this.minimap.paint(context, height);
    shadeOutsideRange(context, this.viewport, height);
  }
}
