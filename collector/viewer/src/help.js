import { div, el } from '#page/core/dom.js';
import { button } from '#page/widgets/controls.js';
import { section } from '#page/widgets/figures.js';

/** For each part of the page, its keys (separated by spaces) and what they do. */
const KEYS = {
  Everywhere: [
    ['1 … 6', 'Change the view'],
    ['/ Ctrl+F', 'Search'],
    ['Enter Shift+Enter', 'Next and previous match'],
    ['Ctrl+P', 'Go to a view, thread or function'],
    ['Esc', 'Clear the selection, or the search'],
    ['L', 'Show or fold the standard library'],
    ['T', 'Light or dark'],
    ['?', 'This help'],
  ],
  Timeline: [
    ['W S', 'Zoom. So do + and −, Ctrl+wheel and a pinch'],
    ['A D', 'Pan. So do ← and →, and a drag'],
    ['0', 'The whole run'],
    ['F', 'Fit the selection. So does a double click'],
    [', .', 'Previous and next call at this depth'],
    ['↑ ↓', 'Caller and first callee'],
    ['Shift+drag', 'Sum a range. So does a drag on the ruler'],
    ['R', 'Make the call a range'],
    ['P', 'Pin its thread to the top. So does ☆'],
    ['Q', 'Hide or show the details'],
  ],
  'Flame graph': [
    ['↑ ↓ ← →', 'Zoom to the frame above, below or beside'],
    ['0', 'Zoom out'],
    ['I', 'Top-down or inverted'],
    ['R', 'Collapse recursion'],
    ['U', 'Root at the bottom or at the top'],
    ['N P', 'Next and previous thread'],
  ],
  'Functions and memory': [
    ['↑ ↓', 'Previous and next row. So do K and J'],
    ['Drag', 'Choose a range on the heap’s curve'],
  ],
};

export function helpDialog() {
  const sections = Object.entries(KEYS).map(([title, rows]) => {
    const items = rows.flatMap(([keys, effect]) => [
      el('dt', {}, ...keys.split(' ').map((key) => (key === '…' ? key : el('kbd', {}, key)))),
      el('dd', {}, effect),
    ]);
    return section(title, el('dl', { className: 'keys' }, ...items));
  });
  const dialog = el('dialog', { ariaLabel: 'Keys' });
  dialog.append(
    div(
      'panel-heading',
      el('h1', { className: 'spring' }, 'Keys'),
      button('✕', 'Close (Esc)', () => dialog.close()),
    ),
    div('help', ...sections),
  );
  dialog.onclick = (event) => event.target === dialog && dialog.close();
  return dialog;
}
