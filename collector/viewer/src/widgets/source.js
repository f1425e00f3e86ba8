import { div, el, span } from '#page/core/dom.js';
import { bytes, plural } from '#page/core/format.js';
import { remark, warning } from '#page/widgets/figures.js';

/** @import { Run } from '#page/model/run.js' */
/** @import { Source } from '#page/model/types.js' */

const LINES_BEFORE = 2;

/**
 * Source lines from a little before `line` up to `last`, with what each allocated.
 * @param {Run} run
 * @param {{file: string | null, line: number | null}} place
 * @param {(source: Source) => number} last
 */
export function sourceExcerpt(run, { file, line }, last) {
  const { sources, heap } = run.data;
  if (!sources) return remark('This page was made without source text.');
  if (!file || !line) return remark('Its place in the source is not known. Build with -g.');
  const source = Object.hasOwn(sources, file) ? sources[file] : null;
  if (!source || !(line in source.lines)) return remark(`This page does not have the text of ${file}.`);

  const sites = heap?.sites.filter((site) => site.place.file === file) ?? [];
  const listing = el('code');
  const end = last(source);
  for (let number = line - LINES_BEFORE; number <= end; number++) {
    if (!(number in source.lines)) continue;
    const here = sites.filter((site) => site.place.line === number);
    const [allocs, size] = ['allocs', 'alloc-bytes'].map((key) => here.reduce((sum, site) => sum + site.costs[key], 0));
    const note = allocs > 0 && span('line-note', `${plural(allocs, 'allocation')}, ${bytes(size)}`);
    listing.append(
      div(number === line ? 'marked' : '', span('line-number', String(number)), source.lines[number], note),
    );
  }
  const changed =
    source.changed && warning('The file has changed since the run, so these lines may not be the ones that ran.');
  return div('', changed, el('pre', { className: 'source' }, listing));
}
