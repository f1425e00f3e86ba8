import { badge, facts, figure } from '#page/widgets/figures.js';

/** @import { Spread } from '#page/model/types.js' */

/** @param {Spread} spread */
export const outlierBadge = ({ outlier }) =>
  outlier !== null && badge(`rank ${outlier}`, 'At least a quarter above the other ranks');

/** @type {(spread: Spread, unit: import('#page/core/format.js').Unit, estimated: boolean) => HTMLElement} */
export function spreadFacts(spread, unit, estimated) {
  return facts([
    ['Min', figure(spread.min, unit, estimated)],
    ['Mean', figure(spread.mean, unit, estimated)],
    ['Max', figure(spread.max, unit, estimated)],
    spread.outlier !== null && ['Outlier', outlierBadge(spread)],
  ]);
}
