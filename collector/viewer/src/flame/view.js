import { div, el, fill, span } from '#page/core/dom.js';
import { percent, place } from '#page/core/format.js';
import { shortForms } from '#page/core/names.js';
import { matchingFunctions, searching } from '#page/core/search.js';
import { state } from '#page/core/state.js';
import { frameColour } from '#page/core/theme.js';
import { FlameExplorer } from '#page/flame/explorer.js';
import { SHAPE_KEYS, Shape } from '#page/flame/shape.js';
import { gather, sumRows } from '#page/model/call_tree.js';
import { graphTitle, metric as metricOf, metricKeys } from '#page/model/measures.js';
import { chosen, link, select } from '#page/widgets/controls.js';
import { emptyView, facts, figure } from '#page/widgets/figures.js';
import { functionLink } from '#page/widgets/links.js';

/** @import { Frame } from '#page/flame/frame.js' */
/** @import { Run } from '#page/model/run.js' */

/** @param {Run} run */
function metricChoices(run) {
  const first = ['self-ns', 'cpu-time', 'waiting-ns', 'calls', ...run.data.counters.map(({ name }) => name)];
  return metricKeys(({ addsUp, listed }) => addsUp && listed, [...first, 'allocs', 'alloc-bytes', 'peak-bytes']).map(
    (key) => {
      const disabled = !(key in run.totals.tree.columns) || (!run.timed && metricOf(key).source !== 'heap');
      const { title, unit } = run.measure(key, graphTitle(key));
      return { value: key, label: disabled ? `${title} (not measured)` : title, unit, disabled };
    },
  );
}

/** @param {Run} run */
function threadChoices(run) {
  const threads = run.threadOrder.map((thread) => ({
    value: String(thread),
    label: run.threadName(thread),
    disabled: !run.totals.threads[thread],
  }));
  return [{ value: '', label: 'All threads', disabled: false }, ...threads];
}

/**
 * @param {Run} run
 * @returns {import('#page/model/types.js').View}
 */
export function flameView(run) {
  const metrics = metricChoices(run);
  const threads = threadChoices(run);
  if (!chosen('metric', metrics)) {
    return { element: emptyView('Nothing to draw', 'This run recorded neither calls nor the heap.'), update() {} };
  }
  const graph = new FlameExplorer();
  const status = div('status');
  const toolbar = div('toolbar', select('Show', 'metric', metrics), select('in', 'thread', threads), ...graph.controls);

  function build() {
    const metric = chosen('metric', metrics) ?? metrics[0];
    const thread = chosen('thread', threads) ?? threads[0];
    const { tree } = run.totals;
    const share = thread.value ? run.totals.threads[Number(thread.value)] : null;
    const shape = new Shape(tree, run.functions.length);
    const widths = shape.weigh(
      share ? gather(share.columns[metric.value], share.row, tree.fn.length) : tree.columns[metric.value],
    );
    const estimates = shape.weigh(run.isSampled(metric.value) ? tree.estimated : []);
    const whole = sumRows(widths.total, shape.tree.children(-1));
    const root = shape.root(widths, state.index('around', run.functions));
    return { metric, thread, tree: shape.tree, widths, estimates, whole, root };
  }
  const choiceChanged = state.watch(...SHAPE_KEYS, 'metric', 'thread', 'library', 'around');
  /** @type {ReturnType<typeof build>} */
  let built;

  /** @param {Frame} frame */
  const nameOf = (frame) => run.functions[frame.fn]?.name ?? built.thread.label;
  /** @param {Frame} frame */
  const isEstimate = (frame) => frame.total(built.estimates) > 0;

  /** @param {Frame} frame */
  function describe(frame) {
    const { metric, widths, whole } = built;
    const self = frame.self(widths);
    return facts([
      [metric.label, figure(frame.width, metric.unit, isEstimate(frame))],
      whole > 0 && ['Share', percent(frame.width / whole)],
      self !== null && ['Self', figure(self, metric.unit, Boolean(frame.self(built.estimates)))],
    ]);
  }

  /** @param {Frame} frame */
  function tooltip(frame) {
    const info = run.functions[frame.fn];
    return [el('strong', {}, nameOf(frame)), info && div('muted', place(info.file, info.line)), describe(frame)];
  }

  /** @param {boolean[]} found */
  function matchSummary(found) {
    const rows = built.tree.outermost((fn) => found[fn]);
    const value = sumRows(built.widths.total, rows);
    return span(
      'matches',
      'Matches hold ',
      figure(value, built.metric.unit),
      ` (${percent(value / (built.whole || 1))}) · Enter goes to the next`,
    );
  }

  /** @param {Frame} focus */
  function rootLink({ fn, parent }) {
    if (fn < 0) return false;
    const [around, text] = parent ? [fn, 'Merge all its calls'] : [null, 'Back to all functions'];
    return link({ around, focus: null }, text);
  }

  /** @param {KeyboardEvent} event */
  function key(event) {
    const step = { n: 1, p: -1 }[event.key];
    if (!step) return graph.key(event);
    const offered = threads.filter(({ disabled }) => !disabled);
    state.go({ thread: offered.at((offered.indexOf(built.thread) + step) % offered.length)?.value ?? null });
    return true;
  }

  function update() {
    if (choiceChanged()) built = build();
    const found = matchingFunctions(run.functions);
    const focus = graph.show(built.root, {
      labels: (frame) => (frame.fn >= 0 ? shortForms(run.functions[frame.fn]) : [nameOf(frame)]),
      amount: (frame) => (isEstimate(frame) ? '~' : '') + built.metric.unit(frame.width),
      colour: (frame) => frameColour(run.functions[frame.fn]),
      found: (frame) => found[frame.fn],
      tooltip,
    });
    fill(
      status,
      el('strong', { className: 'clip' }, focus.fn >= 0 ? functionLink(run, focus.fn) : nameOf(focus)),
      describe(focus),
      rootLink(focus),
      searching()
        ? matchSummary(found)
        : span('matches muted', focus.parent ? 'Esc zooms out' : 'Click a frame to zoom in'),
    );
  }

  return {
    element: div('stack', toolbar, graph.element, status),
    update,
    key,
    nextMatch: (step) => graph.nextMatch(step),
  };
}
