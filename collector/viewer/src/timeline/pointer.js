// What the mouse and the touchpad do on the tracks.
import { div, el } from '#page/core/dom.js';
import { bytes, moment } from '#page/core/format.js';
import { state } from '#page/core/state.js';
import { rangeSelector } from '#page/range/chosen.js';
import { callBadges, callFacts, sampleDetails, stateDetails, waitFacts, waitTitle } from '#page/timeline/details.js';
import { LANE_HEIGHT } from '#page/timeline/lane_painter.js';
import { choice } from '#page/timeline/selection.js';
import { sampleAt } from '#page/timeline/thread_painter.js';
import { PIN_WIDTH, rateText } from '#page/timeline/track_painter.js';
import { toggleThread } from '#page/timeline/tracks.js';
import { listenToPointer } from '#page/widgets/drag.js';
import { NO_SELECTION, onTimeline, waitOnTimeline } from '#page/widgets/links.js';
import { hideTooltip, showTooltip } from '#page/widgets/tooltip.js';

/** @import { Track } from '#page/timeline/tracks.js' */
/** @import { Viewport } from '#page/timeline/viewport.js' */

const HIT_SLACK_PIXELS = 2;
const DOUBLE_CLICK_MS = 500;
const ZOOM_PER_WHEEL_PIXEL = 1.01;
const MAX_WHEEL_PIXELS = 40;

/**
 * Ctrl with the wheel, or a pinch, zooms. Sideways scrolling pans. The plain wheel is left to scroll the tracks.
 * @type {(element: HTMLElement, viewport: Viewport) => void}
 */
export function listenToWheel(element, viewport) {
  /** @param {WheelEvent} event */
  function turn(event) {
    const sideways = event.shiftKey
      ? event.deltaX || event.deltaY
      : Math.abs(event.deltaX) > Math.abs(event.deltaY) && event.deltaX;
    const amount = Math.min(Math.max(event.deltaY, -MAX_WHEEL_PIXELS), MAX_WHEEL_PIXELS);
    hideTooltip();
    if (event.ctrlKey || event.metaKey) viewport.zoom(ZOOM_PER_WHEEL_PIXEL ** amount, event.offsetX);
    else if (sideways) viewport.pan(sideways);
    else return;
    event.preventDefault();
  }
  element.addEventListener('wheel', turn, { passive: false });
}

/**
 * @param {import('#page/timeline/track_painter.js').TrackPainter} painter
 * @param {() => Track[]} tracks
 */
export function listenToTracks(painter, tracks) {
  const { run, surface, viewport } = painter;

  /**
   * The track under the pointer, and the call, wait or sample in it or -1.
   * @param {MouseEvent} event
   */
  function hit({ offsetX, offsetY }) {
    const y = offsetY + surface.scrollTop;
    const track = tracks().find((candidate) => y < candidate.y + candidate.height);
    const [at, slack] = [viewport.moment(offsetX), HIT_SLACK_PIXELS * viewport.nsPerPixel];
    if (track?.kind === 'states') return { track, item: run.waitLane(track.index).at(at, slack) };
    if (track?.kind === 'samples') return { track, item: sampleAt(run, track.index, at, slack) };
    if (track?.kind !== 'lanes') return { track, item: -1 };
    const depth = Math.floor((y - track.y) / LANE_HEIGHT);
    return { track, item: depth < track.levels ? run.timelines[track.index].at(depth, at, slack) : -1 };
  }

  /** @type {(track: Track, item: number, from: number) => import('#page/core/dom.js').Child[]} */
  function describe(track, item, from) {
    const { kind, index, counter } = track;
    const to = from + viewport.nsPerPixel;
    if (kind === 'heap' || kind === 'counter') {
      const value = painter.series(track)(from, to);
      const text =
        kind === 'heap' ? `${bytes(value)} live` : `${run.measure(counter).title}: ${rateText(counter, value)}`;
      return Number.isNaN(value) ? [] : [el('strong', {}, text), div('muted', `at ${moment(from, to - from)}`)];
    }
    if (item < 0) return kind === 'states' ? stateDetails(run, index, [from, to]) : [];
    if (kind === 'states') return [el('strong', {}, waitTitle(run, index, item)), waitFacts(run, index, item)];
    if (kind === 'samples') return sampleDetails(run, Number(run.data.threads[index].samples?.stack[item]));
    const { name } = run.functions[run.timelines[index].fn[item]];
    return [el('strong', {}, name), ...callBadges(run, index, item), callFacts(run, index, item)];
  }

  // A click can change the layout, so the second of a double click goes by what the first one hit.
  /** @type {{event: PointerEvent, target: ReturnType<typeof hit>} | null} */
  let last = null;
  /** @param {MouseEvent} event */
  const isAtLast = ({ clientX, clientY }) =>
    last !== null && Math.hypot(clientX - last.event.clientX, clientY - last.event.clientY) <= HIT_SLACK_PIXELS;
  /** @param {MouseEvent} event */
  const repeatsLast = (event) => isAtLast(event) && event.timeStamp - Number(last?.event.timeStamp) < DOUBLE_CLICK_MS;

  listenToPointer(surface.canvas, {
    drag(press) {
      if (press.shiftKey) return rangeSelector(viewport, () => surface.invalidate())(press);
      let before = press;
      return {
        move(event) {
          viewport.pan(before.clientX - event.clientX);
          surface.element.scrollTop += before.clientY - event.clientY;
          before = event;
        },
      };
    },
    click(event) {
      if (repeatsLast(event) && Number(last?.target.item) >= 0) return;
      const { track, item } = (last = { event, target: hit(event) }).target;
      if (track?.kind === 'thread')
        toggleThread(event.offsetX > surface.width - PIN_WIDTH ? 'pinned' : 'closed', track.index);
      else if (track?.kind === 'deeper') toggleThread('deep', track.index);
      else if (track?.kind === 'lanes' || track?.kind === 'states')
        state.go(choice(track.kind === 'lanes' ? 'call' : 'wait', track.index, item) ?? NO_SELECTION);
      else if (Object.keys(NO_SELECTION).some(state.flag)) state.go(NO_SELECTION);
    },
    hover(event) {
      const { track, item } = hit(event);
      const picks = track?.kind === 'thread' || track?.kind === 'deeper' || (item >= 0 && track?.kind !== 'samples');
      surface.canvas.style.cursor = picks ? 'pointer' : '';
      const parts = track ? describe(track, item, viewport.moment(event.offsetX)) : [];
      if (parts.length > 0) showTooltip(event, ...parts);
      else hideTooltip();
    },
  });

  /** @param {MouseEvent} event */
  function fitOnSecondClick(event) {
    const { track, item = -1 } = last?.target ?? {};
    if (event.detail !== 2 || !isAtLast(event) || !surface.canvas.isConnected) return;
    if (!track || item < 0 || track.kind === 'samples') return;
    event.preventDefault();
    event.stopPropagation();
    const changes = (track.kind === 'lanes' ? onTimeline : waitOnTimeline)(run, track.index, item);
    if (event.type === 'click') state.go({ span: changes.span });
  }
  // By now the details may lie under the pointer. They must take neither the press nor the click.
  addEventListener('mousedown', fitOnSecondClick, true);
  addEventListener('click', fitOnSecondClick, true);
  listenToWheel(surface.canvas, viewport);
}
