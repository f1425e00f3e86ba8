// The frame around the views: tabs, search and the keys that work everywhere.
import { div, el, fill, span } from '#page/core/dom.js';
import { keepingFocus } from '#page/core/focus.js';
import { state } from '#page/core/state.js';
import { applyTheme, toggleTheme } from '#page/core/theme.js';
import { helpDialog } from '#page/help.js';
import { Palette } from '#page/palette.js';
import { chosenRange, rangeKey } from '#page/range/chosen.js';
import { button, checkbox, link } from '#page/widgets/controls.js';
import { hideTooltip } from '#page/widgets/tooltip.js';

/** @import { View } from '#page/model/types.js' */
/** @import { Destination } from '#page/palette.js' */
/** @typedef {{key: string, title: string, make: () => View, banner?: HTMLElement, strip?: View}} Tab */

/**
 * @typedef {object} ShellOptions
 * @property {string} [home] The tab that the page opens on, if not the first.
 * @property {boolean} [hasLibrary] Whether there is a standard library to show or fold.
 * @property {number} [duration] Of the run, if a range of it can be chosen.
 * @property {() => Destination[]} [destinations] Besides the tabs.
 */

export class Shell {
  /** @type {Map<Tab, View>} */
  #views = new Map();
  /** @type {View | null} */
  #shown = null;
  #above = div('above');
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
   * @param {ShellOptions} options
   */
  constructor(title, tabs, { home, hasLibrary = false, duration = 0, destinations = () => [] }) {
    this.palette = new Palette(() => [
      ...tabs.map(({ key, title: name }) => ({ kind: 'view', name, go: () => state.go({ view: key }) })),
      { kind: 'command', name: 'Light or dark', go: toggleTheme },
      { kind: 'command', name: 'Help on keys', go: () => this.#help.showModal() },
      ...destinations(),
    ]);
    this.tabs = tabs;
    this.home = tabs.find(({ key }) => key === home) ?? tabs[0];
    this.hasLibrary = hasLibrary;
    this.duration = duration;
    this.links = tabs.map((tab) => link({ view: tab.key }, tab.title));
    const header = el(
      'header',
      {},
      span('logo', 'hperf'),
      el('nav', {}, ...this.links),
      el('span', { className: 'title clip muted spring', title }, title),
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
    fill(document.body, header, this.#above, this.#main, this.#help, this.palette.element);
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
    const tab = this.tabs.find(({ key }) => key === state.text('view')) ?? this.home;
    this.links.forEach((anchor, at) => (anchor.ariaCurrent = this.tabs[at] === tab ? 'page' : null));
    if (this.#search.value !== state.text('q')) this.#search.value = state.text('q');
    const view = this.#views.get(tab) ?? tab.make();
    this.#views.set(tab, view);
    if (view !== this.#shown) {
      hideTooltip();
      fill(this.#above, tab.banner, tab.strip?.element);
      fill(this.#main, view.element);
      this.#shown = view;
    }
    tab.strip?.update();
    keepingFocus(this.#main, () => view.update());
  }

  /** @param {string} key Pressed with Ctrl or Cmd. */
  #shortcut(key) {
    if (key === 'f') this.#search.select();
    else if (key === 'p' || key === 'k') this.palette.open();
    else return false;
    return true;
  }

  /**
   * Returns whether the key was used.
   * @param {KeyboardEvent} event
   */
  #key(event) {
    const { key, target } = event;
    // Many keyboards need AltGr for brackets, and some systems report that as Ctrl with Alt.
    const [alt, control] = [event.altKey, event.ctrlKey || event.metaKey].map(
      (held) => held && !event.getModifierState('AltGraph'),
    );
    if (alt || this.#help.open || this.palette.element.open) return false;
    if (control) return this.#shortcut(key.toLowerCase());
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
    else if (key === 'Escape' && !state.flag('q') && chosenRange()) state.go({ range: null });
    else if (key === 'Escape') state.adjust({ q: null });
    else return this.duration > 0 && rangeKey(key, this.duration);
    return true;
  }
}
