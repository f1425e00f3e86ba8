// Processes that crashed, were killed or still ran.
import { div, el } from '#page/core/dom.js';
import { plural } from '#page/core/format.js';
import { openStacks } from '#page/waits/stood.js';
import { link } from '#page/widgets/controls.js';
import { remark } from '#page/widgets/figures.js';

/** @import { Run } from '#page/model/run.js' */

const OPEN_CARDS = 4;

/** @param {Run} run */
const abruptProcesses = ({ data: { processes } }) =>
  [...processes.keys()].filter((process) => processes[process].abrupt);

/** @type {(run: Run, process: number) => string} */
const ending = (run, process) => `${run.processName(process)} ${run.data.processes[process].ending}`;

/** @type {(run: Run, process: number) => HTMLElement} */
function endingCard(run, process) {
  const { threads, processes } = run.data;
  const alive = run.threadOrder.filter((thread) => threads[thread].process === process && threads[thread].stood);
  return el(
    'section',
    { className: 'card ending' },
    el('h2', {}, ending(run, process)),
    !processes[process].endKnown &&
      remark('It left no word of when. Times marked ≥ reach only to its last recorded event.'),
    alive.length > 0 && remark(`Where its ${plural(alive.length, 'thread')} stood, innermost call first:`),
    openStacks(run, alive),
  );
}

/** @param {Run} run */
export function endingCards(run) {
  const ended = abruptProcesses(run);
  const rest = ended.slice(OPEN_CARDS);
  const more = el(
    'details',
    {},
    el('summary', {}, `${plural(rest.length, 'more process', 'more processes')} did not exit`),
  );
  more.ontoggle = () =>
    more.children.length === 1 && more.append(div('', ...rest.map((process) => endingCard(run, process))));
  return [...ended.slice(0, OPEN_CARDS).map((process) => endingCard(run, process)), rest.length > 0 && more];
}

/**
 * One line for the views that have no room for the cards.
 * @param {Run} run
 */
export function endingBanner(run) {
  const [first, ...others] = abruptProcesses(run);
  if (first === undefined) return undefined;
  const more = others.length > 0 ? `, and ${plural(others.length, 'more process', 'more processes')} did not exit` : '';
  return div('banner clip', `${ending(run, first)}${more}. `, link({ view: 'overview' }, 'Where each thread stood'));
}
