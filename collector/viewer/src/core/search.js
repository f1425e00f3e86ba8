import { state } from '#page/core/state.js';

export const searching = () => state.text('q').trim() !== '';

/**
 * A test for some words: each must occur in one of the texts, in any letter case.
 * @param {string} query
 * @returns {(...texts: (string | null)[]) => boolean}
 */
export function wordMatcher(query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return () => true;
  return (...texts) => {
    const haystack = texts.join('\n').toLowerCase();
    return words.every((word) => haystack.includes(word));
  };
}

export const matcher = () => wordMatcher(state.text('q'));

/**
 * For each function, whether the search finds it.
 * @param {{name: string, shortName: string, file: string | null}[]} functions
 */
export function matchingFunctions(functions) {
  const matches = matcher();
  return functions.map(({ name, shortName, file }) => matches(name, shortName, file));
}
