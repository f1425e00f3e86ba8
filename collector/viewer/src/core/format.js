// Numbers as people read them. `null` means "not measured" everywhere, and is never shown as zero.

/** @typedef {(value: number) => string} Unit */

export const MISSING = '–';

/** @type {[number, string][]} */
const TIME_STEPS = [
  [1e9, 's'],
  [1e6, 'ms'],
  [1e3, 'µs'],
];
/** @type {[number, string][]} */
const BYTE_STEPS = [
  [2 ** 40, 'TiB'],
  [2 ** 30, 'GiB'],
  [2 ** 20, 'MiB'],
  [2 ** 10, 'KiB'],
];

const whole = new Intl.NumberFormat('en-US', { maximumFractionDigits: 0 });

/** @type {(value: number, steps: [number, string][], base: string) => string} */
function scaled(value, steps, base) {
  const step = steps.find(([size]) => Math.abs(value) >= size * 0.9995);
  if (!step) return `${Math.round(value)} ${base}`;
  const amount = value / step[0];
  return `${Math.abs(amount) >= 99.95 ? amount.toFixed(0) : amount.toPrecision(3)} ${step[1]}`;
}

/** @type {Unit} */
export const time = (ns) => scaled(ns, TIME_STEPS, 'ns');

/** @type {Unit} */
export const bytes = (size) => scaled(size, BYTE_STEPS, 'B');

/** @type {Unit} */
export const count = (value) => whole.format(value);

/** @type {Unit} */
export const ratio = (value) => value.toFixed(2);

/** @type {Unit} */
export function percent(share) {
  if (share > 0 && share < 0.001) return '<0.1%';
  if (share === 0 || share === 1) return `${share * 100}%`;
  return `${((share < 1 ? Math.min(share, 0.999) : share) * 100).toFixed(1)}%`;
}

/** @type {(unit: Unit) => Unit} */
export const signed = (unit) => (value) => (value === 0 ? '0' : (value > 0 ? '+' : '−') + unit(Math.abs(value)));

/** @type {(amount: number, noun: string, nouns?: string) => string} */
export const plural = (amount, noun, nouns = `${noun}s`) => `${count(amount)} ${amount === 1 ? noun : nouns}`;

/**
 * A moment of the run, with the digits that tell it from one `resolution` later.
 * @param {number} ns
 * @param {number} resolution
 */
export function moment(ns, resolution) {
  if (ns === 0) return '0';
  const [size, name] = TIME_STEPS.find(([step]) => Math.abs(ns) >= step) ?? [1, 'ns'];
  const digits = Math.ceil(Math.log10(size / Math.max(resolution, 1)) - 1e-9);
  return `${(ns / size).toFixed(Math.max(digits, 0))} ${name}`;
}

/** @type {(file: string | null, line: number | null) => string} */
export function place(file, line) {
  if (!file) return '';
  return file.slice(file.lastIndexOf('/') + 1) + (line ? `:${line}` : '');
}

/**
 * The smallest of 1, 2 and 5 times a power of ten that is at least `least`.
 * @param {number} least
 */
export function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(Math.max(least, 1)));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}
