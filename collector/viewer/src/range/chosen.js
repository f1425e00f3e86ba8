// The chosen stretch of the run, to which every view is narrowed.
import { moment } from '#page/core/format.js';
import { state } from '#page/core/state.js';
import { theme } from '#page/core/theme.js';
import { spanText } from '#page/timeline/viewport.js';

/** @import { Viewport } from '#page/timeline/viewport.js' */
/** @import { Drag } from '#page/widgets/drag.js' */
/** @typedef {[number, number]} Interval */

/**
 * A range is summed when its drag ends, and until then only drawn.
 * @type {Interval | null}
 */
let dragged = null;

/** @returns {Interval | null} */
export function chosenRange() {
  const [from, to] = state.numbers('range');
  return from < to ? [from, to] : null;
}

/** @param {Interval} interval */
export const chooseRange = (interval) => state.go({ range: spanText(...interval), call: null, wait: null });

/** @param {Interval} interval */
export const rangeText = ([from, to]) => `${moment(from, (to - from) / 100)} to ${moment(to, (to - from) / 100)}`;

/** @type {(start: number, end: number, interval: Interval) => number} */
export const overlap = (start, end, [from, to]) => Math.max(Math.min(end, to) - Math.max(start, from), 0);

/**
 * @param {Viewport} viewport
 * @param {() => void} repaint
 * @param {number} [left] Where the viewport starts in its canvas.
 * @returns {(press: PointerEvent) => Drag}
 */
export function rangeSelector(viewport, repaint, left = 0) {
  /** @param {PointerEvent} event */
  const momentOf = ({ offsetX }) => viewport.moment(Math.min(Math.max(offsetX - left, 0), viewport.width));
  return (press) => {
    const pressed = momentOf(press);
    return {
      move(event) {
        dragged = [Math.min(pressed, momentOf(event)), Math.max(pressed, momentOf(event))];
        repaint();
      },
      end() {
        const interval = dragged;
        dragged = null;
        if (interval) chooseRange(interval);
      },
    };
  };
}

/**
 * `[` and `]` keep a half of the range, and `{` and `}` slide it. Returns whether it used the key.
 * @type {(key: string, duration: number) => boolean}
 */
export function rangeKey(key, duration) {
  const [from, to] = chosenRange() ?? [0, duration];
  const half = Math.ceil((to - from) / 2);
  const slide = key === '{' ? -Math.min(half, from) : Math.min(half, duration - to);
  if (key === '[') chooseRange([from, from + half]);
  else if (key === ']') chooseRange([to - half, to]);
  else if ((key === '{' || key === '}') && chosenRange()) chooseRange([from + slide, to + slide]);
  else return false;
  return true;
}

/** @type {(context: CanvasRenderingContext2D, viewport: Viewport, height: number) => void} */
export function shadeOutsideRange(context, viewport, height) {
  const { width } = viewport;
  const edges = (dragged ?? chosenRange())?.map((edge) => Math.min(Math.max(Math.round(viewport.x(edge)), -1), width));
  if (!edges) return;
  context.fillStyle = `${theme().surface}a0`;
  context.fillRect(0, 0, edges[0], height);
  context.fillRect(edges[1], 0, width - edges[1], height);
  context.fillStyle = theme().accent;
  for (const x of edges) context.fillRect(x, 0, 1, height);
}
