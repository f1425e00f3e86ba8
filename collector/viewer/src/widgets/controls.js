// Inputs and links that are bound to the page's state.
import { div, el, span } from '#page/core/dom.js';
import { state } from '#page/core/state.js';

/** @import { Child } from '#page/core/dom.js' */
/** @import { Changes } from '#page/core/state.js' */
/** @typedef {{value: string, label: string, disabled?: boolean}} Choice */

/** @type {(changes: Changes, ...children: Child[]) => HTMLAnchorElement} */
export function link(changes, ...children) {
  const anchor = el('a', { href: state.href(changes) }, ...children);
  anchor.onclick = (event) => {
    event.stopPropagation();
    anchor.href = state.href(changes);
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    state.go(changes);
  };
  return anchor;
}

/** @type {(text: string, title: string, onclick: () => void) => HTMLButtonElement} */
export const button = (text, title, onclick) => el('button', { type: 'button', title, onclick }, text);

/** @param {() => void} show */
function follow(show) {
  state.listen(show);
  show();
}

/**
 * A drop-down list for one key. The first choice that is not disabled is the default.
 * @param {string} label
 * @param {string} key
 * @param {Choice[]} choices
 * @param {Changes} [alsoChanges]
 */
export function select(label, key, choices, alsoChanges = {}) {
  const options = choices.map(({ value, label: text }) => el('option', { value }, text));
  const input = el(
    'select',
    { name: key, onchange: () => state.go({ ...alsoChanges, [key]: input.value }) },
    ...options,
  );
  follow(() => {
    choices.forEach(({ disabled = false }, at) => (options[at].disabled = disabled));
    input.value = chosen(key, choices)?.value ?? '';
  });
  return el('label', { className: 'field' }, span('muted', label), input);
}

/**
 * @template {Choice} T
 * @param {string} key
 * @param {T[]} choices
 * @returns {T | undefined}
 */
export function chosen(key, choices) {
  const enabled = choices.filter((choice) => !choice.disabled);
  return enabled.find((choice) => choice.value === state.text(key)) ?? enabled[0];
}

/**
 * A row of buttons of which one is pressed.
 * @param {string} key
 * @param {Choice[]} choices
 * @param {Changes} [alsoChanges]
 */
export function segments(key, choices, alsoChanges = {}) {
  const buttons = choices.map(({ value, label }) =>
    button(label, '', () => state.go({ ...alsoChanges, [key]: value })),
  );
  follow(() => buttons.forEach((item, at) => (item.ariaPressed = String(choices[at] === chosen(key, choices)))));
  return div('segments', ...buttons);
}

/**
 * @param {string} label
 * @param {string} key
 * @param {string} title
 * @param {Changes} [alsoChanges]
 */
export function checkbox(label, key, title, alsoChanges = {}) {
  const input = el('input', { type: 'checkbox', name: key });
  input.onchange = () => state.go({ ...alsoChanges, [key]: input.checked });
  follow(() => (input.checked = state.flag(key)));
  return el('label', { className: 'field', title }, input, label);
}
