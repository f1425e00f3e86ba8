// A flame graph that fills a view: its focus and options live in the state, and keys move it.
import { state } from '#page/core/state.js';
import { FlameGraph } from '#page/flame/graph.js';
import { button, checkbox, chosen, segments, select } from '#page/widgets/controls.js';

/** @import { Frame } from '#page/flame/frame.js' */
/** @import { Appearance } from '#page/flame/graph.js' */

const DIRECTIONS = [
  { value: '', label: 'Top-down' },
  { value: '1', label: 'Inverted' },
];
const THRESHOLDS = [
  { value: '', label: 'nothing' },
  { value: '0.01', label: 'under 1%' },
  { value: '0.05', label: 'under 5%' },
];
// An inverted graph may have far more frames than the tree has rows.
const MAX_SEARCHED_FRAMES = 100_000;

/** @param {Frame} frame */
function focusOn(frame) {
  const functions = frame.path.slice(1).map(({ fn }) => fn);
  return { focus: functions.join('_') };
}

/**
 * The found frames that lie below no other, widest first.
 * @type {(root: Frame, found: Appearance['found']) => Frame[]}
 */
function foundFrames(root, found) {
  const matches = [];
  const queue = [...root.children];
  for (let at = 0; at < Math.min(queue.length, MAX_SEARCHED_FRAMES); at++) {
    if (found(queue[at])) matches.push(queue[at]);
    else queue[at].children.forEach((child) => queue.push(child));
  }
  return matches.sort((left, right) => right.width - left.width);
}

export class FlameExplorer {
  #graph = new FlameGraph((frame) => state.go(focusOn(frame)));
  #reset = button('Reset zoom', 'Show the whole graph (0)', () => state.go({ focus: null }));
  /** @type {{root: Frame, focus: Frame, found: Appearance['found']} | null} */
  #shown = null;
  element = this.#graph.element;
  controls = [
    segments('inverted', DIRECTIONS, { focus: null }),
    checkbox('Collapse recursion', 'collapse', 'Draw each cycle of calls once (R)', { focus: null }),
    checkbox('Root at the bottom', 'upward', 'Draw flames instead of icicles (U)'),
    select('Hide', 'least', THRESHOLDS),
    this.#reset,
  ];

  /**
   * Returns the frame that has the focus.
   * @type {(root: Frame, appearance: Omit<Appearance, 'upward' | 'leastShare'>) => Frame}
   */
  show(root, appearance) {
    const focus = root.descend(state.numbers('focus'));
    const leastShare = Number(chosen('least', THRESHOLDS)?.value);
    this.#graph.show(focus, { ...appearance, upward: state.flag('upward'), leastShare });
    this.#shown = { root, focus, found: appearance.found };
    this.#reset.disabled = focus === root;
    return focus;
  }

  /** @param {KeyboardEvent} event */
  key({ key }) {
    const target = this.#frameForKey(key);
    if (target) state.go(focusOn(target));
    else if (key === 'i') state.go({ inverted: !state.flag('inverted'), focus: null });
    else if (key === 'r') state.go({ collapse: !state.flag('collapse'), focus: null });
    else if (key === 'u') state.go({ upward: !state.flag('upward') });
    else return false;
    return true;
  }

  /** @param {number} step */
  nextMatch(step) {
    if (!this.#shown) return;
    const { root, focus, found } = this.#shown;
    const matches = foundFrames(root, found);
    const at = matches.indexOf(focus);
    const match = matches.at(at < 0 ? Math.min(step, 0) : (at + step) % matches.length);
    if (match) state.go(focusOn(match));
  }

  /** @param {string} key */
  #frameForKey(key) {
    if (!this.#shown) return null;
    const { root, focus } = this.#shown;
    const siblings = focus.parent?.children ?? [];
    const [inward, outward] = state.flag('upward') ? ['ArrowUp', 'ArrowDown'] : ['ArrowDown', 'ArrowUp'];
    if (key === inward) return focus.children[0];
    if (key === outward) return focus.parent;
    if (key === 'ArrowLeft') return siblings[siblings.indexOf(focus) - 1];
    if (key === 'ArrowRight') return siblings[siblings.indexOf(focus) + 1];
    return (key === '0' || key === 'Escape') && focus !== root ? root : null;
  }
}
