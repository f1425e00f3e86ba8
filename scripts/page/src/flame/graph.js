// Draws a flame graph with its root at the top, and moves its focus. What the frames mean is the caller's business.
import { state } from '#page/core/state.js';
import { faded, theme } from '#page/core/theme.js';
import { Surface } from '#page/widgets/surface.js';
import { hideTooltip, showTooltip } from '#page/widgets/tooltip.js';

/** @import { Child } from '#page/core/dom.js' */
/** @import { Frame } from '#page/flame/frame.js' */
/** @typedef {{frame: Frame, x: number, width: number}} Box */

/**
 * @typedef {object} Appearance
 * @property {(frame: Frame) => string} name
 * @property {(frame: Frame) => string} amount
 * @property {(frame: Frame) => string} colour
 * @property {(frame: Frame) => boolean} found Whether the search leaves the frame lit.
 * @property {(frame: Frame) => Child[]} tooltip
 */

const ROW = 22;
const MARGIN = 12;
const MAX_ROWS = 200;
const MAX_ANCESTORS = 6;
const MIN_WIDTH = 0.5;

/** @param {Frame} frame */
const focusOn = (frame) => ({
  focus: frame.path
    .slice(1)
    .map(({ fn }) => fn)
    .join('_'),
});

export class FlameGraph {
  /** @type {Frame | null} */
  focus = null;
  /** @type {Appearance | null} */
  #appearance = null;
  /** @type {Box[][]} */
  #rows = [];
  #laidOutFor = 0;
  #ancestors = 0;
  #cutOff = false;
  #surface = new Surface('flame', 'Flame graph', () => this.#paint());
  element = this.#surface.element;

  constructor() {
    const { canvas } = this.#surface;
    canvas.onpointermove = (event) => {
      const frame = this.#frameAt(event);
      canvas.style.cursor = frame ? 'pointer' : '';
      if (frame && this.#appearance) showTooltip(event, ...this.#appearance.tooltip(frame));
      else hideTooltip();
    };
    canvas.onclick = (event) => {
      const frame = this.#frameAt(event);
      if (frame) state.go(focusOn(frame));
    };
  }

  /** @type {(root: Frame, appearance: Appearance) => Frame} */
  show(root, appearance) {
    const focus = root.descend(state.numbers('focus'));
    if (focus !== this.focus) {
      this.#laidOutFor = 0;
      this.element.scrollTop = 0;
      hideTooltip();
    }
    this.focus = focus;
    this.#appearance = appearance;
    this.#surface.invalidate();
    return focus;
  }

  /** @param {KeyboardEvent} event */
  key({ key }) {
    const { focus } = this;
    if (!focus) return false;
    const toggled = { i: 'inverted', r: 'collapse' }[key];
    if (toggled) {
      state.go({ [toggled]: !state.flag(toggled), focus: null });
      return true;
    }
    const siblings = focus.parent?.children ?? [];
    const at = siblings.indexOf(focus);
    const root = focus.parent && focus.path[0];
    const moves = {
      ArrowUp: focus.parent,
      ArrowDown: focus.children[0],
      ArrowLeft: siblings[at - 1],
      ArrowRight: siblings[at + 1],
    };
    const target = { ...moves, 0: root, Escape: root }[key];
    if (target) state.go(focusOn(target));
    return Boolean(target);
  }

  /** @param {Frame} focus */
  #layOut(focus) {
    const full = this.#surface.width - 2 * MARGIN;
    const scale = full / focus.width;
    this.#rows = focus.path.slice(-MAX_ANCESTORS - 1).map((frame) => [{ frame, x: MARGIN, width: full }]);
    this.#ancestors = this.#rows.length - 1;
    this.#cutOff = false;
    for (;;) {
      /** @type {Box[]} */
      const row = [];
      for (const box of this.#rows[this.#rows.length - 1]) {
        let { x } = box;
        for (const frame of box.frame.children) {
          const width = frame.width * scale;
          if (width < MIN_WIDTH) break;
          row.push({ frame, x, width });
          x += width;
        }
      }
      this.#cutOff = row.length > 0 && this.#rows.length === MAX_ROWS;
      if (row.length === 0 || this.#cutOff) break;
      this.#rows.push(row);
    }
    this.#laidOutFor = this.#surface.width;
  }

  #paint() {
    const surface = this.#surface;
    const appearance = this.#appearance;
    if (!this.focus || !appearance) return;
    if (this.#laidOutFor !== surface.width) this.#layOut(this.focus);
    surface.contentHeight = (this.#rows.length + 2) * ROW + MARGIN;
    const top = MARGIN - surface.scrollTop;
    this.#rows.forEach((row, depth) => {
      const y = top + depth * ROW;
      if (y < -ROW || y > surface.height) return;
      for (const box of row) this.#paintBox(box, y, appearance, depth < this.#ancestors);
    });
    if (this.#cutOff) {
      surface.context.fillStyle = theme().muted;
      const advice = 'The stack goes deeper. Click a frame in the last row to follow it, or collapse recursion.';
      surface.context.fillText(advice, MARGIN, top + (MAX_ROWS + 0.6) * ROW);
    }
  }

  /** @type {(box: Box, y: number, appearance: Appearance, aboveFocus: boolean) => void} */
  #paintBox({ frame, x, width }, y, appearance, aboveFocus) {
    const { context } = this.#surface;
    const lit = !aboveFocus && (!frame.parent || appearance.found(frame));
    const colour = frame.parent ? appearance.colour(frame) : theme().neutral;
    context.fillStyle = lit ? colour : faded(colour);
    if (width < 4) return context.fillRect(x, y, width, ROW - 1);
    context.beginPath();
    context.roundRect(Math.round(x), y, Math.round(x + width) - Math.round(x) - 1, ROW - 1, 2);
    context.fill();
    if (width < 28) return;
    const name = appearance.name(frame);
    const amount = appearance.amount(frame);
    context.fillStyle = lit ? theme().ink : theme().muted;
    this.#surface.label(name, x + 5, y + ROW / 2, width - 9);
    const amountX = x + 13 + context.measureText(name).width;
    if (amountX + context.measureText(amount).width > x + width - 5) return;
    context.globalAlpha = 0.7;
    context.fillText(amount, amountX, y + ROW / 2);
    context.globalAlpha = 1;
  }

  /** @param {MouseEvent} event */
  #frameAt({ offsetX, offsetY }) {
    const row = this.#rows[Math.floor((offsetY + this.#surface.scrollTop - MARGIN) / ROW)];
    return row?.find(({ x, width }) => offsetX >= x && offsetX < x + width)?.frame;
  }
}
