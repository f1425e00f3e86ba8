import { state } from '#page/core/state.js';

/** @import { FunctionName } from '#page/model/types.js' */

export const searching = () => state.text('q').trim() !== '';

/**
 * The timeline writes a dot between a name and its label.
 * @param {string} query
 */
const wordsOf = (query) =>
  query
    .toLowerCase()
    .split(/[\s·]+/)
    .filter(Boolean);

export const searchWords = () => wordsOf(state.text('q'));

/** @type {(words: string[], ...texts: (string | null)[]) => string[]} */
export function wordsMissingFrom(words, ...texts) {
  if (words.length === 0) return words;
  const haystack = texts.join('\n').toLowerCase();
  return words.filter((word) => !haystack.includes(word));
}

/**
 * A test for some words: each must occur in one of the texts, in any letter case.
 * @param {string} query
 * @returns {(...texts: (string | null)[]) => boolean}
 */
export function wordMatcher(query) {
  const words = wordsOf(query);
  return (...texts) => wordsMissingFrom(words, ...texts).length === 0;
}

export const matcher = () => wordMatcher(state.text('q'));

/**
 * Every form in which the page or the terminal shows a function.
 * @param {FunctionName} info
 */
export const searchTexts = ({ name, shortName, plainName, file }) => [name, shortName, plainName, file];

/**
 * For each function, whether the search finds it.
 * @param {FunctionName[]} functions
 */
export function matchingFunctions(functions) {
  const matches = matcher();
  return functions.map((info) => matches(...searchTexts(info)));
}

/** @param {string} whenEmpty What is true of the run, which a search that finds nothing must not claim. */
export const unlessSearching = (whenEmpty) => (searching() ? 'None matches the search.' : whenEmpty);
