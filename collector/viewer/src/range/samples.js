// The CPU time that was sampled in a range.
import { ESTIMATED, SAMPLED } from '#page/core/doubt.js';
import { firstAbove } from '#page/model/bisect.js';
import { sumRows } from '#page/model/call_tree.js';

/** @import { HotLine } from '#page/model/types.js' */
/** @import { Interval } from '#page/range/chosen.js' */
/** @import { Tally } from '#page/range/tally.js' */

/**
 * Returns the lines that ran.
 * @type {(tally: Tally, threads: number[], range: Interval) => HotLine[]}
 */
export function addSamples(tally, threads, [from, to]) {
  const { data, whole } = tally.run;
  const stacks = data.samples;
  if (!stacks || !data.threads.some(({ samples }) => samples?.time.length)) return [];
  Object.assign(tally.doubts, { 'cpu-self-ns': SAMPLED, 'cpu-total-ns': SAMPLED, samples: false });
  const counts = new Float64Array(stacks.node.length);
  for (const thread of threads) {
    const { samples } = data.threads[thread];
    if (!samples) continue;
    const weight = samples.count / samples.time.length;
    if (weight > 1) tally.doubts.samples = ESTIMATED;
    for (let at = firstAbove(samples.time, from); samples.time[at] <= to; at++) {
      const stack = samples.stack[at];
      const row = tally.rowOfNode(stacks.node[stack], 'samples');
      counts[stack] += weight;
      tally.add(thread, row, 'samples', weight);
      tally.add(thread, row, 'cpu-self-ns', (weight * stacks.cpu[stack]) / (stacks.count[stack] || 1));
    }
  }
  const cpu = counts.map((count, stack) => (count * stacks.cpu[stack]) / (stacks.count[stack] || 1));
  return whole.lines
    .map((line) => ({
      ...line,
      cpu: Math.round(sumRows(cpu, line.stacks)),
      samples: Math.round(sumRows(counts, line.stacks)),
    }))
    .filter((line) => line.cpu > 0)
    .sort((left, right) => right.cpu - left.cpu);
}
