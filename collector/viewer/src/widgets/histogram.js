import { div, el, span } from '#page/core/dom.js';

/** @typedef {{amount: number, title: string, label?: string, highlight?: boolean}} Bar */

/**
 * Upright bars. One that is not empty always shows, so that a rare value is not lost beside a common one.
 * @param {Bar[]} bars
 */
export function histogram(bars) {
  const most = bars.reduce((largest, { amount }) => Math.max(largest, amount), 0);
  const columns = bars.map(({ amount, title, label, highlight }) => {
    const bar = span(highlight ? 'bar highlight' : 'bar');
    bar.style.height = amount > 0 ? `max(${(amount / most) * 100}%, 3px)` : '0';
    const column = el('div', { title }, bar, label && span('bar-label', label));
    column.dataset.amount = String(amount);
    return column;
  });
  return div('histogram', ...columns);
}
