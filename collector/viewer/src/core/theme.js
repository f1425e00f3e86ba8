// Light and dark, and the colours that canvases take from the style sheet.
import { state } from '#page/core/state.js';

/**
 * @typedef {object} Theme
 * @property {string} surface
 * @property {string} band
 * @property {string} line
 * @property {string} text
 * @property {string} muted
 * @property {string} accent
 * @property {string} chosen
 * @property {string} heap
 * @property {string} grew
 * @property {string} shrank
 * @property {string} neutral
 * @property {string} running
 * @property {string} preempted
 * @property {string} blocked
 * @property {string} idle
 * @property {string} arrow
 * @property {string} ink Text on a frame.
 * @property {string[]} frames
 * @property {string} font
 */

const FRAME_COLOURS = 7;
const prefersDark = matchMedia('(prefers-color-scheme: dark)');
/** @type {Theme | null} */
let cached = null;

const isDark = () => (state.flag('theme') ? state.text('theme') === 'dark' : prefersDark.matches);

export const toggleTheme = () => state.adjust({ theme: isDark() ? 'light' : 'dark' });

export function applyTheme() {
  const name = isDark() ? 'dark' : 'light';
  if (document.documentElement.dataset.theme === name) return;
  document.documentElement.dataset.theme = name;
  cached = null;
}

prefersDark.addEventListener('change', () => state.adjust({}));

/** @returns {Theme} */
export function theme() {
  if (cached) return cached;
  const style = getComputedStyle(document.body);
  /** @param {string} name */
  const read = (name) => style.getPropertyValue(`--${name}`).trim();
  cached = {
    surface: read('surface'),
    band: read('band'),
    line: read('line'),
    text: read('text'),
    muted: read('muted'),
    accent: read('accent'),
    chosen: read('chosen'),
    heap: read('heap'),
    grew: read('grew'),
    shrank: read('shrank'),
    neutral: read('neutral'),
    running: read('running'),
    preempted: read('preempted'),
    blocked: read('blocked'),
    idle: read('idle'),
    arrow: read('arrow'),
    ink: read('ink'),
    frames: Array.from({ length: FRAME_COLOURS }, (_, index) => read(`frame-${index}`)),
    font: `12px ${style.fontFamily}`,
  };
  return cached;
}

/** @type {(hex: string) => number[]} */
export const channels = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));

/**
 * The colour that lies `share` of the way between two others.
 * @type {(from: string, to: string, share: number) => string}
 */
export function blend(from, to, share) {
  const target = channels(to);
  const mixed = channels(from).map((value, index) => Math.round(value + (target[index] - value) * share));
  return `#${mixed.map((value) => value.toString(16).padStart(2, '0')).join('')}`;
}

/**
 * A function keeps its colour in every view and every run. The standard library and placeholders are grey.
 * @param {{name: string, plumbing: boolean}} fn
 */
export function frameColour({ name, plumbing }) {
  if (plumbing || name.startsWith('[')) return theme().neutral;
  let hash = 0;
  for (let at = 0; at < name.length; at++) hash = (Math.imul(hash, 33) + name.charCodeAt(at)) >>> 0;
  return theme().frames[hash % FRAME_COLOURS];
}

/** @type {(colour: string) => string} */
export const faded = (colour) => blend(colour, theme().surface, 0.8);
