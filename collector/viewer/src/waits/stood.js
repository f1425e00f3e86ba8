// Where each thread stood when the run was cut short, and the deadlocks among them.
import { div, el, span } from '#page/core/dom.js';
import { plural, time } from '#page/core/format.js';
import { figure, remark } from '#page/widgets/figures.js';
import { placeLink, threadLink } from '#page/widgets/links.js';
import { stackList } from '#page/widgets/stack.js';

/** @import { Child } from '#page/core/dom.js' */
/** @import { Run } from '#page/model/run.js' */

const MAX_FRAMES = 12;
const NAMED_THREADS = 12;

/** @type {(run: Run, threads: number[]) => Child[]} */
function threadLinks(run, threads) {
  /** @param {number[]} some */
  const links = (some) => some.flatMap((thread, at) => [at > 0 && ', ', threadLink(run, thread)]);
  const rest = threads.slice(NAMED_THREADS);
  const more = rest.length > 0 && el('details', {}, el('summary', {}, `and ${plural(rest.length, 'more thread')}`));
  if (more) more.ontoggle = () => more.append(...(more.children.length === 1 ? [span('', ...links(rest))] : []));
  return [...links(threads.slice(0, NAMED_THREADS)), more];
}

/** @type {(run: Run, thread: number) => HTMLElement | false} */
export function openWait(run, thread) {
  const { stood, end } = run.data.threads[thread];
  if (!stood?.wait) return false;
  const { awaited, place, start, holders } = stood.wait;
  return span(
    '',
    'has waited ',
    figure(Math.max(end - start, 0), time, run.endDoubt(thread)),
    ' in ',
    placeLink(run, place),
    ` for ${awaited}`,
    holders.length > 0 && span('', ', held by ', ...(holders[0] === thread ? ['itself'] : threadLinks(run, holders))),
  );
}

/** @param {Run} run */
export const deadlockCards = (run) =>
  (run.data.waits?.deadlocks ?? []).map((cycle) =>
    el(
      'section',
      { className: 'card ending deadlock' },
      el('h2', {}, `Deadlock of ${plural(cycle.length, 'thread')}`),
      ...cycle.map((thread) => el('p', {}, threadLink(run, thread), ' ', openWait(run, thread))),
    ),
  );

/**
 * Every thread that was still alive. Those that stood at the same place share an entry, and the one that brought its
 * process down comes first.
 * @type {(run: Run, threads: number[]) => HTMLElement | false}
 */
export function openStacks(run, threads) {
  const { threads: all, processes } = run.data;
  /** @param {number} thread */
  const isCulprit = (thread) => processes[all[thread].process].endingThread === all[thread].id;
  /** @type {Map<string, number[]>} */
  const groups = new Map();
  for (const thread of [...threads].sort((left, right) => Number(isCulprit(right)) - Number(isCulprit(left)))) {
    const { stood } = all[thread];
    if (!stood) continue;
    const key = JSON.stringify([isCulprit(thread) && thread, stood.stack, stood.wait?.awaited]);
    groups
      .set(key, groups.get(key) ?? [])
      .get(key)
      ?.push(thread);
  }
  const entries = [...groups.values()].map((group) => {
    const { stack, wait } = /** @type {import('#page/model/types.js').Stood} */ (all[group[0]].stood);
    return div(
      'stood',
      div('', ...threadLinks(run, group)),
      wait && remark(`Waiting for ${wait.awaited}`),
      stack.places.length > 0 ? stackList(run, stack, MAX_FRAMES) : remark('Outside any instrumented call or wait.'),
    );
  });
  return entries.length > 0 && div('open-stacks', ...entries);
}
