// What the mouse and the touchpad do on the tracks.
import { div, el } from '#page/core/dom.js';
import { bytes, moment } from '#page/core/format.js';
import { state } from '#page/core/state.js';
import { callBadges, callFacts } from '#page/timeline/details.js';
import { LANE_HEIGHT } from '#page/timeline/lane_painter.js';
import { PIN_WIDTH, rateText } from '#page/timeline/track_painter.js';
import { toggleThread } from '#page/timeline/tracks.js';
import { listenToPointer } from '#page/widgets/drag.js';
import { onTimeline } from '#page/widgets/links.js';
import { rangeSelector } from '#page/widgets/time_range.js';
import { hideTooltip, showTooltip } from '#page/widgets/tooltip.js';

/** @import { Track } from '#page/timeline/tracks.js' */
/** @import { Viewport } from '#page/timeline/viewport.js' */

const HIT_SLACK_PIXELS = 2;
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

  /** @param {MouseEvent} event */
  function hit({ offsetX, offsetY }) {
    const y = offsetY + surface.scrollTop;
    const track = tracks().find((candidate) => y < candidate.y + candidate.height);
    if (track?.kind !== 'lanes') return { track, call: -1 };
    const depth = Math.floor((y - track.y) / LANE_HEIGHT);
    const call = run.timelines[track.index].at(depth, viewport.moment(offsetX), HIT_SLACK_PIXELS * viewport.nsPerPixel);
    return { track, call: depth < track.levels ? call : -1 };
  }

  /** @type {(event: MouseEvent, track: Track) => void} */
  function showValue(event, track) {
    const from = viewport.moment(event.offsetX);
    const value = painter.series(track)(from, from + viewport.nsPerPixel);
    if (Number.isNaN(value)) return hideTooltip();
    const text =
      track.kind === 'heap'
        ? `${bytes(value)} live`
        : `${run.measure(track.counter).title}: ${rateText(track.counter, value)}`;
    showTooltip(event, el('strong', {}, text), div('muted', `at ${moment(from, viewport.nsPerPixel)}`));
  }

  listenToPointer(surface.canvas, {
    drag(press) {
      if (press.shiftKey) return rangeSelector(viewport)(press);
      let last = press;
      return (move) => {
        viewport.pan(last.clientX - move.clientX);
        surface.element.scrollTop += last.clientY - move.clientY;
        last = move;
      };
    },
    click(event) {
      const { track, call } = hit(event);
      if (track?.kind === 'thread')
        toggleThread(event.offsetX > surface.width - PIN_WIDTH ? 'pinned' : 'closed', track.index);
      else if (track?.kind === 'deeper') toggleThread('deep', track.index);
      else state.adjust({ call: track && call >= 0 ? `${track.index}_${call}` : null, range: null });
    },
    hover(event) {
      const { track, call } = hit(event);
      surface.canvas.style.cursor = call >= 0 || track?.kind === 'thread' || track?.kind === 'deeper' ? 'pointer' : '';
      if (track?.kind === 'heap' || track?.kind === 'counter') return showValue(event, track);
      if (!track || call < 0) return hideTooltip();
      const { name } = run.functions[run.timelines[track.index].fn[call]];
      showTooltip(
        event,
        el('strong', {}, name),
        ...callBadges(run, track.index, call),
        callFacts(run, track.index, call),
      );
    },
  });
  surface.canvas.ondblclick = (event) => {
    const { track, call } = hit(event);
    if (track && call >= 0) state.go({ ...onTimeline(run, track.index, call), threads: state.text('threads') });
  };
  listenToWheel(surface.canvas, viewport);
}
