// Paints how a thread spent its time: running, pre-empted or blocked, and what its samples found it doing.
import { shortForms } from '#page/core/names.js';
import { faded, frameColour, theme } from '#page/core/theme.js';
import { firstAbove } from '#page/model/bisect.js';
import { paintOpenTail } from '#page/timeline/lane_painter.js';

/** @import { Run } from '#page/model/run.js' */
/** @import { Viewport } from '#page/timeline/viewport.js' */
/** @import { Surface } from '#page/widgets/surface.js' */
/** @typedef {{run: Run, surface: Surface, viewport: Viewport}} Scene */

export const STATES_HEIGHT = 14;
export const SAMPLES_HEIGHT = 17;
const MIN_LABEL_WIDTH = 30;
const MIN_TICKED_WIDTH = 8;

/** From the bottom of the lane up. */
export const STATES = /** @type {const} */ ([
  { key: 'running', title: 'Running' },
  { key: 'preempted', title: 'Pre-empted' },
  { key: 'blocked', title: 'Blocked' },
  { key: 'idle', title: 'Idle or joining' },
]);

/**
 * Each pixel is shared out by height. What is left blank is blocked time whose moments are not known.
 * @type {(scene: Scene, thread: number, y: number) => void}
 */
export function paintStates(scene, thread, y) {
  const { run, surface, viewport } = scene;
  const { context } = surface;
  const lane = run.waitLane(thread);
  const { start, end } = lane.thread;
  const [first, last] = [Math.max(Math.floor(viewport.x(start)), 0), Math.min(viewport.x(end), surface.width)];
  let [since, drawn] = [first, [0, 0, 0, 0]];
  /** @param {number} until */
  function flush(until) {
    drawn.forEach((top, at) => {
      const bottom = drawn[at - 1] ?? 0;
      if (top === bottom) return;
      context.fillStyle = theme()[STATES[at].key];
      context.fillRect(since, y + STATES_HEIGHT - top, until - since, top - bottom);
    });
    since = until;
  }
  let x = first;
  while (x < last) {
    const from = viewport.moment(x);
    const { running, preempted, blocked, idle, unplaced } = lane.between(from, viewport.moment(x + 1));
    const scale = STATES_HEIGHT / (running + preempted + blocked + idle + unplaced || 1);
    let sum = 0;
    const tops = [running, preempted, blocked, idle].map((ns) => Math.round((sum += ns) * scale));
    if (tops.some((top, at) => top !== drawn[at])) {
      flush(x);
      drawn = tops;
    }
    x = Math.max(x + 1, Math.min(Math.floor(viewport.x(lane.evenUntil(Math.max(from, start)))), Math.ceil(last)));
  }
  flush(x);
  if (lane.open >= 0) {
    const [left, right] = [viewport.x(end), viewport.x(lane.interval(lane.open)[1])];
    context.fillStyle = lane.delaysWork(lane.open) ? theme().blocked : theme().idle;
    context.fillRect(Math.floor(left), y, right - left, STATES_HEIGHT);
    paintOpenTail(context, left, right, y, STATES_HEIGHT);
  }
  labelWaits(scene, thread, y);
}

/** @type {(scene: Scene, thread: number, y: number) => void} */
function labelWaits({ run, surface, viewport }, thread, y) {
  const lane = run.waitLane(thread);
  if (!lane.hasWaits) return;
  for (let x = 0; x < surface.width; x += MIN_LABEL_WIDTH) {
    const event = lane.at(viewport.moment(x), 0);
    const { place, awaited } = run.data.waits?.groups[lane.groupOf(event)] ?? {};
    if (!place) continue;
    const [left, right] = lane.interval(event).map((edge) => Math.min(Math.max(viewport.x(edge), 0), surface.width));
    const { shortName } = run.functions[place.fn];
    if (right - left < MIN_LABEL_WIDTH) continue;
    surface.context.fillStyle = theme().surface;
    for (const edge of [left, right]) surface.context.fillRect(Math.floor(edge) - 1, y, 1, STATES_HEIGHT);
    surface.context.fillStyle = theme().ink;
    const forms = [`${shortName} waits for ${awaited}`, shortName];
    surface.label(forms, '', { x: left + 4, y: y + STATES_HEIGHT / 2 + 0.5, width: right - left - 7 });
    x = Math.max(x, right - MIN_LABEL_WIDTH + 1);
  }
}

/**
 * The CPU time that each of a thread's samples on the timeline stands for.
 * @type {(run: Run, thread: number) => number}
 */
export function sampleLength({ data }, thread) {
  const { samples } = data.threads[thread];
  return data.samples && samples?.time.length ? (data.samples.period * samples.count) / samples.time.length : 0;
}

/**
 * A sample's row in the run's tree.
 * @type {(run: Run, stack: number) => number}
 */
export function rowOfSample({ data, whole }, stack) {
  const node = Number(data.samples?.node[stack]);
  return whole.moves?.samples[node] ?? node;
}

/**
 * The sample that covers a moment, or one within `slack` of it, or -1.
 * @type {(run: Run, thread: number, moment: number, slack: number) => number}
 */
export function sampleAt(run, thread, moment, slack) {
  const time = run.data.threads[thread].samples?.time ?? [];
  const at = firstAbove(time, moment - slack);
  return time[at] - sampleLength(run, thread) <= moment + slack ? at : -1;
}

/**
 * A sample is drawn over the time before it that it stands for, in the colour of its function. Neighbours of one
 * function join.
 * @type {(scene: Scene, thread: number, y: number, found: boolean[]) => void}
 */
export function paintSamples({ run, surface, viewport }, thread, y, found) {
  const { context } = surface;
  const { time = [], stack = [] } = run.data.threads[thread].samples ?? {};
  const length = sampleLength(run, thread) / viewport.nsPerPixel;
  const functions = run.whole.tree.fn;
  /** @type {{fn: number, left: number, right: number}[]} */
  const boxes = [];
  const ticks = [];
  for (let at = firstAbove(time, viewport.from), done = 0; at < time.length && done < surface.width;) {
    const x = viewport.x(time[at]);
    const fn = functions[rowOfSample(run, stack[at])];
    const left = Math.max(Math.floor(x - length), done);
    const joins = boxes.length > 0 && left - done <= length / 2;
    const right = Math.min(Math.max(Math.floor(x), left + 1), surface.width);
    if (joins && boxes[boxes.length - 1].fn === fn) boxes[boxes.length - 1].right = right;
    else if (right > left) boxes.push({ fn, left: joins ? done : left, right });
    if (length >= MIN_TICKED_WIDTH) ticks.push(Math.floor(x) - 1);
    done = Math.max(right, left);
    at = firstAbove(time, viewport.moment(done), at + 1);
  }
  for (const { fn, left, right } of boxes) {
    const colour = frameColour(run.functions[fn]);
    context.fillStyle = found[fn] ? colour : faded(colour);
    context.fillRect(left, y, right - left, SAMPLES_HEIGHT);
    if (right - left < MIN_LABEL_WIDTH) continue;
    context.fillStyle = found[fn] ? theme().ink : theme().muted;
    surface.label(shortForms(run.functions[fn]), '', {
      x: left + 4,
      y: y + SAMPLES_HEIGHT / 2,
      width: right - left - 7,
    });
  }
  context.fillStyle = theme().ink;
  for (const x of ticks) context.fillRect(x, y + SAMPLES_HEIGHT - 3, 1, 3);
}
