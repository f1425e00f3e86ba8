import { div, el } from '#page/core/dom.js';
import { button } from '#page/widgets/controls.js';
import { section } from '#page/widgets/figures.js';

/** For each part of the page, its keys (separated by spaces) and what they do. */
const KEYS = {
  Everywhere: [
    ['1 … 7', 'Change the view'],
    ['/ Ctrl+F', 'Search'],
    ['Enter Shift+Enter', 'Next and previous match'],
    ['Ctrl+P', 'Go to a view, thread or function'],
    ['[ ]', 'Keep the first or second half of the range'],
    ['{ }', 'Slide the range'],
    ['Esc', 'Clear the selection, the search or the range'],
    ['L', 'Show or fold the standard library'],
    ['T', 'Light or dark'],
    ['?', 'This help'],
  ],
  Timeline: [
    ['W S', 'Zoom. So do + and −, Ctrl+wheel and a pinch'],
    ['A D', 'Pan. So do ← and →, and a drag'],
    ['F 0', 'Fit the selection; show the whole run'],
    ['N Shift+N', 'Next and previous thread'],
    [', .', 'Previous and next call at this depth'],
    ['↑ ↓', 'Caller and first callee'],
    ['V Shift+V', 'Next and previous wait'],
    ['G', 'Go to the thread that caused the wait'],
    ['R', 'Make the selection the range. So does Shift+drag'],
    ['P C X', 'Pin the thread, close it, show all its levels'],
    ['Q', 'Hide or show the details'],
  ],
  'Flame graph': [
    ['↑ ↓ ← →', 'Zoom to the frame above, below or beside'],
    ['0', 'Zoom out'],
    ['I', 'Top-down or inverted'],
    ['R', 'Collapse recursion'],
    ['U', 'Root at the bottom or at the top'],
    ['N P', 'Next and previous thread'],
    ['Q', 'Hide or show the source'],
  ],
  Tables: [
    ['↑ ↓', 'Previous and next row. So do K and J'],
    ['Tab', 'Next link, heading or button'],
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
