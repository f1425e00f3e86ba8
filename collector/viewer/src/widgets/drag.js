import { hideTooltip } from '#page/widgets/tooltip.js';

// A press that moves less than this is a click.
const CLICK_SLACK = 4;

/** @typedef {{move: (event: PointerEvent) => void, end?: () => void}} Drag */

/**
 * @typedef {object} Gestures
 * @property {(press: PointerEvent) => Drag} drag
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
  /** @type {Drag | null} */
  let dragging = null;

  function release() {
    dragging?.end?.();
    press = dragging = null;
  }

  element.onpointerdown = (event) => {
    if (event.button !== 0) return;
    press = event;
    element.setPointerCapture(event.pointerId);
  };
  element.onpointermove = (event) => {
    if (!press) return hover?.(event);
    if (!dragging && Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) >= CLICK_SLACK) {
      hideTooltip();
      dragging = drag(press);
    }
    dragging?.move(event);
  };
  element.onpointerup = (event) => {
    if (press && !dragging) click?.(event);
    release();
  };
  element.onpointercancel = release;
}
