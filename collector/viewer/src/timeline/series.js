// Values over time, reduced to one for each pixel.
import { firstAbove } from '#page/model/bisect.js';

/** @import { Curve } from '#page/model/types.js' */
/** @import { Calls } from '#page/timeline/calls.js' */
/** @typedef {(from: number, to: number) => number} Series The value over an interval; NaN where there is none. */

/**
 * The most bytes that were live in an interval, so that no spike falls between two pixels.
 * @param {Curve} curve
 * @returns {Series}
 */
export function liveBytes({ time, live, max }) {
  return (from, to) => {
    let point = firstAbove(time, from);
    if (point === time.length) return NaN;
    let most = point > 0 ? live[point - 1] : NaN;
    for (; point < time.length && time[point] <= to; point++) most = Math.max(most || 0, max[point]);
    return most;
  };
}

/**
 * @param {Curve} curve
 * @returns {Series}
 */
export function residentBytes(curve) {
  const points = [...curve.time.keys()].filter((point) => curve.resident[point] !== null);
  const time = points.map((point) => curve.time[point]);
  const end = curve.time[curve.time.length - 1];
  return (from, to) => (from > end ? NaN : (curve.resident[points[firstAbove(time, to) - 1]] ?? NaN));
}

/**
 * A counter's growth for each nanosecond. Only whole calls are measured, so what a call adds beyond its callees is
 * spread evenly over the gaps between them.
 * @param {Calls} calls
 * @param {(number | null)[]} growth
 * @returns {Series}
 */
export function counterRate(calls, growth) {
  const own = calls.withoutCallees((call) => Number(growth[call]));
  const time = [0];
  const sum = [0];
  /** @type {number[]} */
  const open = [];
  /** @param {number} moment */
  function advance(moment) {
    const call = open[open.length - 1];
    const gaps = open.length > 0 ? calls.duration[call] - calls.inCallees[call] : 0;
    const rate = gaps > 0 ? own[call] / gaps : 0;
    sum.push(sum[sum.length - 1] + rate * (moment - time[time.length - 1]));
    time.push(moment);
  }
  /** @param {number} depth */
  function closeDownTo(depth) {
    for (; open.length > depth; open.pop()) advance(calls.end(open[open.length - 1]));
  }
  for (let call = 0; call < calls.size; call++) {
    if (calls.depth[call] < 0) continue;
    closeDownTo(calls.depth[call]);
    advance(calls.start[call]);
    open.push(call);
  }
  closeDownTo(0);

  /** @param {number} moment */
  function sumAt(moment) {
    const next = firstAbove(time, moment);
    if (next === time.length) return sum[next - 1];
    return sum[next - 1] + ((sum[next] - sum[next - 1]) * (moment - time[next - 1])) / (time[next] - time[next - 1]);
  }
  return (from, to) => (to < time[1] || from > time[time.length - 1] ? NaN : (sumAt(to) - sumAt(from)) / (to - from));
}

/** @type {(series: Series, viewport: import('#page/timeline/viewport.js').Viewport) => Float64Array} */
export function sample(series, viewport) {
  const values = new Float64Array(viewport.width);
  for (let x = 0; x < values.length; x++) values[x] = series(viewport.moment(x), viewport.moment(x + 1));
  return values;
}

/** @type {(values: Float64Array) => number} */
export const largest = (values) => values.reduce((most, value) => (value > most ? value : most), 0);

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Float64Array} values
 * @param {{bottom: number, height: number, top: number, colour: string, filled: boolean}} chart `top` is the value at full height.
 */
export function paintSeries(context, values, { bottom, height, top, colour, filled }) {
  const scale = height / (top || 1);
  // Runs of equal height become one rectangle, which is far cheaper to fill than a path with a corner at each pixel.
  const heights = values.map((value) => Math.round(Math.min(value * scale, height)));
  context.fillStyle = colour;
  for (let x = 0, end = 1; x < heights.length; x = end++) {
    if (Number.isNaN(heights[x])) continue;
    while (heights[end] === heights[x]) end++;
    if (filled) {
      context.globalAlpha = 0.3;
      context.fillRect(x, bottom - heights[x], end - x, heights[x]);
      context.globalAlpha = 1;
    }
    context.fillRect(x, bottom - heights[x] - 1, end - x, 1);
    const rise = heights[x] - heights[x - 1];
    if (rise) context.fillRect(x, bottom - Math.max(heights[x], heights[x - 1]) - 1, 1, Math.abs(rise));
  }
}
