// A function between its callers and its callees, as two small flame graphs.
import { div, el } from '#page/core/dom.js';
import { percent } from '#page/core/format.js';
import { shortForms } from '#page/core/names.js';
import { state } from '#page/core/state.js';
import { frameColour } from '#page/core/theme.js';
import { Frame } from '#page/flame/frame.js';
import { FlameGraph, ROW_HEIGHT } from '#page/flame/graph.js';
import { Measured } from '#page/flame/measured.js';
import { Shape } from '#page/flame/shape.js';
import { link } from '#page/widgets/controls.js';
import { remark } from '#page/widgets/figures.js';
import { toFunction } from '#page/widgets/links.js';

/** @import { Run } from '#page/model/run.js' */

const MAX_ROWS = 5;
const LEAST_SHARE = 0.005;

/** @param {Frame} root */
function rowsUnder(root) {
  let rows = 0;
  for (let frames = [root]; frames.length > 0 && rows < MAX_ROWS; rows++) {
    frames = frames.flatMap(({ children }) => children.filter(({ width }) => width >= root.width * LEAST_SHARE));
  }
  return rows;
}

/** @type {(run: Run, fn: number, metric: string) => HTMLElement} */
export function sandwich(run, fn, metric) {
  const shape = new Shape(run.totals.tree, run.functions.length, false);
  const measured = new Measured(run, shape, metric, -1);
  /** @param {Frame} frame */
  const name = (frame) => run.functions[frame.fn].name;
  /** @param {Frame} frame */
  const amount = (frame) => measured.text(frame);

  /** @param {boolean} callers */
  function half(callers) {
    const root = Frame.around({ tree: shape.tree, widths: measured.widths, inverted: callers }, fn);
    const rows = rowsUnder(root);
    const graph = new FlameGraph((frame) => state.go(toFunction(run, frame.fn)), rows);
    // The callers' graph ends in the function's own row, which the callees' graph covers.
    graph.element.style.height = `${rows * ROW_HEIGHT}px`;
    graph.element.style.marginBottom = callers ? `${-ROW_HEIGHT}px` : '';
    graph.show(root, {
      labels: (frame) => shortForms(run.functions[frame.fn]),
      amount,
      colour: (frame) => frameColour(run.functions[frame.fn]),
      found: () => true,
      isOpen: (frame) => measured.isOpen(frame),
      tooltip: (frame) => [
        el('strong', {}, name(frame)),
        div('', `${amount(frame)}, ${percent(frame.width / (root.width || 1))} of the chosen function’s total`),
      ],
      upward: callers,
      leastShare: LEAST_SHARE,
    });
    return graph.element;
  }

  const whole = { view: 'flame', around: fn, metric, thread: null, focus: null };
  return div(
    'sandwich',
    half(true),
    half(false),
    remark(
      'In full: ',
      link({ ...whole, inverted: true }, 'all callers'),
      ' · ',
      link({ ...whole, inverted: false }, 'all callees'),
    ),
  );
}
