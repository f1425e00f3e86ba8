// What is drawn over the tracks for the chosen call or wait.
import { theme } from '#page/core/theme.js';

/** @import { Viewport } from '#page/timeline/viewport.js' */

const ARROW_HEAD = 5;

/** @type {(context: CanvasRenderingContext2D, viewport: Viewport, interval: number[], y: number, height: number) => void} */
export function paintOutline(context, viewport, interval, y, height) {
  const [left, right] = interval.map((edge) =>
    Math.min(Math.max(Math.floor(viewport.x(edge)), -4), viewport.width + 4),
  );
  context.strokeStyle = theme().text;
  context.lineWidth = 2;
  context.strokeRect(left, y, Math.max(right - left - 1, 1), height);
}

/**
 * From the lane of the thread that caused a wait to that of the wait. Both are `height` high.
 * @type {(context: CanvasRenderingContext2D, x: number, fromTop: number, toTop: number, height: number) => void}
 */
export function paintArrow(context, x, fromTop, toTop, height) {
  if (fromTop === toTop || Number.isNaN(fromTop)) return;
  const [from, direction] = [fromTop + height / 2, Math.sign(toTop - fromTop)];
  const tip = direction > 0 ? toTop : toTop + height;
  const base = tip - 2 * ARROW_HEAD * direction;
  context.fillStyle = theme().arrow;
  context.fillRect(x - 1, from, 2, base - from);
  context.beginPath();
  context.arc(x, from, ARROW_HEAD - 1, 0, 2 * Math.PI);
  context.moveTo(x, tip);
  context.lineTo(x - ARROW_HEAD, base);
  context.lineTo(x + ARROW_HEAD, base);
  context.fill();
}
