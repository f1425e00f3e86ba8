// Two runs as one flame graph, red where a path grew and blue where it shrank, above the table of changes.
import { div, el, fill, span } from '#page/core/dom.js';
import { SAMPLED, marked } from '#page/core/doubt.js';
import { place, plural, signed } from '#page/core/format.js';
import { shortForms } from '#page/core/names.js';
import { matchingFunctions } from '#page/core/search.js';
import { state } from '#page/core/state.js';
import { blend, theme } from '#page/core/theme.js';
import { changeTable, delta, relative } from '#page/diff/changes.js';
import { FlameExplorer } from '#page/flame/explorer.js';
import { SHAPE_KEYS, Shape } from '#page/flame/shape.js';
import { graphTitle, measure, metric, metricKeys } from '#page/model/measures.js';
import { checkbox, chosen, select } from '#page/widgets/controls.js';
import { facts, figure, warning } from '#page/widgets/figures.js';

/** @import { Frame } from '#page/flame/frame.js' */
/** @import { DiffData } from '#page/model/types.js' */

const WIDTHS = [
  { value: '', label: 'both runs' },
  { value: 'before', label: 'before' },
  { value: 'after', label: 'after' },
];
// A path that halves or doubles gets the full colour.
const FULL_COLOUR_SHARE = 0.5;

/** @type {(change: number, sides: number[]) => string} */
function changeColour(change, sides) {
  const share = Math.abs(change) / (Math.max(...sides) || 1);
  return blend(theme().neutral, change > 0 ? theme().grew : theme().shrank, Math.min(share / FULL_COLOUR_SHARE, 1));
}

/** @param {DiffData['overall']} overall */
const pathKeys = (overall) =>
  metricKeys(
    ({ key, addsUp }) => addsUp && key in overall,
    ['self-ns', 'cpu-self-ns', 'blocked-ns', 'calls', 'allocs', 'alloc-bytes', 'temporaries', 'peak-bytes'],
  );

/** @param {DiffData} diff */
function summary({ before, after, overall, caveats }) {
  /** @param {DiffData['before']} side */
  const runs = ({ runs: amount }) => plural(amount, 'run');
  /** @type {(key: string) => [string, HTMLElement] | false} */
  const pair = (key) => {
    const { title, unit } = measure(key);
    // A run that stopped early has not become faster.
    const change = { ...overall[key], notable: overall[key].notable && caveats.length === 0 };
    const sides = [change.before, change.after].map((side) => figure(side, unit, change.doubt));
    return (
      Boolean(change.before || change.after) && [title, div('', sides[0], ' → ', sides[1], div('', delta(change, key)))]
    );
  };
  return div(
    'toolbar',
    facts(['wall-ns', ...pathKeys(overall).filter((key) => key !== 'self-ns')].map(pair)),
    span(
      'matches muted',
      before.runs + after.runs > 2
        ? `Means of ${runs(before)} and ${runs(after)}`
        : 'With one run a side, only large changes of time stand out from noise',
    ),
  );
}

/**
 * @param {DiffData} diff
 * @returns {import('#page/model/types.js').View}
 */
export function diffView(diff) {
  const { tree, functions, overall } = diff;
  const metrics = pathKeys(overall).map((key) => {
    const { before, after } = overall[key];
    const disabled =
      before === null ||
      after === null ||
      (before === 0 && after === 0 && ['self-ns', 'cpu-self-ns', 'calls'].includes(key));
    return { value: key, label: graphTitle(key) + (disabled ? ' (not measured)' : ''), disabled };
  });
  const graph = new FlameExplorer();
  const list = div('list changes');
  const choiceChanged = state.watch(...SHAPE_KEYS, 'metric', 'width');

  function build() {
    const key = (chosen('metric', metrics) ?? metrics[0]).value;
    const shape = new Shape(tree, functions.length);
    const [before, after] = [tree.before[key], tree.after[key]];
    const widths = { before, after }[state.text('width')] ?? before.map((value, row) => value + after[row]);
    // Times differ a little on every path. Only those of the functions that changed count.
    const counts = (/** @type {number} */ row) => !metric(key).varies || functions[tree.fn[row]].changes[key].notable;
    const changes = shape.weigh(before.map((value, row) => (counts(row) ? after[row] - value : 0)));
    return { key, changes, sides: [shape.weigh(before), shape.weigh(after)], root: shape.root(shape.weigh(widths)) };
  }
  /** @type {ReturnType<typeof build>} */
  let built;

  /** @param {Frame} frame */
  const totals = (frame) => /** @type {[number, number]} */ (built.sides.map((weights) => frame.total(weights)));
  /** @param {Frame} frame */
  const name = (frame) => (frame.parent ? functions[frame.fn].name : 'All threads');

  /** @param {Frame} frame */
  function amount(frame) {
    const [before, after] = totals(frame);
    if (before === after) return 'same';
    const difference = marked(
      after - before,
      signed(measure(built.key).unit),
      built.key === 'cpu-self-ns' ? SAMPLED : overall[built.key].doubt,
    );
    return `${difference} (${frame.total(built.changes) === 0 ? 'noise' : relative(before, after)})`;
  }

  /** @param {Frame} frame */
  function tooltip(frame) {
    const { unit } = measure(built.key);
    const [before, after] = totals(frame);
    const info = functions[frame.fn];
    return [
      el('strong', {}, name(frame)),
      info && div('muted', place(info.file, info.line)),
      facts([
        ['Before', figure(before, unit)],
        ['After', figure(after, unit)],
        ['Change', amount(frame)],
      ]),
    ];
  }

  function update() {
    if (choiceChanged()) built = build();
    const found = matchingFunctions(functions);
    graph.show(built.root, {
      labels: (frame) => (frame.parent ? shortForms(functions[frame.fn]) : [name(frame)]),
      amount,
      tooltip,
      colour: (frame) => changeColour(frame.total(built.changes), totals(frame)),
      found: (frame) => found[frame.fn],
    });
    fill(list, changeTable(diff, built.key));
  }

  const toolbar = div(
    'toolbar',
    select('Compare', 'metric', metrics, { sort: null }),
    select('Widths of', 'width', WIDTHS),
    ...graph.controls,
  );
  const legend = div(
    'status',
    checkbox('List unchanged functions', 'unchanged', ''),
    span('matches field muted', 'Paths that shrank', span('scale'), 'grew'),
  );
  return {
    element: div(
      'stack',
      div('diff-caveats', ...diff.caveats.map((sentence) => warning(sentence))),
      summary(diff),
      toolbar,
      graph.element,
      legend,
      list,
    ),
    update,
    key: (event) => graph.key(event),
    nextMatch: (step) => graph.nextMatch(step),
  };
}
