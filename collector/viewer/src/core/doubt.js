// How far a figure can be trusted, marked as the terminal marks it.

/**
 * @typedef {object} Doubt
 * @property {'estimated' | 'sampled' | 'atLeast' | 'atMost' | 'range'} standing
 * @property {number} [low]
 * @property {number} [high]
 * @property {number} [rank] What to order it by, where that is not the figure itself.
 * @typedef {Doubt | false | undefined} MaybeDoubt
 */

/** @type {Doubt} */
export const ESTIMATED = { standing: 'estimated' };
/** @type {Doubt} */
export const SAMPLED = { standing: 'sampled' };
/** @type {Doubt} */
export const AT_LEAST = { standing: 'atLeast' };

export const STANDINGS = {
  estimated: { sign: '~', meaning: 'an estimate' },
  sampled: { sign: '≈', meaning: 'by samples' },
  atLeast: { sign: '≥', meaning: 'at least' },
  atMost: { sign: '<', meaning: 'shorter than its hooks' },
  range: { sign: '..', meaning: 'a range that holds the true time' },
};

/** @type {(value: number, unit: import('#page/core/format.js').Unit, doubt?: MaybeDoubt) => string} */
export function marked(value, unit, doubt) {
  if (!doubt) return unit(value);
  const { standing, low = value, high = value } = doubt;
  return standing === 'range' ? `${unit(low)}..${unit(high)}` : STANDINGS[standing].sign + unit(high);
}

/** @type {(value: number | null, doubt: MaybeDoubt) => number | null} */
export const rankOf = (value, doubt) => (doubt ? (doubt.rank ?? value) : value);

/**
 * That of a part of a figure, to which the whole's bounds do not apply.
 * @type {(doubt: MaybeDoubt) => MaybeDoubt}
 */
export const partDoubt = (doubt) => (doubt && doubt.high !== undefined ? ESTIMATED : doubt);
