// A list of everywhere that the page can go, narrowed by typing.
import { el, fill, span } from '#page/core/dom.js';
import { wordMatcher } from '#page/core/search.js';

/** @typedef {{kind: string, name: string, shortName?: string, texts?: (string | null)[], go: () => void}} Destination */

const SHOWN = 12;

export class Palette {
  #input = el('input', { type: 'search', placeholder: 'Go to a view, thread or function', spellcheck: false });
  #list = el('ol');
  /** @type {Destination[]} */
  #shown = [];
  #current = 0;
  element = el('dialog', { className: 'palette', ariaLabel: 'Go to' }, this.#input, this.#list);

  /** @param {() => Destination[]} destinations */
  constructor(destinations) {
    this.destinations = destinations;
    this.#input.oninput = () => this.#narrow();
    this.#input.onkeydown = (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (step) this.#highlight((this.#current + step + this.#shown.length) % this.#shown.length);
      else if (event.key === 'Enter') this.#pick(this.#shown[this.#current]);
      else if (event.key === 'Escape') this.#pick(undefined);
      else return;
      event.preventDefault();
      event.stopPropagation();
    };
    this.element.onclick = (event) => event.target === this.element && this.element.close();
  }

  open() {
    this.#input.value = '';
    this.#narrow();
    this.element.showModal();
  }

  #narrow() {
    const matches = wordMatcher(this.#input.value);
    this.#shown = this.destinations()
      .filter(({ name, texts = [name] }) => matches(...texts))
      .slice(0, SHOWN);
    const items = this.#shown.map((item) =>
      el(
        'li',
        { title: item.name, onclick: () => this.#pick(item) },
        span('clip spring', item.shortName ?? item.name),
        span('muted', item.kind),
      ),
    );
    fill(this.#list, ...items);
    this.#highlight(0);
  }

  /** @param {number} current */
  #highlight(current) {
    this.#current = current;
    [...this.#list.children].forEach((item, at) => (item.ariaCurrent = at === current ? 'true' : null));
  }

  /** @param {Destination | undefined} destination */
  #pick(destination) {
    this.#input.blur();
    this.element.close();
    destination?.go();
  }
}
