import { div, el, fill, span } from '#page/core/dom.js';
import { plural } from '#page/core/format.js';
import { searching } from '#page/core/search.js';
import { state } from '#page/core/state.js';
import { theme } from '#page/core/theme.js';
import { Axis } from '#page/timeline/axis.js';
import { callDetails, rangeDetails } from '#page/timeline/details.js';
import { LANE_HEIGHT, LanePainter, extent } from '#page/timeline/lane_painter.js';
import { listenToTracks, listenToWheel } from '#page/timeline/pointer.js';
import { Matches, callForKey, selectedCall, selectedInterval } from '#page/timeline/selection.js';
import { TrackPainter } from '#page/timeline/track_painter.js';
import { layOutTracks, toggleThread } from '#page/timeline/tracks.js';
import { Viewport, spanAround, spanText } from '#page/timeline/viewport.js';
import { button, checkbox } from '#page/widgets/controls.js';
import { onTimeline } from '#page/widgets/links.js';
import { Surface } from '#page/widgets/surface.js';
import { SUMMARY_DELAY_MS, shadeOutsideRange } from '#page/widgets/time_range.js';

/** @import { Run } from '#page/model/run.js' */
/** @import { CallAt } from '#page/timeline/selection.js' */

const ZOOM_STEP = 1.6;
const PAN_SHARE = 0.15;

export class TimelineView {
  #surface = new Surface('tracks', 'Timeline', () => this.#paint());
  #panel = div('panel');
  #matchCount = span('matches');
  #filter = el('input', {
    type: 'search',
    name: 'threads',
    placeholder: 'Filter threads',
    ariaLabel: 'Filter threads',
  });
  #searchChanged = state.watch('q', 'threads', 'pinned', 'library', 'theme');
  #layoutChanged = state.watch('threads', 'library', 'closed', 'deep', 'pinned', 'nocounters', 'call');
  #selectionChanged = state.watch('threads', 'pinned', 'library', 'theme', 'call', 'range');
  #callChanged = state.watch('call', 'pinned');
  /** @type {ReturnType<typeof layOutTracks>} */
  #layout = { tracks: [], height: 0 };
  /** @type {{matches: Matches, lanes: LanePainter} | null} */
  #search = null;
  #mustReveal = false;
  #pendingSummary = 0;

  /** @param {Run} run */
  constructor(run) {
    this.run = run;
    this.viewport = new Viewport(run.data.duration);
    this.axis = new Axis(run, this.viewport);
    this.painter = new TrackPainter(run, this.#surface, this.viewport);
    listenToTracks(this.painter, () => this.#layout.tracks);
    listenToWheel(this.axis.surface.canvas, this.viewport);
    this.#filter.oninput = () => state.adjust({ threads: this.#filter.value });
    this.element = div('stack', this.#toolbar(), this.axis.surface.element, this.#surface.element, this.#panel);
  }

  update() {
    const { run } = this;
    this.viewport.readState();
    if (this.#searchChanged()) {
      const matches = new Matches(run);
      this.#search = { matches, lanes: new LanePainter(run.functions, matches.marks) };
      this.#filter.value = state.text('threads');
      const hint = span('muted', 'Drag to pan · Ctrl+wheel to zoom · Shift+drag to sum a range');
      fill(
        this.#matchCount,
        searching() ? `${plural(matches.count, 'match', 'matches')} · Enter goes to the next` : hint,
      );
    }
    if (this.#layoutChanged()) this.#layout = layOutTracks(run, selectedCall(run));
    if (this.#selectionChanged()) this.#showDetails();
    this.#panel.hidden = state.flag('nodetails');
    if (this.#callChanged()) this.#mustReveal = true;
    this.#surface.invalidate();
    this.axis.surface.invalidate();
  }

  /** @param {KeyboardEvent} event */
  key({ key }) {
    const { run, viewport } = this;
    const selected = selectedCall(run);
    const interval = selectedInterval(run);
    const neighbour = selected ? callForKey(run.timelines[selected.thread], selected.call, key) : -1;
    if (selected && neighbour >= 0) this.#select({ thread: selected.thread, call: neighbour });
    else if (['w', '+', '='].includes(key)) viewport.zoom(1 / ZOOM_STEP, this.#zoomCentre());
    else if (['s', '-'].includes(key)) viewport.zoom(ZOOM_STEP, this.#zoomCentre());
    else if (['a', 'ArrowLeft'].includes(key)) viewport.pan(-viewport.width * PAN_SHARE);
    else if (['d', 'ArrowRight'].includes(key)) viewport.pan(viewport.width * PAN_SHARE);
    else if (key === 'ArrowUp' || key === 'ArrowDown')
      this.#surface.element.scrollBy(0, (key === 'ArrowUp' ? -3 : 3) * LANE_HEIGHT);
    else if (key === '0') state.go({ span: null });
    else if (key === 'f' && interval) state.go({ span: spanAround(...interval) });
    else if (key === 'r' && interval) state.go({ call: null, range: spanText(...interval) });
    else if (key === 'q') state.adjust({ nodetails: !state.flag('nodetails') });
    else if (key === 'p' && selected) toggleThread('pinned', selected.thread);
    else if (key === 'Escape' && interval) state.go({ call: null, range: null });
    else return false;
    return true;
  }

  /** @param {number} step */
  nextMatch(step) {
    const match = this.#search?.matches.next(selectedCall(this.run), step);
    if (match) state.adjust({ ...onTimeline(this.run, match.thread, match.call), threads: state.text('threads') });
  }

  #toolbar() {
    const { viewport } = this;
    const { threads } = this.run.data;
    return div(
      'toolbar',
      div(
        'segments',
        button('+', 'Zoom in (W)', () => viewport.zoom(1 / ZOOM_STEP, this.#zoomCentre())),
        button('−', 'Zoom out (S)', () => viewport.zoom(ZOOM_STEP, this.#zoomCentre())),
        button('Whole run', 'Show the whole run (0)', () => state.go({ span: null })),
      ),
      threads.length > 1 && this.#filter,
      threads.some(({ timeline }) => Object.keys(timeline.counters).length > 0) &&
        checkbox('Hide counters', 'nocounters', ''),
      threads.some((thread) => thread.droppedEvents > 0 || thread.omittedCalls > 0) &&
        span('field muted', span('swatch hatched'), 'Short calls left out'),
      this.#matchCount,
    );
  }

  /** Zooming keeps the selection in place if it is on the screen. */
  #zoomCentre() {
    const interval = selectedInterval(this.run);
    const x = interval ? this.viewport.x((interval[0] + interval[1]) / 2) : -1;
    return x >= 0 && x <= this.viewport.width ? x : undefined;
  }

  /** @param {CallAt} target */
  #select({ thread, call }) {
    const { viewport } = this;
    const calls = this.run.timelines[thread];
    state.adjust({ call: `${thread}_${call}` });
    if (calls.end(call) > viewport.from && calls.start[call] < viewport.to) return;
    viewport.pan(viewport.x(calls.start[call]) - viewport.width / 4);
  }

  #showDetails() {
    const selected = selectedCall(this.run);
    const interval = selectedInterval(this.run);
    clearTimeout(this.#pendingSummary);
    if (selected) fill(this.#panel, ...callDetails(this.run, selected.thread, selected.call));
    else if (!interval) fill(this.#panel);
    else
      this.#pendingSummary = setTimeout(
        () => fill(this.#panel, ...rangeDetails(this.run, ...interval)),
        SUMMARY_DELAY_MS,
      );
  }

  #paint() {
    const surface = this.#surface;
    if (!this.#search) return;
    this.viewport.width = surface.width;
    surface.contentHeight = this.#layout.height;
    const selected = selectedCall(this.run);
    const track =
      selected && this.#layout.tracks.find(({ kind, index }) => kind === 'lanes' && index === selected.thread);
    const laneY =
      selected && track ? track.y + this.run.timelines[selected.thread].depth[selected.call] * LANE_HEIGHT : NaN;
    if (this.#mustReveal && (laneY < surface.scrollTop || laneY + LANE_HEIGHT > surface.scrollTop + surface.height)) {
      surface.element.scrollTop = laneY - surface.height / 3;
    }
    this.#mustReveal = false;
    this.painter.paint(this.#layout.tracks, this.#search.lanes);
    if (selected) this.#outline(selected, laneY - surface.scrollTop);
    else shadeOutsideRange(surface.context, this.viewport, surface.height);
  }

  /** @type {(selected: CallAt, y: number) => void} */
  #outline({ thread, call }, y) {
    const { context } = this.#surface;
    const { left, width } = extent(this.viewport, this.run.timelines[thread], call);
    if (width < 0) return;
    context.strokeStyle = theme().text;
    context.lineWidth = 2;
    context.strokeRect(left, y, Math.max(width - 1, 1), LANE_HEIGHT - 1);
  }
}
