// Draws a flame graph. What the frames mean, and what a click does, is the caller's business.
import { faded, theme } from '#page/core/theme.js';
import { KeptScroll } from '#page/widgets/kept_scroll.js';
import { Surface } from '#page/widgets/surface.js';
import { hideTooltip, showTooltip } from '#page/widgets/tooltip.js';

/** @import { Child } from '#page/core/dom.js' */
/** @import { Frame } from '#page/flame/frame.js' */
/** @typedef {{frame: Frame, x: number, width: number}} Box */

/**
 * @typedef {object} Appearance
 * @property {(frame: Frame) => string[]} labels The longest first.
 * @property {(frame: Frame) => string} amount
 * @property {(frame: Frame) => string} colour
 * @property {(frame: Frame) => boolean} found Whether the search leaves the frame lit.
 * @property {(frame: Frame) => boolean} [isOpen] Whether it holds a call that had not returned by the end.
 * @property {(frame: Frame) => Child[]} tooltip
 * @property {boolean} upward Whether the root is at the bottom.
 * @property {number} leastShare Of the focus. Narrower frames are not drawn.
 */

export const ROW_HEIGHT = 22;
const MAX_ROWS = 200;
const MAX_ANCESTORS = 6;
const MIN_WIDTH = 0.5;
const OPEN_MARK = 3;

export class FlameGraph {
  /** @type {{focus: Frame, appearance: Appearance} | null} */
  #shown = null;
  /** @type {Box[][]} */
  #rows = [];
  #laidOutFor = 0;
  #mustScrollToFocus = false;
  #ancestors = 0;
  #cutOff = false;
  #surface = new Surface('flame', 'Flame graph', () => this.#paint());
  element = this.#surface.element;

  /**
   * @param {(frame: Frame) => void} onPick
   * @param {number} [rowLimit] Makes it a small graph, with no margin and nothing to scroll.
   */
  constructor(onPick, rowLimit) {
    this.small = rowLimit !== undefined;
    this.rowLimit = rowLimit ?? MAX_ROWS;
    this.margin = this.small ? 0 : 12;
    this.scroll = this.small ? null : new KeptScroll(this.element, 'flamey');
    const { canvas } = this.#surface;
    canvas.onpointermove = (event) => {
      const frame = this.#frameAt(event);
      canvas.style.cursor = frame ? 'pointer' : '';
      if (frame && this.#shown) showTooltip(event, ...this.#shown.appearance.tooltip(frame));
      else hideTooltip();
    };
    canvas.onclick = (event) => {
      const frame = this.#frameAt(event);
      hideTooltip();
      if (frame && event.detail < 2) onPick(frame);
    };
  }

  /** @type {(focus: Frame, appearance: Appearance) => void} */
  show(focus, appearance) {
    this.#mustScrollToFocus ||= focus !== this.#shown?.focus || appearance.upward !== this.#shown.appearance.upward;
    this.#shown = { focus, appearance };
    this.#laidOutFor = 0;
    this.#surface.invalidate();
  }

  /** @type {(focus: Frame, leastShare: number) => void} */
  #layOut(focus, leastShare) {
    const full = this.#surface.width - 2 * this.margin;
    const scale = full / focus.width;
    this.#rows = focus.path.slice(-MAX_ANCESTORS - 1).map((frame) => [{ frame, x: this.margin, width: full }]);
    this.#ancestors = this.#rows.length - 1;
    for (;;) {
      /** @type {Box[]} */
      const row = [];
      for (const box of this.#rows[this.#rows.length - 1]) {
        let { x } = box;
        for (const frame of box.frame.children) {
          const width = frame.width * scale;
          if (width < Math.max(MIN_WIDTH, leastShare * full)) break;
          row.push({ frame, x, width });
          x += width;
        }
      }
      this.#cutOff = row.length > 0 && this.#rows.length === this.rowLimit;
      if (row.length === 0 || this.#cutOff) break;
      this.#rows.push(row);
    }
    this.#laidOutFor = this.#surface.width;
  }

  get #height() {
    return Math.max((this.#rows.length + Number(!this.small)) * ROW_HEIGHT + 2 * this.margin, this.#surface.height);
  }

  /**
   * Where a row's top is on the screen.
   * @param {number} depth
   */
  #y(depth) {
    const offset = this.margin + depth * ROW_HEIGHT;
    return (this.#shown?.appearance.upward ? this.#height - offset - ROW_HEIGHT : offset) - this.#surface.scrollTop;
  }

  #paint() {
    const surface = this.#surface;
    if (!this.#shown) return;
    const { focus, appearance } = this.#shown;
    if (focus.width === 0 && !this.small) return this.#paintEmpty();
    if (this.#laidOutFor !== surface.width) this.#layOut(focus, appearance.leastShare);
    surface.contentHeight = this.#height;
    if (!this.scroll?.restore() && this.#mustScrollToFocus)
      this.element.scrollTop = appearance.upward ? this.#height : 0;
    this.#mustScrollToFocus = false;
    this.#rows.forEach((row, depth) => {
      const y = this.#y(depth);
      if (y < -ROW_HEIGHT || y > surface.height) return;
      for (const box of row) this.#paintBox(box, y, appearance, depth < this.#ancestors);
    });
    if (this.#cutOff) {
      surface.context.fillStyle = theme().muted;
      const advice = 'The stack goes deeper. Click a frame in the last row to follow it, or collapse recursion.';
      surface.context.fillText(advice, this.margin, this.#y(this.rowLimit) + ROW_HEIGHT / 2);
    }
  }

  #paintEmpty() {
    const { context, width, height } = this.#surface;
    this.#rows = [];
    context.fillStyle = theme().muted;
    context.textAlign = 'center';
    context.fillText('There is none of this here. Choose another figure, thread or range.', width / 2, height / 3);
  }

  /** @type {(box: Box, y: number, appearance: Appearance, aboveFocus: boolean) => void} */
  #paintBox({ frame, x, width }, y, appearance, aboveFocus) {
    const { context } = this.#surface;
    const lit = !aboveFocus && (frame.fn < 0 || appearance.found(frame));
    const colour = frame.fn < 0 ? theme().neutral : appearance.colour(frame);
    context.fillStyle = lit ? colour : faded(colour);
    if (width < 4) return context.fillRect(x, y, width, ROW_HEIGHT - 1);
    context.beginPath();
    context.roundRect(Math.round(x), y, Math.round(x + width) - Math.round(x) - 1, ROW_HEIGHT - 1, 2);
    context.fill();
    if (appearance.isOpen?.(frame)) {
      context.fillStyle = theme().ink;
      for (let dash = 1; dash < ROW_HEIGHT - 2; dash += 5)
        context.fillRect(Math.round(x + width) - 1 - OPEN_MARK, y + dash, OPEN_MARK, 3);
    }
    if (width < 28) return;
    context.fillStyle = lit ? theme().ink : theme().muted;
    const place = { x: x + 5, y: y + ROW_HEIGHT / 2, width: width - 9 };
    this.#surface.label(appearance.labels(frame), appearance.amount(frame), place);
  }

  /** @param {MouseEvent} event */
  #frameAt({ offsetX, offsetY }) {
    const row = this.#rows.find((_, depth) => offsetY >= this.#y(depth) && offsetY < this.#y(depth) + ROW_HEIGHT);
    return row?.find(({ x, width }) => offsetX >= x && offsetX < x + width)?.frame;
  }
}
