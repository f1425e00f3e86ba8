// Above the tracks: a minimap of the whole run, and the ruler of the part that shows.
import { theme } from '#page/core/theme.js';
import { rangeSelector } from '#page/range/chosen.js';
import { Minimap } from '#page/timeline/minimap.js';
import { paintRuler } from '#page/timeline/ruler.js';
import { Viewport } from '#page/timeline/viewport.js';
import { listenToPointer } from '#page/widgets/drag.js';
import { Surface } from '#page/widgets/surface.js';

const MAP_HEIGHT = 40;

export class Axis {
  surface = new Surface('axis', 'Minimap and time axis', () => this.#paint());

  /**
   * @param {import('#page/model/run.js').Run} run
   * @param {Viewport} viewport
   * @param {() => void} repaintTracks
   */
  constructor(run, viewport, repaintTracks) {
    this.viewport = viewport;
    const whole = (this.whole = Viewport.ofWhole(viewport.duration));
    this.minimap = new Minimap(run, whole, run.timed);
    listenToPointer(this.surface.canvas, {
      drag: (press) =>
        press.offsetY > MAP_HEIGHT ? rangeSelector(viewport, repaintTracks)(press) : this.#dragMap(press),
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
   * @returns {import('#page/widgets/drag.js').Drag}
   */
  #dragMap(press) {
    const { viewport, whole } = this;
    const { from, to } = viewport;
    const pressed = whole.moment(press.offsetX);
    const moves = viewport.span < viewport.duration && pressed > from && pressed < to;
    return {
      move({ offsetX }) {
        const now = whole.moment(Math.min(Math.max(offsetX, 0), whole.width));
        if (moves) viewport.show(from + now - pressed, to + now - pressed);
        else viewport.show(Math.min(pressed, now), Math.max(pressed, now));
      },
    };
  }

  #paint() {
    const { viewport, whole } = this;
    const { context, width } = this.surface;
    whole.width = viewport.width = width;
    this.minimap.paint(context, MAP_HEIGHT);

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
