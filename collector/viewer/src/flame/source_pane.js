// Beside a graph of CPU time: the hottest lines, and the source of one function.
import { el, fill } from '#page/core/dom.js';
import { unlessSearching } from '#page/core/search.js';
import { state } from '#page/core/state.js';
import { remark, section } from '#page/widgets/figures.js';
import { hotLineTable } from '#page/widgets/hot_lines.js';
import { placeLink } from '#page/widgets/links.js';
import { functionSource, lineSource } from '#page/widgets/source.js';

/** @import { Run } from '#page/model/run.js' */
/** @import { HotLine } from '#page/model/types.js' */

const SHOWN_LINES = 6;

export class SourcePane {
  element = el('aside', { className: 'detail', tabIndex: 0 });
  #changed = state.watch('focus', 'around', 'line', 'q', 'range', 'library', 'theme', 'inverted', 'metric', 'thread');

  /** @type {(run: Run, focus: number, found: boolean[]) => void} */
  show(run, focus, found) {
    if (!this.#changed()) return;
    const lines = run.totals.lines.filter(({ place }) => (focus < 0 ? found[place.fn] : place.fn === focus));
    /** @param {HotLine} line */
    const nameOf = ({ place }) => `${place.fn}_${place.line}`;
    const picked = lines.find((line) => nameOf(line) === state.text('line')) ?? lines.find(({ place }) => place.line);
    const onPick = (/** @type {HotLine} */ line) => state.go({ line: nameOf(line) });
    const whenEmpty = focus < 0 ? unlessSearching('None was sampled.') : 'None: its CPU time is all in its callees.';
    const fn = picked?.place.fn ?? focus;
    const info = run.functions[fn];
    const elsewhere = picked && picked.place.file !== info.file;
    fill(
      this.element,
      section(
        focus < 0 ? 'Hottest lines' : 'Its hottest lines',
        hotLineTable(run, lines, { limit: SHOWN_LINES, onPick, whenEmpty }),
      ),
      state.flag('thread') && remark('These are of all threads.'),
      info
        ? section(
            placeLink(run, { ...info, fn, inlined: false }),
            elsewhere ? lineSource(run, picked.place) : functionSource(run, fn, picked?.place.line),
          )
        : lines.length > 0 && remark('The program has no line information. Build it with -g to see its source here.'),
    );
    const [box, row] = ['.source', '.marked'].map((selector) => this.element.querySelector(selector));
    if (box && row)
      box.scrollTop = row.getBoundingClientRect().top - box.getBoundingClientRect().top - box.clientHeight / 3;
  }
}
