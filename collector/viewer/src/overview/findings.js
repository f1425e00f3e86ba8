// The few functions and sites that matter most, each a way into another view.
import { div, el, span } from '#page/core/dom.js';
import { count, percent, time } from '#page/core/format.js';
import { matcher, matchingFunctions } from '#page/core/search.js';
import { RANKINGS, ownLeaks, rankedSites } from '#page/memory/rankings.js';
import { runtimeBadge } from '#page/memory/site.js';
import { measure } from '#page/model/measures.js';
import { link } from '#page/widgets/controls.js';
import { figure, meter, remark } from '#page/widgets/figures.js';
import { functionLink, nameText, placeNote, swatch } from '#page/widgets/links.js';

/** @import { Child } from '#page/core/dom.js' */
/** @import { Changes } from '#page/core/state.js' */
/** @import { Run } from '#page/model/run.js' */
/** @typedef {{name: Child[], value: Child, share: number, note: string}} Finding */

const SHOWN = 5;
// A call stands out if it took this many times as long as a typical one.
const OUTLIER_RATIO = 4;
// Fewer calls have no typical duration.
const USUAL_CALLS = 5;

/** @type {(title: string, more: Changes, findings: Finding[], whenEmpty: string) => HTMLElement} */
function card(title, more, findings, whenEmpty) {
  const items = findings.map(({ name, value, share, note }) =>
    el('li', {}, span('clip', ...name), value, span('muted note', note), meter(share)),
  );
  return el(
    'section',
    { className: 'card' },
    el('h2', {}, span('', title), link(more, 'All')),
    items.length > 0 ? el('ol', { className: 'findings' }, ...items) : remark(whenEmpty),
  );
}

/** @type {(run: Run, cost: (fn: number) => number) => number[]} */
function costliest(run, cost) {
  const found = matchingFunctions(run.functions);
  const rows = run.listed.filter((fn) => cost(fn) > 0 && found[fn]);
  return rows.sort((left, right) => cost(right) - cost(left)).slice(0, SHOWN);
}

/** @type {(run: Run, key: string, title: string, more: Changes) => HTMLElement} */
function timeCard(run, key, title, more) {
  const whole = run.sum(key);
  /** @param {number} fn */
  const cost = (fn) => Number(run.figure(key, fn));
  const findings = costliest(run, cost).map((fn) => ({
    name: [swatch(run.functions[fn]), functionLink(run, fn)],
    value: figure(cost(fn), measure(key).unit, run.isEstimate(key, fn)),
    share: cost(fn) / whole,
    note: percent(cost(fn) / whole),
  }));
  return card(title, { view: 'functions', fnsort: key, fn: null, ...more }, findings, 'None.');
}

/** @param {Run} run */
function outlierCard(run) {
  /** @param {number} fn */
  const ends = (fn) => ['max-ns', 'p50-ns'].map((key) => Number(run.figure(key, fn)));
  /** @param {number} fn */
  function excess(fn) {
    const [max, typical] = ends(fn);
    const hasUsual = run.figure('p50-ns', fn) !== null && Number(run.figure('calls', fn)) >= USUAL_CALLS;
    return hasUsual && max >= OUTLIER_RATIO * typical ? max - typical : 0;
  }
  const rows = costliest(run, excess);
  const findings = rows.map((fn) => ({
    name: [swatch(run.functions[fn]), functionLink(run, fn)],
    value: figure(ends(fn)[0], time),
    share: excess(fn) / excess(rows[0]),
    note: `p50 ${time(ends(fn)[1])}`,
  }));
  const more = { view: 'functions', columns: null, fnsort: 'max-ns', fn: null };
  return card(
    'Calls far slower than usual',
    more,
    findings,
    `No call took ${count(OUTLIER_RATIO)} times as long as usual.`,
  );
}

/** @param {Run} run */
export function timeCards(run) {
  if (!run.timed) return [];
  return [
    timeCard(run, 'self-ns', 'Most self time', { columns: null }),
    outlierCard(run),
    'waiting-ns' in run.totals.figures
      ? timeCard(run, 'waiting-ns', 'Most waiting', { columns: 'counters' })
      : timeCard(run, 'calls', 'Most calls', { columns: null }),
  ];
}

/** @param {Run} run */
export function memoryCards(run) {
  const { heap } = run.data;
  if (!heap) return [];
  const matches = matcher();
  const titles = ['Largest at the heap’s peak', 'Leaks', 'Most temporary allocations'];
  return titles.map((title, at) => {
    const {
      value,
      keys: [key],
      whenEmpty,
    } = RANKINGS[at];
    const whole = key === 'leaked-bytes' ? ownLeaks(heap, key) : heap.totals[key];
    const findings = rankedSites(heap, key)
      .filter((site) => {
        const { fn, file } = heap.sites[site].place;
        return matches(run.functions[fn].name, run.functions[fn].shortName, file);
      })
      .slice(0, SHOWN)
      .map((site) => {
        const { place, costs, runtime } = heap.sites[site];
        const info = run.functions[place.fn];
        return {
          name: [
            swatch(info),
            link({ view: 'memory', sites: value, site, range: null }, nameText(info)),
            placeNote(place),
            runtime && runtimeBadge(),
          ],
          value: figure(costs[key], measure(key).unit),
          share: costs[key] / whole,
          note: percent(costs[key] / whole),
        };
      });
    return card(
      title,
      { view: 'memory', sites: value, site: null, range: null },
      findings,
      whole > 0 ? 'None matches the search.' : whenEmpty,
    );
  });
}

/** @type {(...cards: HTMLElement[]) => Child} */
export const cardRow = (...cards) => cards.length > 0 && div('cards', ...cards);
