/**
 * Runs `redraw`. If that replaces the control that has the keyboard's focus, its successor gets the focus.
 * @type {(within: HTMLElement, redraw: () => void) => void}
 */
export function keepingFocus(within, redraw) {
  const focused = document.activeElement;
  redraw();
  if (!focused || focused.isConnected) return;
  const alike = [...within.querySelectorAll(focused.tagName)].filter((one) => one.textContent === focused.textContent);
  if (alike.length === 1 && alike[0] instanceof HTMLElement) alike[0].focus({ preventScroll: true });
}
