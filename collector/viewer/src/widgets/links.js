// The ways from one view into another.
import { el, span } from '#page/core/dom.js';
import { place } from '#page/core/format.js';
import { frameColour } from '#page/core/theme.js';
import { spanAround } from '#page/timeline/viewport.js';
import { link } from '#page/widgets/controls.js';
import { remark } from '#page/widgets/figures.js';

/** @import { Run } from '#page/model/run.js' */
/** @import { Column } from '#page/widgets/table.js' */

/** @param {import('#page/model/types.js').FunctionName} info */
export function swatch(info) {
  const mark = span('swatch');
  mark.style.background = frameColour(info);
  return mark;
}

/** @param {import('#page/model/types.js').FunctionName} info */
export const nameText = ({ name, shortName }) => el('span', { className: 'name', title: name }, shortName);

/** @type {(run: Run, fn: number) => import('#page/core/state.js').Changes} */
export const toFunction = (run, fn) => ({
  view: 'functions',
  fn,
  ...(run.functions[fn].plumbing && { library: true }),
});

/** @type {(run: Run, fn: number) => HTMLElement} */
export const functionLink = (run, fn) => link(toFunction(run, fn), nameText(run.functions[fn]));

/**
 * @template Row
 * @param {Run} run
 * @param {string} title
 * @param {(row: Row) => number} functionOf
 * @returns {Column<Row>}
 */
export function functionColumn(run, title, functionOf) {
  return {
    key: 'name',
    title,
    value: (row) => run.functions[functionOf(row)].name,
    cell: (row) => span('', swatch(run.functions[functionOf(row)]), functionLink(run, functionOf(row))),
  };
}

/**
 * Nothing where the name, like that of a lambda, already gives the place.
 * @param {{file: string | null, line: number | null, name?: string}} where
 */
export const placeNote = ({ file, line, name }) =>
  file !== null && !name?.includes(place(file, line)) && span('muted aside', place(file, line));

/** @param {{file: string | null, line: number | null}} where */
export function sourcePath({ file, line }) {
  if (!file) return false;
  const suffix = line ? `:${line}` : '';
  const href = `vscode://file${file.split('/').map(encodeURIComponent).join('/')}${suffix}`;
  return remark(file + suffix, file.startsWith('/') && el('a', { href, className: 'aside' }, 'Open in VS Code'));
}

/** @type {(run: Run, thread: number, call: number) => import('#page/core/state.js').Changes} */
export function onTimeline(run, thread, call) {
  const calls = run.timelines[thread];
  const shown = spanAround(calls.start[call], calls.end(call));
  return { view: 'timeline', call: `${thread}_${call}`, span: shown, range: null, threads: null };
}
