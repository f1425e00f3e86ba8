// The part of the run that the timeline shows, and its mapping to pixels.
import { state } from '#page/core/state.js';

const MIN_SPAN_NS = 100;
const FIT_MARGIN = 0.12;

/** @type {(from: number, to: number) => string} */
export const spanText = (from, to) => `${Math.round(from)}_${Math.round(to)}`;

/**
 * The `span` key that shows an interval with a little room on both sides.
 * @type {(from: number, to: number) => string}
 */
export function spanAround(from, to) {
  const margin = Math.max((to - from) * FIT_MARGIN, MIN_SPAN_NS / 2);
  return spanText(from - margin, to + margin);
}

export class Viewport {
  from = 0;
  to = 0;
  width = 1;

  /** @param {number} duration */
  constructor(duration) {
    this.duration = Math.max(duration, MIN_SPAN_NS);
  }

  /** @param {number} duration */
  static ofWhole(duration) {
    const whole = new Viewport(duration);
    whole.to = whole.duration;
    return whole;
  }

  get span() {
    return this.to - this.from;
  }

  get nsPerPixel() {
    return this.span / this.width;
  }

  /** @param {number} moment */
  x(moment) {
    return (moment - this.from) / this.nsPerPixel;
  }

  /** @param {number} x */
  moment(x) {
    return this.from + x * this.nsPerPixel;
  }

  readState() {
    const [from = 0, to = this.duration] = state.numbers('span');
    this.#clamp(from, to);
  }

  /** @type {(from: number, to: number) => void} */
  show(from, to) {
    this.#clamp(from, to);
    state.adjust({ span: this.span < this.duration && spanText(this.from, this.to) });
  }

  /**
   * @param {number} factor Under 1 zooms in.
   * @param {number} [x] The pixel that stays in place.
   */
  zoom(factor, x = this.width / 2) {
    const span = Math.max(this.span * factor, MIN_SPAN_NS);
    const from = this.moment(x) - (span * x) / this.width;
    this.show(from, from + span);
  }

  /** @param {number} pixels */
  pan(pixels) {
    this.show(this.moment(pixels), this.moment(this.width + pixels));
  }

  /** @type {(from: number, to: number) => void} */
  #clamp(from, to) {
    const span = Math.min(Math.max(to - from, MIN_SPAN_NS), this.duration);
    this.from = Math.min(Math.max(from, 0), this.duration - span);
    this.to = this.from + span;
  }
}
