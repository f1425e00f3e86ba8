// What the reader is looking at lives in the URL's fragment, so that Back, reload and a mailed link all work.

/** @typedef {Record<string, string | number | boolean | null>} Changes `null`, `false` and '' remove a key. */

// Browsers limit how often a page may rewrite its URL.
const REWRITE_DELAY_MS = 120;

let current = new URLSearchParams(location.hash.slice(1));
let pendingRewrite = 0;
let arrival = { returning: true };
/** @type {Set<() => void>} */
const listeners = new Set();

/** @param {Changes} changes */
function changed(changes) {
  const next = new URLSearchParams(current);
  for (const [key, value] of Object.entries(changes)) {
    if (value === null || value === false || value === '') next.delete(key);
    else next.set(key, value === true ? '1' : String(value));
  }
  return next;
}

function notify() {
  for (const listener of listeners) listener();
}

function rewriteUrl() {
  clearTimeout(pendingRewrite);
  pendingRewrite = 0;
  history.replaceState(null, '', `#${current}`);
}

addEventListener('popstate', () => {
  clearTimeout(pendingRewrite);
  pendingRewrite = 0;
  current = new URLSearchParams(location.hash.slice(1));
  arrival = { returning: true };
  notify();
});
addEventListener('beforeunload', () => void (pendingRewrite && rewriteUrl()));

export const state = {
  /** @type {(key: string) => string} */
  text: (key) => current.get(key) ?? '',

  /** @type {(key: string) => boolean} */
  flag: (key) => current.has(key),

  /**
   * A list such as `3_14`; empty if the key is absent or holds anything else.
   * @param {string} key
   */
  numbers(key) {
    const values = current.get(key)?.split('_').map(Number) ?? [];
    return values.every(Number.isFinite) ? values : [];
  },

  /**
   * An index into `list`, or -1.
   * @param {string} key
   * @param {ArrayLike<unknown>} list
   */
  index(key, list) {
    const [value] = state.numbers(key);
    return list[value] === undefined ? -1 : value;
  },

  /**
   * A step that Back undoes.
   * @param {Changes} changes
   */
  go(changes) {
    if (pendingRewrite) rewriteUrl();
    if ('view' in changes) arrival = { returning: false };
    current = changed(changes);
    history.pushState(null, '', `#${current}`);
    notify();
  },

  /**
   * A change too small for the history, such as a pan or a typed letter.
   * @param {Changes} changes
   */
  adjust(changes) {
    state.note(changes);
    notify();
  },

  /**
   * A change that the page shows already, such as a scroll.
   * @param {Changes} changes
   */
  note(changes) {
    current = changed(changes);
    pendingRewrite ||= setTimeout(rewriteUrl, REWRITE_DELAY_MS);
  },

  /** A new object each time that the reader comes to a view. `returning` is by Back, a reload or a pasted link. */
  arrival: () => arrival,

  /** @type {(changes: Changes) => string} */
  href: (changes) => `#${changed(changes)}`,

  /**
   * A test of whether any of some keys has changed since it last ran. It holds the first time.
   * @param {...string} keys
   */
  watch(...keys) {
    let seen = '';
    return () => {
      const before = seen;
      seen = JSON.stringify(keys.map(state.text));
      return seen !== before;
    };
  },

  /** @param {() => void} listener */
  listen(listener) {
    listeners.add(listener);
  },
};
