import { hideTooltip } from '#page/widgets/tooltip.js';

// A press that moves less than this is a click.
const CLICK_SLACK = 4;

/**
 * @typedef {object} Gestures
 * @property {(press: PointerEvent) => (move: PointerEvent) => void} drag Given the press, returns what each move does.
 * @property {(event: PointerEvent) => void} [click]
 * @property {(event: PointerEvent) => void} [hover]
 */

/**
 * @param {HTMLElement} element
 * @param {Gestures} gestures
 */
export function listenToPointer(element, { drag, click, hover }) {
  /** @type {PointerEvent | null} */
  let press = null;
  /** @type {((move: PointerEvent) => void) | null} */
  let move = null;

  element.onpointerdown = (event) => {
    if (event.button !== 0) return;
    press = event;
    element.setPointerCapture(event.pointerId);
  };
  element.onpointermove = (event) => {
    if (!press) return hover?.(event);
    if (!move && Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) >= CLICK_SLACK) {
      hideTooltip();
      move = drag(press);
    }
    move?.(event);
  };
  element.onpointerup = (event) => {
    if (press && !move) click?.(event);
    press = move = null;
  };
  element.onpointercancel = () => (press = move = null);
}
