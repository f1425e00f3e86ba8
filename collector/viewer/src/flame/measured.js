// One metric of a run over the frames of a graph, with how far each frame's figure can be trusted.
import { AT_LEAST, ESTIMATED, SAMPLED, marked } from '#page/core/doubt.js';
import { gather, sumRows } from '#page/model/call_tree.js';
import { metric } from '#page/model/measures.js';
import { chosenRange } from '#page/range/chosen.js';

/** @import { MaybeDoubt } from '#page/core/doubt.js' */
/** @import { Frame } from '#page/flame/frame.js' */
/** @import { Shape } from '#page/flame/shape.js' */
/** @import { Run } from '#page/model/run.js' */

export class Measured {
  /**
   * @param {Run} run
   * @param {Shape} shape
   * @param {string} key
   * @param {number} thread Or -1 for all.
   */
  constructor(run, shape, key, thread) {
    const { tree, threads, moves, rangeDoubts } = run.totals;
    const { source, unit } = metric(key);
    const share = threads[thread];
    /** @param {string} name */
    const column = (name) =>
      share ? gather(share.columns[name] ?? [], share.row, tree.fn.length) : (tree.columns[name] ?? []);
    this.unit = run.measure(key).unit;
    this.widths = shape.weigh(column(key));
    this.folded = shape.weigh(key === 'self-ns' ? column('folded-ns') : []);
    this.common = source === 'samples' && unit === 'time' ? SAMPLED : rangeDoubts?.[key];
    this.estimates = shape.weigh(['times', 'counters'].includes(source) ? tree.estimated : []);

    const [open, unended] = [0, 1].map(() => new Float64Array(tree.fn.length));
    run.data.threads.forEach(({ stood, end }, at) => {
      if (!stood || (share && at !== thread) || (chosenRange()?.[1] ?? end) < end) return;
      const row = moves?.costs[stood.node] ?? stood.node;
      open[row] = 1;
      if (run.endDoubt(at) && (key === 'self-ns' || (key === 'blocked-ns' && stood.wait))) unended[row] = 1;
    });
    if (key === 'calls') tree.fn.forEach((fn, row) => (unended[row] = Number(Boolean(run.doubt(key, fn)))));
    this.open = shape.weigh(open);
    this.lowerBounds = shape.weigh(unended);
  }

  /**
   * A frame that stands for all calls of its functions also has what their recursion was folded out of.
   * @param {Frame} frame
   */
  value(frame) {
    return frame.width + (frame.parent || frame.graph.counts === 'self' ? 0 : sumRows(this.folded.self, frame.rows));
  }

  /**
   * @param {Frame} frame
   * @returns {MaybeDoubt}
   */
  doubt(frame) {
    const isBound = sumRows(this.lowerBounds.total, frame.rows) > 0;
    return this.common || (frame.total(this.estimates) > 0 ? ESTIMATED : isBound && AT_LEAST);
  }

  /** @param {Frame} frame */
  isOpen(frame) {
    return frame.fn >= 0 && sumRows(this.open.total, frame.rows) > 0;
  }

  /** @param {Frame} frame */
  text(frame) {
    return marked(this.value(frame), this.unit, this.doubt(frame)) + (this.isOpen(frame) ? ' · open' : '');
  }
}
