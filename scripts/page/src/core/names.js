// C++ names are long and differ at their ends, so lists and frames show the end. Tooltips and headings show it all.

const LONG_NAME = 40;

/** @type {Map<string, string[]>} */
const known = new Map();

/**
 * The parts between `::`, without template arguments. A text whose brackets do not pair up is one part.
 * @param {string} name
 */
function scopesOf(name) {
  let depth = 0;
  let plain = '';
  let at = 0;
  for (; at < name.length; at++) {
    // Neither parameters nor an operator's sign hold a scope.
    if (depth === 0 && (name[at] === '(' || (plain.endsWith('::') && name.startsWith('operator', at)))) break;
    if (name[at] === '<') depth++;
    if (depth === 0) plain += name[at];
    if (name[at] === '>' && --depth < 0) return [name];
  }
  const scopes = plain.split('::');
  scopes[scopes.length - 1] += name.slice(at);
  return depth === 0 && scopes.length > 1 && scopes.every(Boolean) ? scopes : [name];
}

/**
 * A name as a list shows it and, for narrow places, without its class: `lexer::scan` and `scan`.
 * @param {string} name
 */
export function shortForms(name) {
  let forms = known.get(name);
  if (!forms) {
    const plain = name.replaceAll('(anonymous namespace)::', '');
    const scopes = scopesOf(plain);
    forms = [plain.length > LONG_NAME ? scopes.slice(-2).join('::') : plain, scopes[scopes.length - 1]];
    known.set(name, forms);
  }
  return forms;
}

/** @param {string} name */
export const shortName = (name) => shortForms(name)[0];
