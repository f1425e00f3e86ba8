import { moment, roundStep } from '#page/core/format.js';
import { theme } from '#page/core/theme.js';

/** @import { Viewport } from '#page/timeline/viewport.js' */

export const RULER_HEIGHT = 22;
const TICK_SPACING = 110;

/**
 * The round moments that the ruler marks.
 * @param {Viewport} viewport
 */
export function rulerTicks(viewport) {
  const step = roundStep(viewport.nsPerPixel * TICK_SPACING);
  const ticks = [];
  for (let at = Math.ceil(viewport.from / step) * step; at < viewport.to; at += step) {
    ticks.push({ x: Math.round(viewport.x(at)), label: moment(at, step) });
  }
  return ticks;
}

/** @type {(context: CanvasRenderingContext2D, viewport: Viewport, y: number) => void} */
export function paintRuler(context, viewport, y) {
  for (const { x, label } of rulerTicks(viewport)) {
    context.fillStyle = theme().line;
    context.fillRect(x, y + 4, 1, RULER_HEIGHT - 4);
    context.fillStyle = theme().muted;
    if (x + 5 + context.measureText(label).width < viewport.width)
      context.fillText(label, x + 5, y + RULER_HEIGHT / 2 + 1);
  }
}
