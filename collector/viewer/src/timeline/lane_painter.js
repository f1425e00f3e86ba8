// Paints lanes in time that depends on the screen's size, not on the number of calls. A lane is first one row of
// pixels, skipping by bisection the calls that share a pixel, and is then stretched to its height.
import { el } from '#page/core/dom.js';
import { marked } from '#page/core/doubt.js';
import { time } from '#page/core/format.js';
import { shortForms } from '#page/core/names.js';
import { blend, channels, faded, frameColour, theme } from '#page/core/theme.js';
import { firstAbove } from '#page/model/bisect.js';

/** @import { Calls } from '#page/timeline/calls.js' */
/** @import { Viewport } from '#page/timeline/viewport.js' */
/** @import { Surface } from '#page/widgets/surface.js' */
/** @typedef {{calls: Calls, depth: number, y: number, endDoubt: import('#page/core/doubt.js').MaybeDoubt}} LaneAt */

export const LANE_HEIGHT = 18;
const MIN_LABEL_WIDTH = 30;
const MIN_HATCH_WIDTH = 3;
const MIN_HATCH_HEIGHT = 3;
// Calls too narrow for a gap between them alternate in shade, so that many do not pass for one.
const PALE_SHARE = 0.35;

/** @type {(hex: string) => number} */
const pixelOf = (hex) => new Uint32Array(Uint8Array.of(...channels(hex), 255).buffer)[0];

/** @param {HTMLCanvasElement} canvas */
const contextOf = (canvas) => /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));

function hatching() {
  const tile = el('canvas', { width: 6, height: 6 });
  const context = contextOf(tile);
  context.fillStyle = theme().muted;
  for (let at = 0; at < 6; at++) context.fillRect(at, 5 - at, 1, 1);
  return /** @type {CanvasPattern} */ (context.createPattern(tile, 'repeat'));
}

export class LanePainter {
  #strip = el('canvas');
  #hatching = hatching();

  /**
   * @param {import('#page/model/types.js').FunctionInfo[]} functions
   * @param {Map<Calls, Uint8Array>} marks The calls that a search leaves lit. Threads that are not in it are all lit.
   */
  constructor(functions, marks) {
    this.functions = functions;
    this.marks = marks;
    /** @type {Map<string, number[]>} */
    const known = new Map();
    const shades = functions.map(frameColour).map((colour) => {
      if (!known.has(colour))
        known.set(colour, [colour, faded(colour), blend(colour, theme().surface, PALE_SHARE)].map(pixelOf));
      return known.get(colour) ?? [];
    });
    this.litPixels = Uint32Array.from(shades, ([lit]) => lit);
    this.fadedPixels = Uint32Array.from(shades, ([, dim]) => dim);
    this.palePixels = Uint32Array.from(shades, ([, , pale]) => pale);
  }

  /** @type {(surface: Surface, viewport: Viewport, lanes: LaneAt[]) => void} */
  paint(surface, viewport, lanes) {
    if (lanes.length === 0) return;
    const { context, width } = surface;
    const image = new ImageData(width, lanes.length);
    const pixels = new Uint32Array(image.data.buffer);
    const wide = lanes.map((lane, row) =>
      this.#rasterise(lane, viewport, pixels.subarray(row * width, (row + 1) * width)),
    );
    Object.assign(this.#strip, { width, height: lanes.length });
    contextOf(this.#strip).putImageData(image, 0, 0);

    context.fillStyle = this.#hatching;
    lanes.forEach((lane, row) => wide[row].forEach((call) => hatchBelow(context, viewport, lane, call)));
    context.imageSmoothingEnabled = false;
    lanes.forEach(({ y }, row) => context.drawImage(this.#strip, 0, row, width, 1, 0, y, width, LANE_HEIGHT - 1));
    for (const { calls, depth, y } of lanes) {
      const last = Number(calls.lanes[depth].calls.at(-1));
      if (calls.open.has(last))
        paintOpenTail(context, viewport.x(calls.end(last)), viewport.x(calls.drawnEnd(last)), y, LANE_HEIGHT - 1);
    }
    lanes.forEach((lane, row) => wide[row].forEach((call) => this.#label(surface, viewport, lane, call)));
  }

  /**
   * Returns the calls that are wide enough for more than colour.
   * @type {(lane: LaneAt, viewport: Viewport, pixels: Uint32Array) => number[]}
   */
  #rasterise({ calls, depth }, viewport, pixels) {
    const wide = [];
    const { calls: members, ends } = calls.lanes[depth];
    const { from, nsPerPixel } = viewport;
    const marks = this.marks.get(calls);
    let next = 0;
    let pale = false;
    for (let at = firstAbove(ends, from); at < ends.length && next < pixels.length;) {
      const call = members[at];
      const left = Math.max(Math.floor((calls.start[call] - from) / nsPerPixel), next);
      if (left >= pixels.length) break;
      next = Math.min(Math.max(Math.floor((ends[at] - from) / nsPerPixel), left + 1), pixels.length + 1);
      pale = !pale && next - left <= MIN_HATCH_WIDTH;
      const colour = (marks?.[call] === 0 ? this.fadedPixels : pale ? this.palePixels : this.litPixels)[calls.fn[call]];
      if (next - left === 1) pixels[left] = colour;
      else pixels.fill(colour, left, next - left > MIN_HATCH_WIDTH ? next - 1 : next);
      if (next - left >= MIN_HATCH_WIDTH) wide.push(call);
      at = firstAbove(ends, from + next * nsPerPixel, at + 1);
    }
    return wide;
  }

  /** @type {(surface: Surface, viewport: Viewport, lane: LaneAt, call: number) => void} */
  #label(surface, viewport, { calls, y, endDoubt }, call) {
    const { left, width } = extent(viewport, calls, call);
    if (width < MIN_LABEL_WIDTH) return;
    const label = calls.columns.labels[call];
    const names = shortForms(this.functions[calls.fn[call]]);
    const forms = label === undefined ? names : [`${names[0]} · ${label}`, ...names];
    surface.context.fillStyle = this.marks.get(calls)?.[call] === 0 ? theme().muted : theme().ink;
    const took = calls.open.has(call)
      ? `open for ${marked(calls.duration[call], time, endDoubt)}`
      : time(calls.duration[call]);
    surface.label(forms, took, { x: left + 4, y: y + LANE_HEIGHT / 2, width: width - 7 });
  }
}

/**
 * What was still going on at the end fades out past it, and has no edge.
 * @type {(context: CanvasRenderingContext2D, left: number, right: number, y: number, height: number) => void}
 */
export function paintOpenTail(context, left, right, y, height) {
  const fade = context.createLinearGradient(left, 0, right, 0);
  fade.addColorStop(0, `${theme().surface}30`);
  fade.addColorStop(1, `${theme().surface}e0`);
  context.fillStyle = fade;
  context.fillRect(left, y, right - left + 1, height);
}

/**
 * The pixels of a call that are on the screen.
 * @type {(viewport: Viewport, calls: Calls, call: number) => {left: number, width: number}}
 */
export function extent(viewport, calls, call) {
  const left = Math.max(Math.floor(viewport.x(calls.start[call])), 0);
  return { left, width: Math.min(Math.floor(viewport.x(calls.drawnEnd(call))), viewport.width) - left };
}

/**
 * Hatches the gaps between a call's callees, as high as the share of those gaps that is calls left out.
 * @type {(context: CanvasRenderingContext2D, viewport: Viewport, lane: LaneAt, call: number) => void}
 */
function hatchBelow(context, viewport, { calls, y }, call) {
  if (calls.leftOut[call] === 0) return;
  const self = calls.self(call);
  const share = self === null ? 1 : calls.leftOut[call] / (calls.leftOut[call] + self);
  const { left, width } = extent(viewport, calls, call);
  context.fillRect(left, y + LANE_HEIGHT, width - 1, Math.max(Math.round(share * (LANE_HEIGHT - 1)), MIN_HATCH_HEIGHT));
}
