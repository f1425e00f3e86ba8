// The few functions, lines, waits and sites that matter most, each a way into another view.
import { div, el, span } from '#page/core/dom.js';
import { SAMPLED, marked, rankOf } from '#page/core/doubt.js';
import { count, percent, time } from '#page/core/format.js';
import { matchingFunctions, unlessSearching } from '#page/core/search.js';
import { rankedSites, rankingsOf, siteCost, wholeCost } from '#page/memory/rankings.js';
import { runtimeBadge } from '#page/memory/site.js';
import { measure } from '#page/model/measures.js';
import { chosenRange } from '#page/range/chosen.js';
import { waitGroups } from '#page/range/waits.js';
import { link } from '#page/widgets/controls.js';
import { figure, meter, remark } from '#page/widgets/figures.js';
import { lineName } from '#page/widgets/hot_lines.js';
import { functionLink, nameText, openBadge, placeNote, swatch } from '#page/widgets/links.js';

/** @import { Child } from '#page/core/dom.js' */
/** @import { Changes } from '#page/core/state.js' */
/** @import { Run } from '#page/model/run.js' */
/** @import { Place } from '#page/model/types.js' */
/** @typedef {{name: Child[], value: Child, share: number, note?: string}} Finding The note is the share, unless given. */

const SHOWN = 5;
// A call stands out if it took this many times as long as a typical one.
const OUTLIER_RATIO = 4;
// Fewer calls have no typical duration.
const USUAL_CALLS = 5;

/** @type {(title: string, more: Changes, findings: Finding[], whenEmpty: string) => HTMLElement} */
function card(title, more, findings, whenEmpty) {
  const items = findings.map(({ name, value, share, note = percent(share) }) =>
    el('li', {}, span('clip', ...name), value, span('muted note', note), meter(share)),
  );
  return el(
    'section',
    { className: 'card' },
    el('h2', {}, span('', title), link(more, 'All')),
    items.length > 0 ? el('ol', { className: 'findings' }, ...items) : remark(unlessSearching(whenEmpty)),
  );
}

/** @type {(run: Run, fn: number) => Child[]} */
const functionName = (run, fn) => [swatch(run.functions[fn]), functionLink(run, fn), openBadge(run, fn)];

/** @type {(run: Run, place: Place, destination: Changes) => Child[]} */
function placeName(run, place, destination) {
  const info = run.functions[place.fn];
  return [swatch(info), link(destination, nameText(info)), placeNote({ ...place, name: info.name })];
}

/** @type {(run: Run, cost: (fn: number) => number) => number[]} */
function costliest(run, cost) {
  const found = matchingFunctions(run.functions);
  const rows = [...found.keys()].filter((fn) => found[fn] && cost(fn) > 0);
  return rows.sort((left, right) => cost(right) - cost(left)).slice(0, SHOWN);
}

/** @type {(run: Run, key: string, title: string, more: Changes) => HTMLElement | false} */
function functionCard(run, key, title, more) {
  const whole = key === 'cpu-self-ns' ? run.cpu : run.sum(key);
  if (whole === null) return false;
  /** @param {number} fn */
  const cost = (fn) => Number(rankOf(run.figure(key, fn), run.doubt(key, fn)));
  const findings = costliest(run, cost).map((fn) => ({
    name: functionName(run, fn),
    value: figure(run.figure(key, fn), measure(key).unit, run.doubt(key, fn)),
    share: cost(fn) / whole,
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
    name: functionName(run, fn),
    value: figure(ends(fn)[0], time, run.doubt('max-ns', fn)),
    share: excess(fn) / excess(rows[0]),
    note: `p50 ${marked(ends(fn)[1], time, run.doubt('p50-ns', fn))}`,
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
export function callCards(run) {
  if (!run.timed) return [];
  return [
    functionCard(run, 'self-ns', 'Most self time', { columns: null }),
    !chosenRange() && outlierCard(run),
    (Number(run.sum('waiting-ns')) > 0 &&
      functionCard(run, 'waiting-ns', 'Most waiting', { columns: run.data.waits ? 'cpu' : 'counters' })) ||
      functionCard(run, 'calls', 'Most calls', { columns: null }),
  ];
}

/** @param {Run} run */
function lineCard(run) {
  const lines = run.totals.lines.filter(({ place }) => place.line !== null);
  const found = matchingFunctions(run.functions);
  const graph = { view: 'flame', metric: 'cpu-self-ns', focus: null, around: null, thread: null, nodetails: null };
  const findings = lines
    .filter(({ place }) => found[place.fn])
    .slice(0, SHOWN)
    .map(({ place, cpu }) => ({
      name: [link({ ...graph, line: `${place.fn}_${place.line}` }, ...lineName(run, place))],
      value: figure(cpu, time, SAMPLED),
      share: cpu / Number(run.cpu),
    }));
  return lines.length > 0 && card('Hottest lines', graph, findings, 'None.');
}

/** @param {Run} run */
function waitCard(run) {
  const groups = waitGroups(run);
  const found = matchingFunctions(run.functions);
  const rows = [...groups.keys()]
    .filter((at) => groups[at].delaysWork && groups[at].total > 0 && found[Number(groups[at].place?.fn)])
    .sort((left, right) => groups[right].total - groups[left].total);
  const findings = rows.slice(0, SHOWN).map((group) => {
    const { place, total, doubt, kind } = groups[group];
    return {
      name: placeName(run, /** @type {Place} */ (place), { view: 'waits', group }),
      value: figure(total, time, doubt),
      share: total / groups[rows[0]].total,
      note: kind,
    };
  });
  return card(
    'Waits that delay work',
    { view: 'waits', waits: null, group: null },
    findings,
    'No wait delayed any work.',
  );
}

/** @param {Run} run */
export const cpuCards = (run) => [
  run.sampled && functionCard(run, 'cpu-self-ns', 'Most CPU time', { columns: 'cpu' }),
  lineCard(run),
  run.data.waits !== null && waitCard(run),
];

/** @param {Run} run */
export function memoryCards(run) {
  const { heap } = run.data;
  if (!heap) return [];
  if (chosenRange()) {
    const titles = { 'peak-bytes': 'Largest at the range’s peak', 'kept-bytes': 'Kept', allocs: 'Most allocations' };
    return Object.entries(titles).map(([key, title]) => functionCard(run, key, title, { view: 'memory' }));
  }
  const found = matchingFunctions(run.functions);
  return rankingsOf(heap).map(({ value, keys: [key], cardTitle, whenEmpty }) => {
    const findings = rankedSites(run, heap, key)
      .filter((site) => found[heap.sites[site].place.fn])
      .slice(0, SHOWN)
      .map((site) => {
        const { place, runtime } = heap.sites[site];
        const cost = siteCost(run, heap.sites[site], key);
        return {
          name: [...placeName(run, place, { view: 'memory', sites: value, site }), runtime && runtimeBadge()],
          value: figure(cost, measure(key).unit),
          share: cost / Number(wholeCost(run, heap, key)),
        };
      });
    return (
      Boolean(cardTitle) && card(String(cardTitle), { view: 'memory', sites: value, site: null }, findings, whenEmpty)
    );
  });
}

/** @type {(...cards: Child[]) => Child} */
export const cardRow = (...cards) => cards.some(Boolean) && div('cards', ...cards);
