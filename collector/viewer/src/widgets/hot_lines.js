import { el, span } from '#page/core/dom.js';
import { SAMPLED } from '#page/core/doubt.js';
import { percent, place as placeText, time } from '#page/core/format.js';
import { nameText, swatch } from '#page/widgets/links.js';
import { table } from '#page/widgets/table.js';

/** @import { Run } from '#page/model/run.js' */
/** @import { HotLine } from '#page/model/types.js' */

/**
 * The number comes first, because many hot lines share a function and a long name would hide it.
 * @type {(run: Run, place: HotLine['place']) => import('#page/core/dom.js').Child[]}
 */
export function lineName(run, { fn, file, line }) {
  const number = line !== null && el('span', { className: 'line-label', title: placeText(file, line) }, String(line));
  return [swatch(run.functions[fn]), number, nameText(run.functions[fn])];
}

/**
 * The lines of `hperf report --lines`.
 * @type {(run: Run, lines: HotLine[], options: import('#page/widgets/table.js').TableOptions<HotLine>) => HTMLElement}
 */
export function hotLineTable(run, lines, options) {
  const whole = Number(run.cpu);
  /** @param {HotLine} line */
  const text = ({ place: { file, line } }) => run.data.sources?.[String(file)]?.lines?.[Number(line)]?.trim() ?? '';
  /** @type {import('#page/widgets/table.js').Column<HotLine>[]} */
  const columns = [
    { key: 'name', title: 'Line', value: () => '', cell: ({ place }) => span('', ...lineName(run, place)) },
    { key: 'cpu', title: 'CPU', value: ({ cpu }) => cpu, unit: time, doubt: () => SAMPLED, bar: true },
    { key: 'share', title: 'Share', value: ({ cpu }) => cpu / whole, unit: percent },
  ];
  if (lines.some(text))
    columns.splice(1, 0, { key: 'text', title: '', value: text, cell: (line) => span('code', text(line)) });
  return table(columns, lines, options);
}
