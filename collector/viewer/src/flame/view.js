import { div, el, fill, span } from '#page/core/dom.js';
import { partDoubt } from '#page/core/doubt.js';
import { percent, place } from '#page/core/format.js';
import { shortForms } from '#page/core/names.js';
import { matchingFunctions, searching } from '#page/core/search.js';
import { state } from '#page/core/state.js';
import { frameColour } from '#page/core/theme.js';
import { FlameExplorer } from '#page/flame/explorer.js';
import { Frame } from '#page/flame/frame.js';
import { Measured } from '#page/flame/measured.js';
import { SHAPE_KEYS, Shape } from '#page/flame/shape.js';
import { SourcePane } from '#page/flame/source_pane.js';
import { sumRows } from '#page/model/call_tree.js';
import { graphTitle, metricKeys } from '#page/model/measures.js';
import { chosen, link, select } from '#page/widgets/controls.js';
import { badge, facts, figure, viewWithoutData } from '#page/widgets/figures.js';
import { functionLink } from '#page/widgets/links.js';

/** @import { Run } from '#page/model/run.js' */

const OFFERED_ON_REQUEST = ['cpu-self-ns', 'blocked-ns', 'lost-bytes', 'mapped-bytes'];

/**
 * What the run has, the commands' own default first. A range lacks some of them, and has one more.
 * @param {Run} run
 */
function metricChoices(run) {
  const { chiefMetric, tree } = run.whole;
  const times = ['self-ns', 'cpu-self-ns', 'blocked-ns', 'cpu-time', 'waiting-ns', 'calls'];
  const first = [
    chiefMetric,
    ...times,
    ...run.data.counters.map(({ name }) => name),
    'allocs',
    'alloc-bytes',
    'peak-bytes',
  ];
  const keys = metricKeys(({ key, addsUp, listed, source }) => {
    const recorded = key in tree.columns || (key === 'kept-bytes' && run.data.heap !== null);
    const needsHooks = ['calls', 'times', 'counters'].includes(source);
    return addsUp && (listed || OFFERED_ON_REQUEST.includes(key)) && recorded && (run.timed || !needsHooks);
  }, first);
  return keys.map((key) => ({
    value: key,
    label: run.measure(key, graphTitle(key) + (key === 'cpu-self-ns' && keys.includes('cpu-time') ? ', sampled' : ''))
      .title,
    get disabled() {
      return !(key in run.totals.tree.columns);
    },
  }));
}

/** @param {Run} run */
function threadChoices(run) {
  const threads = run.threadOrder.map((thread) => ({
    value: String(thread),
    label: run.threadName(thread),
    disabled: !run.whole.threads[thread],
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
  if (metrics.length === 0)
    return viewWithoutData(
      'Nothing to draw',
      'Run the program with HPERF_SAMPLE=on, or build it with -finstrument-functions.',
    );
  const graph = new FlameExplorer();
  const sourcePane = new SourcePane();
  const status = div('status');
  const toolbar = div('toolbar', select('Show', 'metric', metrics), select('in', 'thread', threads), ...graph.controls);

  function build() {
    const metric = chosen('metric', metrics) ?? metrics[0];
    const thread = chosen('thread', threads) ?? threads[0];
    const shape = new Shape(run.totals.tree, run.functions.length);
    const measured = new Measured(run, shape, metric.value, thread.value ? Number(thread.value) : -1);
    const { widths } = measured;
    const around = state.index('around', run.functions);
    const shown = { tree: shape.tree, widths, inverted: state.flag('inverted') };
    const root = around < 0 ? shape.root(widths) : Frame.around(shown, around, metric.value === 'calls');
    const drawn = sumRows(widths.total, shape.tree.children(-1));
    // As in the commands, shares of CPU time are of all of it, sampled or not.
    const whole = metric.value === 'cpu-self-ns' && !thread.value ? Math.max(Number(run.cpu), drawn) : drawn;
    return { metric, thread, measured, whole, root };
  }
  const choiceChanged = state.watch(...SHAPE_KEYS, 'metric', 'thread', 'library', 'around', 'range', 'process');
  /** @type {ReturnType<typeof build>} */
  let built;

  /** @param {Frame} frame */
  const nameOf = (frame) => run.functions[frame.fn]?.name ?? built.thread.label;

  /** @param {Frame} frame */
  function describe(frame) {
    const { metric, measured, whole } = built;
    const self = frame.self(measured.widths);
    const selfDoubt = measured.common || partDoubt(run.doubt(metric.value, frame.fn));
    return facts([
      [metric.label, figure(measured.value(frame), measured.unit, measured.doubt(frame))],
      whole > 0 && frame.fn >= 0 && ['Share', percent(measured.value(frame) / whole)],
      frame.fn < 0 &&
        whole > measured.value(frame) && [
          'Not sampled',
          figure(whole - measured.value(frame), measured.unit, measured.common),
        ],
      self !== null && ['Self', figure(self, measured.unit, selfDoubt)],
    ]);
  }

  /** @param {Frame} frame */
  const openBadge = (frame) =>
    built.measured.isOpen(frame) && badge('open', 'A call on this path had not returned by the end');

  /** @param {Frame} frame */
  function tooltip(frame) {
    const info = run.functions[frame.fn];
    return [
      el('strong', {}, nameOf(frame)),
      openBadge(frame),
      info && div('muted', place(info.file, info.line)),
      describe(frame),
    ];
  }

  /** @param {boolean[]} found */
  function matchSummary(found) {
    const { root, measured, whole } = built;
    const held = root.through(found);
    const value = root.fn < 0 ? measured.value(held) : held.width;
    const share = percent(value / ((root.fn < 0 ? whole : root.width) || 1));
    const of = root.fn < 0 ? '' : ` of ${run.functions[root.fn].ownName}`;
    return span(
      'matches',
      'Matches hold ',
      figure(value, measured.unit, measured.doubt(held)),
      ` (${share}${of}) · Enter goes to the next`,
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
    if (event.key === 'q') state.adjust({ nodetails: !state.flag('nodetails') });
    if (!step) return event.key === 'q' || graph.key(event);
    const offered = threads.filter(({ disabled }) => !disabled);
    state.go({ thread: offered.at((offered.indexOf(built.thread) + step) % offered.length)?.value ?? null });
    return true;
  }

  function update() {
    if (choiceChanged()) built = build();
    const found = matchingFunctions(run.functions);
    const focus = graph.show(built.root, {
      labels: (frame) => (frame.fn >= 0 ? shortForms(run.functions[frame.fn]) : [nameOf(frame)]),
      amount: (frame) => built.measured.text(frame),
      isOpen: (frame) => built.measured.isOpen(frame),
      colour: (frame) => frameColour(run.functions[frame.fn]),
      found: (frame) => found[frame.fn],
      tooltip,
    });
    sourcePane.element.hidden = built.metric.value !== 'cpu-self-ns' || state.flag('nodetails');
    if (!sourcePane.element.hidden) sourcePane.show(run, focus.fn, found);
    fill(
      status,
      el('strong', { className: 'clip' }, focus.fn >= 0 ? functionLink(run, focus.fn) : nameOf(focus)),
      openBadge(focus),
      describe(focus),
      rootLink(focus),
      searching()
        ? matchSummary(found)
        : span('matches muted', focus.parent ? 'Esc zooms out' : 'Click a frame to zoom in'),
    );
  }

  return {
    element: div('stack', toolbar, div('beside', graph.element, sourcePane.element), status),
    update,
    key,
    nextMatch: (step) => graph.nextMatch(step),
  };
}
