import { fill } from '#page/core/dom.js';
import { readPayload } from '#page/core/payload.js';
import { searchTexts } from '#page/core/search.js';
import { state } from '#page/core/state.js';
import { applyTheme } from '#page/core/theme.js';
import { diffView } from '#page/diff/view.js';
import { flameView } from '#page/flame/view.js';
import { functionsView } from '#page/functions/view.js';
import { memoryView } from '#page/memory/view.js';
import { defineMetrics } from '#page/model/measures.js';
import { Run } from '#page/model/run.js';
import { endingBanner } from '#page/overview/endings.js';
import { overviewView } from '#page/overview/view.js';
import { RangeStrip } from '#page/range/strip.js';
import { ranksView } from '#page/ranks/view.js';
import { Shell } from '#page/shell.js';
import { TimelineView } from '#page/timeline/view.js';
import { waitsView } from '#page/waits/view.js';
import { emptyView } from '#page/widgets/figures.js';
import { toFunction } from '#page/widgets/links.js';

/** @param {Run} run */
function destinations(run) {
  const threads = run.threadOrder.map((thread) => ({
    kind: 'thread',
    name: run.threadName(thread),
    go: () => state.go({ view: 'timeline', threads: run.threadName(thread) }),
  }));
  const keys = [run.timed ? 'total-ns' : 'cpu-total-ns', 'calls', 'cpu-total-ns', 'blocked-ns', 'allocs'];
  const costliestFirst = run
    .listed(keys)
    .sort((a, b) => Number(run.figure(keys[0], b)) - Number(run.figure(keys[0], a)));
  const functions = costliestFirst.map((fn) => ({
    kind: 'function',
    name: run.functions[fn].name,
    shortName: run.functions[fn].shortName,
    texts: searchTexts(run.functions[fn]),
    go: () => state.go(toFunction(run, fn)),
  }));
  return [...threads, ...functions];
}

/** @param {Run} run */
function runShell(run) {
  const { data } = run;
  const [strip, banner] = [new RangeStrip(run), endingBanner(run)];
  const tabs = [
    { key: 'overview', title: 'Overview', make: () => overviewView(run), strip },
    { key: 'timeline', title: 'Timeline', make: () => new TimelineView(run), banner },
    { key: 'flame', title: 'Flame graph', make: () => flameView(run), banner, strip },
    { key: 'functions', title: 'Functions', make: () => functionsView(run), banner, strip },
    { key: 'memory', title: 'Memory', make: () => memoryView(run), banner },
    { key: 'waits', title: 'Waits', make: () => waitsView(run), banner, strip },
    ...(data.full.ranks ? [{ key: 'ranks', title: 'Ranks', make: () => ranksView(run), banner, strip }] : []),
  ];
  const opensOnCpu = !run.timed && run.sampled && !data.waits?.deadlocks.length;
  return new Shell(data.command, tabs, {
    home: opensOnCpu ? 'flame' : 'overview',
    hasLibrary: data.folded !== null,
    duration: data.duration,
    destinations: () => destinations(run),
  });
}

/** @param {import('#page/model/types.js').Payload} data */
function shellFor(data) {
  defineMetrics(data.metrics);
  if (data.kind === 'run') return runShell(new Run(data));
  const tabs = [{ key: 'diff', title: 'Diff', make: () => diffView(data) }];
  return new Shell(`${data.before.title} → ${data.after.title}`, tabs, {});
}

applyTheme();
const data = await readPayload().catch(() => null);
if (data) shellFor(data).start();
else
  fill(
    document.body,
    emptyView('This page cannot be read', 'Its profile is damaged or cut short. Make it again with hperf view.'),
  );
