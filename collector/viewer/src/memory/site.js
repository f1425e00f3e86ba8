// Everything about one allocation site.
import { div, el, span } from '#page/core/dom.js';
import { bytes, plural } from '#page/core/format.js';
import { measure, metricKeys } from '#page/model/measures.js';
import { badge, facts, figure, section } from '#page/widgets/figures.js';
import { histogram } from '#page/widgets/histogram.js';
import { functionLink, placeNote, sourcePath, swatch } from '#page/widgets/links.js';
import { sourceExcerpt } from '#page/widgets/source.js';

/** @import { Child } from '#page/core/dom.js' */
/** @import { Run } from '#page/model/run.js' */
/** @import { Place, Site } from '#page/model/types.js' */

const LINES_AFTER = 2;
const MIN_SIZE_BARS = 8;

/** @type {(run: Run, places: Place[], cut: boolean, hidePlumbing: boolean) => HTMLElement} */
export function stackList(run, places, cut, hidePlumbing) {
  const own = places.filter(({ fn }) => !hidePlumbing || !run.functions[fn].plumbing);
  const items = (own.length > 0 ? own : places).map((place) =>
    el(
      'li',
      { className: 'clip' },
      swatch(run.functions[place.fn]),
      functionLink(run, place.fn),
      placeNote({ ...place, name: run.functions[place.fn].name }),
      place.inlined && span('muted aside', 'inlined'),
    ),
  );
  return el('ol', { className: 'frames' }, ...items, cut && el('li', { className: 'muted' }, '…'));
}

/** @param {Site['sizes']} sizes */
function sizeChart(sizes) {
  /** @type {number[]} */
  const blocks = [];
  const classOf = (/** @type {number} */ size) => Math.ceil(Math.log2(Math.max(size, 1)));
  const first = Math.max(classOf(sizes[0][0]) - 2, 0);
  for (const [size, amount] of sizes) blocks[classOf(size) - first] = (blocks[classOf(size) - first] ?? 0) + amount;
  const length = Math.max(blocks.length, MIN_SIZE_BARS);
  const every = Math.ceil(length / MIN_SIZE_BARS);
  return histogram(
    Array.from({ length }, (_, at) => {
      const limit = bytes(2 ** (first + at)).replace(/\.0+ /, ' ');
      const amount = blocks[at] ?? 0;
      return {
        amount,
        title: `Up to ${limit}: ${plural(amount, 'block')}`,
        label: at % every === 0 ? `≤${limit}` : undefined,
      };
    }),
  );
}

/** @type {(run: Run, site: Site, key: string) => Child[]} */
export function siteDetail(run, { place, runtime, costs, sizes, stacks, stackCount }, key) {
  const { unit, title } = measure(key);
  const ranked = stacks
    .filter((stack) => stack.costs[key] > 0)
    .sort((left, right) => right.costs[key] - left.costs[key]);
  const lists = (ranked.length > 0 ? ranked : stacks).map((stack) =>
    div(
      '',
      stackCount > 1 && el('p', {}, span('muted', `${title}: `), figure(stack.costs[key], unit)),
      stackList(run, stack.places, stack.cut, run.totals !== run.data.full),
    ),
  );
  return [
    el('h1', {}, swatch(run.functions[place.fn]), functionLink(run, place.fn), runtime && runtimeBadge()),
    sourcePath(place),
    facts(
      metricKeys(({ source }) => source === 'heap', ['allocs', 'alloc-bytes', 'peak-bytes']).map((cost) => [
        measure(cost).title,
        figure(costs[cost], measure(cost).unit),
      ]),
    ),
    place.line !== null &&
      section(
        'Source',
        sourceExcerpt(run, place, () => Number(place.line) + LINES_AFTER),
      ),
    section(stackCount > 1 ? `Stacks (${lists.length} of ${stackCount})` : 'Stack', ...lists),
    sizes.length > 0 && section('Block sizes', sizeChart(sizes)),
  ];
}

export const runtimeBadge = () =>
  badge('runtime', 'A one-time buffer of the C or C++ runtime, not a leak of the program');
