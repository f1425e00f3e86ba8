// Everything about one allocation site.
import { div, el, span } from '#page/core/dom.js';
import { bytes, plural } from '#page/core/format.js';
import { siteCost } from '#page/memory/rankings.js';
import { measure, metricKeys } from '#page/model/measures.js';
import { badge, facts, figure, section } from '#page/widgets/figures.js';
import { histogram } from '#page/widgets/histogram.js';
import { functionLink, sourcePath, swatch } from '#page/widgets/links.js';
import { lineSource } from '#page/widgets/source.js';
import { stackList } from '#page/widgets/stack.js';

/** @import { Child } from '#page/core/dom.js' */
/** @import { Run } from '#page/model/run.js' */
/** @import { Site } from '#page/model/types.js' */

const MIN_SIZE_BARS = 8;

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
export function siteDetail(run, site, wanted) {
  const { place, runtime, costs, sizes, stacks, stackCount } = site;
  // Single stacks have their share only of the largest process's peak.
  const key = wanted === 'peak-bytes' && run.heapProcess !== run.data.heap?.peakProcess ? 'alloc-bytes' : wanted;
  const { unit, title } = measure(key);
  const ranked = stacks
    .filter((stack) => stack.costs[key] > 0)
    .sort((left, right) => right.costs[key] - left.costs[key]);
  const lists = (ranked.length > 0 ? ranked : stacks).map((stack) =>
    div(
      '',
      stackCount > 1 && el('p', {}, span('muted', `${title}: `), figure(stack.costs[key], unit)),
      stackList(run, stack),
    ),
  );
  const keys = metricKeys(
    ({ key: cost }) => cost in costs && siteCost(run, site, cost) > 0,
    ['allocs', 'alloc-bytes', 'peak-bytes'],
  );
  return [
    el('h1', {}, swatch(run.functions[place.fn]), functionLink(run, place.fn), runtime && runtimeBadge()),
    sourcePath(place),
    facts(keys.map((cost) => [measure(cost).title, figure(siteCost(run, site, cost), measure(cost).unit)])),
    place.line !== null && section('Source', lineSource(run, place)),
    section(stackCount > 1 ? `Stacks (${lists.length} of ${stackCount})` : 'Stack', ...lists),
    sizes.length > 0 && section('Block sizes', sizeChart(sizes)),
  ];
}

export const runtimeBadge = () =>
  badge('runtime', 'A one-time buffer of the C or C++ runtime, not a leak of the program');
