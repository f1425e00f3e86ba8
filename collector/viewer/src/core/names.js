/**
 * The labels for a frame, the longest first.
 * @param {import('#page/model/types.js').FunctionName} info
 */
export const shortForms = ({ shortName, ownName }) => [shortName, ownName];
