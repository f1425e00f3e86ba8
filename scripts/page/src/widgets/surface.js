import { div, el } from '#page/core/dom.js';
import { theme } from '#page/core/theme.js';
import { hideTooltip } from '#page/widgets/tooltip.js';

// Narrower than nearly every letter, so that it bounds how many can fit.
const NARROW_LETTER = 4;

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
   * Writes as much of a text as fits.
   * @type {(text: string, x: number, y: number, width: number) => void}
   */
  label(text, x, y, width) {
    const room = width - this.#letterWidth('…');
    const most = Math.min(text.length, Math.ceil(width / NARROW_LETTER) * 2);
    let used = 0;
    let fitting = 0;
    for (let at = 0; at < most && used <= width; at++) {
      used += this.#letterWidth(text[at]);
      if (used <= room) fitting = at + 1;
    }
    if (used <= width && most === text.length) this.context.fillText(text, x, y);
    else if (fitting >= 3) this.context.fillText(`${text.slice(0, fitting)}…`, x, y);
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
