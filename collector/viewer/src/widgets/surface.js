import { div, el } from '#page/core/dom.js';
import { theme } from '#page/core/theme.js';
import { hideTooltip } from '#page/widgets/tooltip.js';

const MIN_LETTERS = 3;
const ASIDE_GAP = 8;

/** A canvas that fills its box and is sharp on any screen. Tall content scrolls past it, and only what shows is drawn. */
export class Surface {
  width = 0;
  height = 0;
  #scheduled = false;
  #spacer = div('');
  #paint;
  /** @type {Map<string, number>} */
  #letterWidths = new Map();

  /**
   * @param {string} className
   * @param {string} description
   * @param {() => void} paint
   */
  constructor(className, description, paint) {
    this.#paint = paint;
    this.canvas = el('canvas', { role: 'img', ariaLabel: description, onpointerleave: hideTooltip });
    this.element = div(`surface ${className}`, this.canvas, this.#spacer);
    this.context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext('2d', { alpha: false }));
    this.element.onscroll = () => this.invalidate();
    new ResizeObserver(() => this.#draw()).observe(this.element);
  }

  /** @param {number} height */
  set contentHeight(height) {
    this.#spacer.style.height = `${Math.max(height - this.height, 0)}px`;
  }

  get scrollTop() {
    return Math.round(this.element.scrollTop);
  }

  invalidate() {
    if (this.#scheduled) return;
    this.#scheduled = true;
    requestAnimationFrame(() => {
      this.#scheduled = false;
      this.#draw();
    });
  }

  /**
   * Writes the first of some forms of a text that fits, else the start of the last; and after it the aside, if there
   * is room.
   * @type {(forms: string[], aside: string, place: {x: number, y: number, width: number}) => void}
   */
  label(forms, aside, { x, y, width }) {
    const { context } = this;
    const text = forms.find((form) => this.#fitting(form, width) === form.length);
    if (text === undefined) {
      const last = forms[forms.length - 1];
      const length = this.#fitting(last, width - this.#letterWidth('…'));
      if (length >= MIN_LETTERS) context.fillText(`${last.slice(0, length)}…`, x, y);
      return;
    }
    context.fillText(text, x, y);
    const used = context.measureText(text).width + ASIDE_GAP;
    if (this.#fitting(aside, width - used) < aside.length) return;
    context.globalAlpha = 0.7;
    context.fillText(aside, x + used, y);
    context.globalAlpha = 1;
  }

  /**
   * How many of a text's letters fit.
   * @type {(text: string, width: number) => number}
   */
  #fitting(text, width) {
    let length = 0;
    for (let used = 0; length < text.length && (used += this.#letterWidth(text[length])) <= width;) length++;
    return length;
  }

  /** @param {string} letter */
  #letterWidth(letter) {
    let width = this.#letterWidths.get(letter);
    if (width === undefined) this.#letterWidths.set(letter, (width = this.context.measureText(letter).width));
    return width;
  }

  #draw() {
    const { canvas, context } = this;
    this.width = this.element.clientWidth;
    this.height = this.element.clientHeight;
    if (this.width === 0 || this.height === 0) return;
    const [width, height] = [this.width, this.height].map((size) => Math.round(size * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) {
      Object.assign(canvas, { width, height });
      Object.assign(canvas.style, { width: `${this.width}px`, height: `${this.height}px` });
    }
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.font = theme().font;
    context.textBaseline = 'middle';
    context.textAlign = 'left';
    context.fillStyle = theme().surface;
    context.fillRect(0, 0, this.width, this.height);
    this.#paint();
  }
}
