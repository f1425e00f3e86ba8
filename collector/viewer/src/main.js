import { fill } from '#page/core/dom.js';
import { readPayload } from '#page/core/payload.js';
import { state } from '#page/core/state.js';
import { applyTheme } from '#page/core/theme.js';
import { diffView } from '#page/diff/view.js';
import { flameView } from '#page/flame/view.js';
import { functionsView } from '#page/functions/view.js';
import { memoryView } from '#page/memory/view.js';
import { defineMetrics } from '#page/model/measures.js';
import { Run } from '#page/model/run.js';
import { overviewView } from '#page/overview/view.js';
import { ranksView } from '#page/ranks/view.js';
import { Shell } from '#page/shell.js';
import { TimelineView } from '#page/timeline/view.js';
import { emptyView } from '#page/widgets/figures.js';
import { toFunction } from '#page/widgets/links.js';

/** @param {Run} run */
function destinations(run) {
  const threads = run.threadOrder.map((thread) => ({
    kind: 'thread',
    name: run.threadName(thread),
    go: () => state.go({ view: 'timeline', threads: run.threadName(thread) }),
  }));
  const costliestFirst = run.listed.sort(
    (a, b) => Number(run.figure('total-ns', b)) - Number(run.figure('total-ns', a)),
  );
  const functions = costliestFirst.map((fn) => ({
    kind: 'function',
    name: run.functions[fn].name,
    shortName: run.functions[fn].shortName,
    go: () => state.go(toFunction(run, fn)),
  }));
  return [...threads, ...functions];
}

/** @param {import('#page/model/types.js').Payload} data */
function shellFor(data) {
  defineMetrics(data.metrics);
  if (data.kind === 'diff') {
    const tabs = [{ key: 'diff', title: 'Diff', make: () => diffView(data) }];
    return new Shell(`${data.before.title} → ${data.after.title}`, tabs, false, () => []);
  }
  const run = new Run(data);
  const { ranks } = data;
  const tabs = [
    { key: 'overview', title: 'Overview', make: () => overviewView(run) },
    { key: 'timeline', title: 'Timeline', make: () => new TimelineView(run) },
    { key: 'flame', title: 'Flame graph', make: () => flameView(run) },
    { key: 'functions', title: 'Functions', make: () => functionsView(run) },
    { key: 'memory', title: 'Memory', make: () => memoryView(run) },
    ...(ranks ? [{ key: 'ranks', title: 'Ranks', make: () => ranksView(run, ranks) }] : []),
  ];
  return new Shell(data.command, tabs, data.folded !== null, () => destinations(run));
}

applyTheme();
const data = await readPayload().catch(() => null);
if (data) shellFor(data).start();
else
  fill(
    document.body,
    emptyView('This page cannot be read', 'Its profile is damaged or cut short. Make it again with hperf view.'),
  );
