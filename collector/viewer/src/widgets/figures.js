// Small pieces that every view is made of.
import { div, el, span } from '#page/core/dom.js';
import { STANDINGS, marked } from '#page/core/doubt.js';
import { MISSING, count } from '#page/core/format.js';

/** @import { Child } from '#page/core/dom.js' */
/** @import { Unit } from '#page/core/format.js' */

/**
 * A rounded figure that keeps its exact value, or a dash for what was not measured.
 * @param {number | null | undefined} value
 * @param {Unit} unit
 * @param {import('#page/core/doubt.js').MaybeDoubt} [doubt]
 */
export function figure(value, unit, doubt) {
  if (value === null || value === undefined) {
    return el('data', { className: 'muted', title: 'Not measured' }, MISSING);
  }
  const exact = Number.isInteger(value) ? count(value) : String(value);
  const title = doubt ? `${exact}: ${STANDINGS[doubt.standing].meaning}` : exact;
  return el('data', { value: String(value), title }, marked(value, unit, doubt));
}

/**
 * Named values. A pair whose place holds `false` is left out.
 * @param {([string, Child] | false)[]} pairs
 */
export function facts(pairs) {
  const items = pairs.flatMap((pair) => (pair ? [div('', el('dt', {}, pair[0]), el('dd', {}, pair[1]))] : []));
  return el('dl', { className: 'facts' }, ...items);
}

/** @type {(title: Child, ...children: Child[]) => HTMLElement} */
export const section = (title, ...children) => el('section', {}, el('h2', {}, title), ...children);

/** @type {(...children: Child[]) => HTMLElement} */
export const remark = (...children) => el('p', { className: 'muted' }, ...children);

/** @type {(...children: Child[]) => HTMLElement} */
export const warning = (...children) => el('p', { className: 'warning' }, ...children);

/** @type {(title: string, advice: string) => HTMLElement} */
export const emptyView = (title, advice) => div('empty', el('h2', {}, title), remark(advice));

/** @type {(title: string, advice: string) => import('#page/model/types.js').View} */
export const viewWithoutData = (title, advice) => ({ element: emptyView(title, advice), update() {} });

/** @type {(text: string, title: string) => HTMLElement} */
export const badge = (text, title) => el('span', { className: 'badge', title }, text);

/** @param {number} share */
export function meter(share) {
  const bar = span('');
  bar.style.width = `${Math.min(Math.max(share, 0), 1) * 100}%`;
  return span('meter', bar);
}
