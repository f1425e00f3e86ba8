import { state } from '#page/core/state.js';

/** Keeps an element's vertical position in the URL. */
export class KeptScroll {
  /** @type {object | null} */
  #arrival = null;

  /**
   * @param {HTMLElement} element
   * @param {string} key
   */
  constructor(element, key) {
    this.element = element;
    this.key = key;
    element.addEventListener('scroll', () => {
      if (element.isConnected && this.#arrival === state.arrival())
        state.note({ [key]: Math.round(element.scrollTop) });
    });
  }

  /**
   * Call it once the content has its height. Returns whether the reader has just come back to a place of their own
   * choosing, from which nothing should scroll away.
   */
  restore() {
    if (this.#arrival === state.arrival()) return false;
    this.#arrival = state.arrival();
    this.element.scrollTop = state.numbers(this.key)[0] ?? 0;
    return state.arrival().returning && state.flag(this.key);
  }
}
