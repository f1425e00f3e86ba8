// The chosen stretch of the run, which the timeline and the heap's curve share.
import { state } from '#page/core/state.js';
import { theme } from '#page/core/theme.js';
import { spanText } from '#page/timeline/viewport.js';

/** @import { Viewport } from '#page/timeline/viewport.js' */

// A range is summed once the drag rests, not at every pixel.
export const SUMMARY_DELAY_MS = 80;

/** @returns {[number, number] | null} */
export function chosenRange() {
  const [from, to] = state.numbers('range');
  return from < to ? [from, to] : null;
}

/**
 * @param {Viewport} viewport
 * @param {number} [left] Where the viewport starts in its canvas.
 * @returns {(press: PointerEvent) => (move: PointerEvent) => void}
 */
export function rangeSelector(viewport, left = 0) {
  /** @param {PointerEvent} event */
  const momentOf = ({ offsetX }) => viewport.moment(Math.min(Math.max(offsetX - left, 0), viewport.width));
  return (press) => {
    const pressed = momentOf(press);
    return (move) => {
      const now = momentOf(move);
      state.adjust({ range: spanText(Math.min(pressed, now), Math.max(pressed, now)), call: null });
    };
  };
}

/** @type {(context: CanvasRenderingContext2D, viewport: Viewport, height: number) => void} */
export function shadeOutsideRange(context, viewport, height) {
  const { width } = viewport;
  const edges = chosenRange()?.map((moment) => Math.min(Math.max(Math.round(viewport.x(moment)), -1), width));
  if (!edges) return;
  context.fillStyle = `${theme().surface}80`;
  context.fillRect(0, 0, edges[0], height);
  context.fillRect(edges[1], 0, width - edges[1], height);
  context.fillStyle = theme().accent;
  for (const x of edges) context.fillRect(x, 0, 1, height);
}
