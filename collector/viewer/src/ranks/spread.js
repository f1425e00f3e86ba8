import { badge, facts, figure } from '#page/widgets/figures.js';

/** @import { Spread } from '#page/model/types.js' */

/** @param {Spread} spread */
export const outlierBadge = ({ outlier }) =>
  outlier !== null && badge(`rank ${outlier}`, 'At least a quarter above the other ranks');

/** @type {(spread: Spread, unit: import('#page/core/format.js').Unit, doubt: import('#page/core/doubt.js').MaybeDoubt) => HTMLElement} */
export function spreadFacts(spread, unit, doubt) {
  return facts([
    ['Min', figure(spread.min, unit, doubt)],
    ['Mean', figure(spread.mean, unit, doubt)],
    ['Max', figure(spread.max, unit, doubt)],
    spread.outlier !== null && ['Outlier', outlierBadge(spread)],
  ]);
}
