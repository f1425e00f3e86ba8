import { el, span } from '#page/core/dom.js';
import { placeLink } from '#page/widgets/links.js';

/** @import { Run } from '#page/model/run.js' */
/** @import { Stack } from '#page/model/types.js' */

/**
 * The frames to show of a stack: without the standard library's while that is folded, unless there are no others.
 * @type {(run: Run, stack: Stack) => Stack['places']}
 */
export function shownPlaces(run, { places }) {
  const own = places.filter(({ fn }) => run.whole === run.data.full || !run.functions[fn].plumbing);
  return own.length > 0 ? own : places;
}

/** @type {(run: Run, stack: Stack, limit?: number) => HTMLElement} */
export function stackList(run, stack, limit = Infinity) {
  const places = shownPlaces(run, stack);
  const items = places
    .slice(0, limit)
    .map((place) =>
      el('li', { className: 'clip' }, placeLink(run, place), place.inlined && span('muted aside', 'inlined')),
    );
  const more = (stack.cut || places.length > limit) && el('li', { className: 'muted' }, '… and its callers');
  return el('ol', { className: 'frames' }, ...items, more);
}
