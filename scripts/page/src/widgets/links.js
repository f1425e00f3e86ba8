// The ways from one view into another.
import { span } from '#page/core/dom.js';
import { place } from '#page/core/format.js';
import { frameColour } from '#page/core/theme.js';
import { spanAround } from '#page/timeline/viewport.js';
import { link } from '#page/widgets/controls.js';

/** @import { Run } from '#page/model/run.js' */
/** @import { Column } from '#page/widgets/table.js' */

/** @param {import('#page/model/types.js').FunctionName} info */
export function swatch(info) {
  const mark = span('swatch');
  mark.style.background = frameColour(info);
  return mark;
}

/** @type {(run: Run, fn: number) => HTMLElement} */
export function functionLink(run, fn) {
  const { name, plumbing } = run.functions[fn];
  return link({ view: 'functions', fn, ...(plumbing && { library: true }) }, name);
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
    cell: (row) => span('', swatch(run.functions[functionOf(row)]), functionLink(run, functionOf(row))),
  };
}

/** @param {{file: string | null, line: number | null}} where */
export const placeNote = ({ file, line }) => file !== null && span('muted aside', place(file, line));

/** @type {(run: Run, thread: number, call: number) => import('#page/core/state.js').Changes} */
export function onTimeline(run, thread, call) {
  const calls = run.timelines[thread];
  const shown = spanAround(calls.start[call], calls.end(call));
  return { view: 'timeline', call: `${thread}_${call}`, span: shown, range: null, threads: null };
}
