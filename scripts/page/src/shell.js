// The frame around the views: tabs, search and the keys that work everywhere.
import { div, el, fill, span } from '#page/core/dom.js';
import { state } from '#page/core/state.js';
import { applyTheme, toggleTheme } from '#page/core/theme.js';
import { helpDialog } from '#page/help.js';
import { button, checkbox, link } from '#page/widgets/controls.js';
import { hideTooltip } from '#page/widgets/tooltip.js';

/** @import { View } from '#page/model/types.js' */
/** @typedef {{key: string, title: string, make: () => View}} Tab */

export class Shell {
  /** @type {Map<Tab, View>} */
  #views = new Map();
  /** @type {View | null} */
  #shown = null;
  #main = el('main');
  #search = el('input', {
    type: 'search',
    name: 'q',
    placeholder: 'Search  ( / )',
    ariaLabel: 'Search',
    spellcheck: false,
  });
  #help = helpDialog();

  /**
   * @param {string} title
   * @param {Tab[]} tabs
   * @param {boolean} hasLibrary Whether there is a standard library to show or fold.
   */
  constructor(title, tabs, hasLibrary) {
    this.tabs = tabs;
    this.hasLibrary = hasLibrary;
    this.links = tabs.map((tab) => link({ view: tab.key }, tab.title));
    const header = el(
      'header',
      {},
      span('logo', 'hperf'),
      el('nav', {}, ...this.links),
      el('span', { className: 'clip muted spring', title }, title),
      hasLibrary &&
        checkbox('Standard library', 'library', 'Show its functions, instead of counting them in their callers (L)', {
          focus: null,
        }),
      this.#search,
      div(
        'segments',
        button('◐', 'Light or dark (T)', toggleTheme),
        button('?', 'Keys (?)', () => this.#help.showModal()),
      ),
    );
    fill(document.body, header, this.#main, this.#help);
    document.title = `${title} – hperf`;
    this.#search.oninput = () => state.adjust({ q: this.#search.value });
    addEventListener('keydown', (event) => this.#key(event) && event.preventDefault());
    state.listen(() => this.#update());
  }

  start() {
    this.#update();
  }

  #update() {
    applyTheme();
    const tab = this.tabs.find(({ key }) => key === state.text('view')) ?? this.tabs[0];
    this.links.forEach((anchor, at) => (anchor.ariaCurrent = this.tabs[at] === tab ? 'page' : null));
    if (this.#search.value !== state.text('q')) this.#search.value = state.text('q');
    const view = this.#views.get(tab) ?? tab.make();
    this.#views.set(tab, view);
    if (view !== this.#shown) {
      hideTooltip();
      fill(this.#main, view.element);
      this.#shown = view;
    }
    view.update();
  }

  /**
   * Returns whether the key was used.
   * @param {KeyboardEvent} event
   */
  #key(event) {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || this.#help.open) return false;
    const typing =
      target instanceof HTMLSelectElement || (target instanceof HTMLInputElement && target.type === 'search');
    const tab = this.tabs[Number(key) - 1];
    if (key === 'Enter' && (target === this.#search || target === document.body))
      this.#shown?.nextMatch?.(event.shiftKey ? -1 : 1);
    else if (typing && key === 'Escape') target.blur();
    else if (typing) return false;
    else if (this.#shown?.key?.(event)) hideTooltip();
    else if (tab) state.go({ view: tab.key });
    else if (key === '/') this.#search.select();
    else if (key === '?') this.#help.showModal();
    else if (key === 't') toggleTheme();
    else if (key === 'l' && this.hasLibrary) state.go({ library: !state.flag('library'), focus: null });
    else if (key === 'Escape') state.adjust({ q: null });
    else return false;
    return true;
  }
}
