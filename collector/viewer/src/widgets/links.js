// The ways from one view into another.
import { el, span } from '#page/core/dom.js';
import { place } from '#page/core/format.js';
import { frameColour } from '#page/core/theme.js';
import { spanAround } from '#page/timeline/viewport.js';
import { link } from '#page/widgets/controls.js';
import { badge, remark } from '#page/widgets/figures.js';

/** @import { Changes } from '#page/core/state.js' */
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

/** @type {(run: Run, fn: number) => Changes} */
export const toFunction = (run, fn) => ({
  view: 'functions',
  fn,
  q: null,
  ...(run.timed && run.sampled && run.figure('calls', fn, run.whole) === null && { columns: 'cpu' }),
  ...(run.functions[fn].plumbing && { library: true }),
});

/** @type {(run: Run, fn: number) => HTMLElement} */
export const functionLink = (run, fn) => link(toFunction(run, fn), nameText(run.functions[fn]));

/** @type {(run: Run, fn: number) => HTMLElement | false} */
export const openBadge = (run, fn) => run.isOpen(fn) && badge('open', 'A call of it had not returned by the end');

/**
 * A function, with the line that it was at.
 * @type {(run: Run, where: import('#page/model/types.js').Place) => HTMLElement}
 */
export function placeLink(run, where) {
  const info = run.functions[where.fn];
  return span('', swatch(info), functionLink(run, where.fn), placeNote({ ...where, name: info.name }));
}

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
    cell: (row) =>
      span(
        '',
        swatch(run.functions[functionOf(row)]),
        functionLink(run, functionOf(row)),
        openBadge(run, functionOf(row)),
      ),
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

export const NO_SELECTION = { call: null, wait: null, track: null };

/** @type {(run: Run, thread: number, call: number) => Changes} */
export function onTimeline(run, thread, call) {
  const calls = run.timelines[thread];
  const shown = spanAround(calls.start[call], calls.drawnEnd(call));
  return { ...NO_SELECTION, view: 'timeline', call: `${thread}_${call}`, span: shown, threads: null };
}

/** @type {(run: Run, thread: number, event: number) => Changes} */
export function waitOnTimeline(run, thread, event) {
  const shown = spanAround(...run.waitLane(thread).interval(event));
  return { ...NO_SELECTION, view: 'timeline', wait: `${thread}_${event}`, span: shown, threads: null };
}

/**
 * To where a thread stood at the end, or else only to its lane.
 * @type {(run: Run, thread: number) => Changes}
 */
export function toThread(run, thread) {
  const { open } = run.waitLane(thread);
  const target = open >= 0 ? { wait: `${thread}_${open}` } : { track: thread };
  return { ...NO_SELECTION, ...target, view: 'timeline', span: null, threads: null };
}

/** @type {(run: Run, thread: number) => HTMLElement} */
export const threadLink = (run, thread) => link(toThread(run, thread), run.threadName(thread));
