// Source text, with each line's share of the CPU time and what it allocated.
import { div, el, span } from '#page/core/dom.js';
import { bytes, percent, plural, time } from '#page/core/format.js';
import { remark, warning } from '#page/widgets/figures.js';

/** @import { Run } from '#page/model/run.js' */
/** @import { Source } from '#page/model/types.js' */
/** @typedef {{file: string | null, line: number | null}} Where */

const LINES_AROUND = 2;

/** @type {(run: Run, file: string, wanted: (fn: number) => boolean) => Map<number, number>} */
function cpuByLine(run, file, wanted) {
  const cpu = new Map();
  for (const { place, cpu: ns } of run.totals.lines) {
    if (place.file === file && wanted(place.fn)) cpu.set(place.line, (cpu.get(place.line) ?? 0) + ns);
  }
  return cpu;
}

/** @type {(run: Run, file: string, number: number) => HTMLElement | false} */
function allocationNote(run, file, number) {
  if (run.totals !== run.whole) return false;
  const sites = run.data.heap?.sites.filter(({ place }) => place.line === number && place.file === file) ?? [];
  const [allocs, size] = ['allocs', 'alloc-bytes'].map((key) => sites.reduce((sum, site) => sum + site.costs[key], 0));
  return allocs > 0 && span('line-note', `${plural(allocs, 'allocation')}, ${bytes(size)}`);
}

/** @type {(run: Run, source: Source, where: {file: string, line: number}, numbers: number[], cpu: Map<number, number>) => HTMLElement} */
function listing(run, source, { file, line }, numbers, cpu) {
  const [most, whole] = [Math.max(0, ...cpu.values()), Number(run.cpu)];
  const code = el('code');
  const shown = [...new Set(numbers)].filter((number) => number in source.lines).sort((left, right) => left - right);
  shown.forEach((number, at) => {
    if (at > 0 && shown[at - 1] < number - 1) code.append(div('muted', span('line-number', '⋮')));
    const ns = cpu.get(number) ?? 0;
    const share =
      most > 0 &&
      span(
        'line-share',
        ns > 0 && el('data', { value: String(ns), title: `≈${time(ns)} of CPU time` }, percent(ns / whole)),
      );
    const row = div(
      number === line ? 'marked' : '',
      share,
      span('line-number', String(number)),
      source.lines[number],
      allocationNote(run, file, number),
    );
    if (ns > 0) {
      row.classList.add('hot');
      row.style.setProperty('--heat', `${10 + (30 * ns) / most}%`);
    }
    code.append(row);
  });
  return el('pre', { className: 'source' }, code);
}

/** @type {(from: number, to: number) => number[]} */
const between = (from, to) => Array.from({ length: to - from + 1 }, (_, at) => from + at);

/** @type {(run: Run, where: Where, show: (source: Source, where: {file: string, line: number}) => (HTMLElement | false)[]) => HTMLElement} */
function withSource(run, { file, line }, show) {
  const { sources } = run.data;
  if (!sources) return remark('This page was made without source text.');
  if (!file || !line) return remark('Its place in the source is not known. Build with -g.');
  const source = Object.hasOwn(sources, file) ? sources[file] : null;
  if (!source || !(line in source.lines)) return remark(`This page does not have that part of ${file}.`);
  const changed =
    source.changed && warning('The file has changed since the build, so these may not be the lines that ran.');
  return div('', changed, ...show(source, { file, line }));
}

/** @type {(run: Run, where: Where) => HTMLElement} */
export const lineSource = (run, place) =>
  withSource(run, place, (source, where) => [
    listing(run, source, where, between(where.line - LINES_AROUND, where.line + LINES_AROUND), new Map()),
  ]);

/**
 * The whole function, and any hot lines of it that lie elsewhere in its file. Its first line is marked, unless
 * another is given.
 * @type {(run: Run, fn: number, markedLine?: number | null) => HTMLElement}
 */
export const functionSource = (run, fn, markedLine) =>
  withSource(run, run.functions[fn], (source, where) => {
    const cpu = cpuByLine(run, where.file, (other) => other === fn);
    const last = source.functionEnds[where.line] ?? where.line;
    const around = [...cpu.keys()]
      .filter((hot) => hot > last || hot < where.line)
      .flatMap((hot) => between(hot - LINES_AROUND, hot + LINES_AROUND));
    const cut = source.cutFunctions.includes(where.line) || !(where.line in source.functionEnds);
    return [
      listing(
        run,
        source,
        { ...where, line: markedLine ?? where.line },
        [...between(where.line - LINES_AROUND, last), ...around],
        cpu,
      ),
      cut && remark(`The function may go on after line ${last}, but this page does not have the rest.`),
    ];
  });
