import { div, el, fill, span } from '#page/core/dom.js';
import { plural } from '#page/core/format.js';
import { searching } from '#page/core/search.js';
import { state } from '#page/core/state.js';
import { chooseRange, chosenRange, shadeOutsideRange } from '#page/range/chosen.js';
import { Axis } from '#page/timeline/axis.js';
import { callDetails, rangeDetails, waitDetails } from '#page/timeline/details.js';
import { LANE_HEIGHT, LanePainter } from '#page/timeline/lane_painter.js';
import { paintArrow, paintOutline } from '#page/timeline/marks.js';
import { listenToTracks, listenToWheel } from '#page/timeline/pointer.js';
import {
  Matches,
  causeOf,
  choiceForKey,
  selectedCall,
  selectedInterval,
  selectedThread,
  selectedWait,
} from '#page/timeline/selection.js';
import { STATES, STATES_HEIGHT } from '#page/timeline/thread_painter.js';
import { TrackPainter } from '#page/timeline/track_painter.js';
import { layOutTracks, toggleThread } from '#page/timeline/tracks.js';
import { Viewport, spanAround } from '#page/timeline/viewport.js';
import { button, checkbox } from '#page/widgets/controls.js';
import { KeptScroll } from '#page/widgets/kept_scroll.js';
import { NO_SELECTION, onTimeline } from '#page/widgets/links.js';
import { Surface } from '#page/widgets/surface.js';

/** @import { Run } from '#page/model/run.js' */

const ZOOM_STEP = 1.6;
const PAN_SHARE = 0.15;
/** @type {Record<string, 'pinned' | 'closed' | 'deep'>} */
const THREAD_KEYS = { p: 'pinned', c: 'closed', x: 'deep' };

export class TimelineView {
  #surface = new Surface('tracks', 'Timeline', () => this.#paint());
  #scroll = new KeptScroll(this.#surface.element, 'y');
  #panel = div('panel');
  #matchCount = span('matches');
  #filter = el('input', {
    type: 'search',
    name: 'threads',
    placeholder: 'Filter threads',
    ariaLabel: 'Filter threads',
  });
  #searchChanged = state.watch('q', 'threads', 'pinned', 'library', 'theme');
  #layoutChanged = state.watch('threads', 'library', 'closed', 'deep', 'pinned', 'nocounters', 'call', 'wait');
  #selectionChanged = state.watch('threads', 'pinned', 'library', 'theme', 'call', 'wait', 'range', 'rangesort');
  #choiceChanged = state.watch('call', 'wait', 'track', 'pinned');
  /** @type {ReturnType<typeof layOutTracks>} */
  #layout = { tracks: [], height: 0 };
  /** @type {{matches: Matches, lanes: LanePainter} | null} */
  #search = null;
  #mustReveal = false;
  #arrival = state.arrival();

  /** @param {Run} run */
  constructor(run) {
    this.run = run;
    this.viewport = new Viewport(run.extent);
    this.axis = new Axis(run, this.viewport, () => this.#surface.invalidate());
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
      const hint = span('muted', 'Ctrl+wheel zooms · Shift+drag chooses a range');
      fill(
        this.#matchCount,
        searching() ? `${plural(matches.count, 'match', 'matches')} · Enter goes to the next` : hint,
      );
    }
    if (this.#layoutChanged()) this.#layout = layOutTracks(run, selectedCall(run));
    if (this.#selectionChanged()) this.#showDetails();
    this.#panel.hidden = state.flag('nodetails');
    if (this.#choiceChanged() || this.#arrival !== state.arrival()) this.#mustReveal = true;
    this.#arrival = state.arrival();
    this.#surface.invalidate();
    this.axis.surface.invalidate();
  }

  /** @param {KeyboardEvent} event */
  key({ key }) {
    const { run, viewport } = this;
    const [thread, interval, next] = [selectedThread(run), selectedInterval(run), choiceForKey(run, viewport, key)];
    if (next) this.#choose(next, key === 'g');
    else if (['w', '+', '='].includes(key)) viewport.zoom(1 / ZOOM_STEP, this.#zoomCentre());
    else if (['s', '-'].includes(key)) viewport.zoom(ZOOM_STEP, this.#zoomCentre());
    else if (['a', 'ArrowLeft'].includes(key)) viewport.pan(-viewport.width * PAN_SHARE);
    else if (['d', 'ArrowRight'].includes(key)) viewport.pan(viewport.width * PAN_SHARE);
    else if (key === 'ArrowUp' || key === 'ArrowDown')
      this.#surface.element.scrollBy(0, (key === 'ArrowUp' ? -3 : 3) * LANE_HEIGHT);
    else if (key === '0') state.go({ span: null });
    else if (key === 'f' && interval) state.go({ span: spanAround(...interval) });
    else if (key === 'r') chooseRange(interval ?? [viewport.from, viewport.to]);
    else if (key === 'q') state.adjust({ nodetails: !state.flag('nodetails') });
    else if (Object.hasOwn(THREAD_KEYS, key) && thread >= 0) toggleThread(THREAD_KEYS[key], thread);
    else if (key === 'Escape' && thread >= 0) state.go(NO_SELECTION);
    else return false;
    return true;
  }

  /** @param {number} step */
  nextMatch(step) {
    const match = this.#search?.matches.next(selectedCall(this.run), step);
    if (match) state.go({ ...onTimeline(this.run, match.thread, match.call), threads: state.text('threads') });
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
      threads.some(({ waits }) => waits) &&
        span('field muted legend', ...STATES.flatMap(({ key, title }) => [span(`swatch ${key}`), title])),
      !threads.some(({ timeline, samples, waits }) => timeline.fn.length > 0 || samples?.time.length || waits) &&
        span(
          'muted',
          this.run.timed
            ? 'No call was kept. Run the program without HPERF_EVENTS=0.'
            : 'For samples and waits here, run with HPERF_SAMPLE=on and HPERF_WAITS=on; for calls, build with -finstrument-functions.',
        ),
      this.#matchCount,
    );
  }

  /** Zooming keeps the selection in place if it is on the screen. */
  #zoomCentre() {
    const interval = selectedInterval(this.run);
    const x = interval ? this.viewport.x((interval[0] + interval[1]) / 2) : -1;
    return x >= 0 && x <= this.viewport.width ? x : undefined;
  }

  /** @type {(changes: import('#page/core/state.js').Changes, isJump: boolean) => void} */
  #choose(changes, isJump) {
    const { viewport } = this;
    (isJump ? state.go : state.adjust)(changes);
    const interval = changes.track === null && selectedInterval(this.run);
    if (interval && (interval[1] <= viewport.from || interval[0] >= viewport.to))
      viewport.pan(viewport.x(interval[0]) - viewport.width / 4);
  }

  #showDetails() {
    const { run } = this;
    const [selected, wait, range] = [selectedCall(run), selectedWait(run), chosenRange()];
    if (selected) fill(this.#panel, ...callDetails(run, selected.thread, selected.call));
    else if (wait) fill(this.#panel, ...waitDetails(run, wait.thread, wait.event));
    else fill(this.#panel, ...(range ? rangeDetails(run, range) : []));
  }

  /**
   * NaN if it is not laid out.
   * @type {(kind: string, thread: number) => number}
   */
  #topOf(kind, thread) {
    return this.#layout.tracks.find((track) => track.kind === kind && track.index === thread)?.y ?? NaN;
  }

  /** Where the chosen call, wait or thread lies. */
  #chosenRow() {
    const [selected, wait] = [selectedCall(this.run), selectedWait(this.run)];
    if (wait) return { y: this.#topOf('states', wait.thread), height: STATES_HEIGHT };
    if (!selected) return { y: this.#topOf('thread', selectedThread(this.run)), height: 3 * LANE_HEIGHT };
    const depth = this.run.timelines[selected.thread].depth[selected.call];
    return { y: this.#topOf('lanes', selected.thread) + depth * LANE_HEIGHT, height: LANE_HEIGHT - 1 };
  }

  #paint() {
    const { run, viewport } = this;
    const surface = this.#surface;
    if (!this.#search) return;
    viewport.width = surface.width;
    surface.contentHeight = this.#layout.height;
    const { y, height } = this.#chosenRow();
    const kept = this.#scroll.restore();
    // A row of which a part shows stays where it is, under the pointer.
    const hidden = y + height / 4 < surface.scrollTop || y + height / 4 > surface.scrollTop + surface.height;
    if (this.#mustReveal && !kept && hidden) surface.element.scrollTop = y - surface.height / 3;
    this.#mustReveal = false;

    const { context, scrollTop } = surface;
    this.painter.paint(this.#layout.tracks, this.#search.lanes, this.#search.matches.functions);
    shadeOutsideRange(context, viewport, surface.height);
    const wait = selectedWait(run);
    const interval = (wait || selectedCall(run)) && selectedInterval(run);
    if (interval) paintOutline(context, viewport, interval, y - scrollTop, height);
    const cause = wait && causeOf(run, wait.thread, wait.event);
    if (!cause) return;
    const causeY = this.#topOf('states', cause.thread) || this.#topOf('thread', cause.thread);
    paintArrow(context, viewport.x(cause.moment), causeY - scrollTop, y - scrollTop, height);
  }
}
