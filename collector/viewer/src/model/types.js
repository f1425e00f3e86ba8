// The data that collector/page writes into the page. Times are nanoseconds, and moments count from the run's start.
// `null` means "not measured". Keys in quotes are those of `hperf report --json`.

/** @import { Doubt, MaybeDoubt } from '#page/core/doubt.js' */
/** @typedef {RunData | DiffData} Payload */

/**
 * @typedef {object} Metric A row of the collector's table of metrics, or a counter.
 * @property {string} key
 * @property {string} title
 * @property {string} graphTitle
 * @property {string} hint
 * @property {'count' | 'time' | 'bytes' | 'ratio' | 'percent'} unit
 * @property {'calls' | 'times' | 'heap' | 'counters' | 'samples' | 'waits'} source What must have been recorded.
 * @property {boolean} addsUp Along paths.
 * @property {boolean} ofSingleCalls
 * @property {boolean} withCallees
 * @property {boolean} lessIsWorse
 * @property {boolean} listed Whether tables and graphs offer it.
 * @property {boolean} varies Whether it differs between runs that do the same work.
 */

/**
 * @typedef {object} RunData
 * @property {'run'} kind
 * @property {Metric[]} metrics
 * @property {string} command
 * @property {number} startedMs Since 1970.
 * @property {number} duration
 * @property {boolean} raw Whether the profiler's cost is still in the times.
 * @property {boolean} snapshot
 * @property {number | null} overhead
 * @property {number} processCount
 * @property {number} firstProcess
 * @property {string[]} remarks
 * @property {Process[]} processes
 * @property {Thread[]} threads
 * @property {FunctionInfo[]} functions
 * @property {Totals} full
 * @property {Totals | null} folded With the standard library counted in its callers; null if there is none.
 * @property {{name: string, multiplexed: boolean}[]} counters
 * @property {Heap | null} heap
 * @property {Blocks | null} blocks Null unless the page has every heap event.
 * @property {Tick[]} ticks
 * @property {Samples | null} samples
 * @property {Waits | null} waits
 * @property {Record<string, Source> | null} sources By path; null if they were left out on purpose.
 */

/**
 * @typedef {object} FunctionName
 * @property {string} name
 * @property {string} shortName As a list shows it: `lexer::scan`.
 * @property {string} ownName For narrow places: `scan`.
 * @property {string} plainName Without template arguments.
 * @property {string} signature
 * @property {string | null} file
 * @property {number | null} line
 * @property {boolean} plumbing Whether it belongs to the standard library.
 */

/**
 * @typedef {object} FunctionMore
 * @property {boolean} tooShort
 * @property {[number, number][]} latency Pairs of a duration and a number of calls, ascending.
 * @typedef {FunctionName & FunctionMore} FunctionInfo
 */

/** @typedef {Record<string, number[]>} Columns For each metric, such as "self-ns", each row's own value.
 *   Where the recording folded recursion, "folded-ns" is what the rows of a function lack of its total. */

/**
 * @typedef {object} Totals
 * @property {Record<string, (number | null)[]>} figures For each figure, such as "p99-ns", each function's value.
 * @property {Record<string, Record<number, Doubt>>} doubts Of those that are not exact.
 * @property {Record<string, MaybeDoubt>} [rangeDoubts] Only in the totals of a range: what holds for a whole figure.
 * @property {{parent: number[], fn: number[], estimated: number[], columns: Columns}} tree
 * @property {(Share | null)[]} threads Null where the page does not have it.
 * @property {string} chiefMetric The one that the commands show unasked.
 * @property {Edges} edges In that metric.
 * @property {Edges} [cpuEdges] In CPU time, if that is another.
 * @property {HotLine[]} lines The hottest first.
 * @property {Ranks | null} ranks
 * @property {{costs: number[], samples: number[]}} [moves] Of folded totals: where each row of the full tree went.
 */

/** @typedef {{row: number[], columns: Columns}} Share One thread's part of the tree. */
/** @typedef {{caller: number[], callee: number[], calls: number[], value: (number | null)[]}} Edges Recursion has no value. */
/** @typedef {{place: Place, cpu: number, samples: number, stacks: number[]}} HotLine */

/**
 * @typedef {object} Samples Columns of the stacks that were sampled.
 * @property {number} period The CPU time that one stands for.
 * @property {number | null} all The run's CPU time, as the kernel counted it.
 * @property {number} own That less the profiler's.
 * @property {number[]} node The row in the full tree.
 * @property {number[]} count
 * @property {number[]} cpu
 */

/**
 * @typedef {object} WaitGroup A row of `hperf waits`.
 * @property {string} kind
 * @property {string} awaited A phrase such as "the lock cache_lock".
 * @property {Place | null} place
 * @property {boolean} delaysWork
 * @property {boolean} idle
 * @property {number | null} count
 * @property {number} total
 * @property {number | null} max
 * @property {{place: Place, total: number}[]} causes
 * @property {Stack | null} stack That which waited longest.
 */

/**
 * @typedef {object} Waits
 * @property {WaitGroup[]} groups The longest first.
 * @property {number[]} group For each stack that waited: its group, or -1.
 * @property {number[]} node Likewise: its row in the full tree.
 * @property {Record<number, Place>} causes
 * @property {number[][]} deadlocks Threads, of which each waits for the next.
 */

/**
 * @typedef {object} Process
 * @property {string} program
 * @property {string} host
 * @property {number | null} pid
 * @property {number | null} rank
 * @property {number} start
 * @property {number} end
 * @property {string} ending A phrase such as "exited with status 0", or empty.
 * @property {boolean} abrupt
 * @property {boolean} endKnown If not, `end` is the last moment that it is known to have lived.
 * @property {number | null} endingThread
 * @property {ProcessHeap | null} heap
 */

/**
 * @typedef {object} ProcessHeap
 * @property {number} peakBytes
 * @property {number} peakError
 * @property {number | null} peakTime
 * @property {number | null} residentPeak
 * @property {string} notSearched Why its lost blocks are not known, as in "it was killed", or empty.
 * @property {Curve} curve
 */

/** @typedef {{time: number[], live: number[], max: number[], resident: (number | null)[]}} Curve */

/**
 * @typedef {object} Thread
 * @property {number} process
 * @property {number} id
 * @property {string} name
 * @property {boolean} main
 * @property {number} start
 * @property {number} end
 * @property {number} calls
 * @property {number} total
 * @property {number} droppedEvents Left out by the recording.
 * @property {number} omittedCalls Left out by the page.
 * @property {number[]} open Functions, outermost first.
 * @property {Stood | null} stood Where it was when its process crashed or was killed, or at a snapshot.
 * @property {{running: number, preempted: number | null, blocked: number | null} | null} times
 * @property {CallColumns} timeline
 * @property {{count: number, time: number[], stack: number[]} | null} samples Of `count`, an even choice.
 * @property {WaitColumns | null} waits
 * @property {Steps} steps
 */

/**
 * @typedef {object} Stood
 * @property {number} node The row in the full tree, or -1.
 * @property {Stack} stack
 * @property {{awaited: string, place: Place, start: number, holders: number[]} | null} wait
 */

/**
 * @typedef {object} WaitColumns Waits in the order of their start, and stretches that were partly spent off the CPU.
 * @property {number[]} start
 * @property {number[]} duration
 * @property {number[]} offCpu
 * @property {number[]} wait The stack that waited, or -1 for a stretch.
 * @property {number[]} preempted 1 for a stretch in which the thread waited for a CPU.
 * @property {number[]} cause Its key in `Waits.causes`, or -1.
 * @property {number[]} causeThread Or -1.
 * @property {number} leftOut The time in waits that are not here.
 */

/**
 * @typedef {object} Steps Stretches in which one stack allocated or freed, evenly as far as is known.
 * @property {number[]} node The row in the full tree.
 * @property {number[]} start
 * @property {number[]} duration
 * @property {number[]} allocs
 * @property {number[]} bytes
 * @property {number[]} growth
 * @property {number[]} excess How far the most that was live lay above what was at the stretch's end.
 */

/**
 * @typedef {object} CallColumns Calls in the order of their start, as measured.
 * @property {number[]} fn
 * @property {number[]} depth
 * @property {number[]} sincePrevious
 * @property {number[]} duration
 * @property {number[]} overhead
 * @property {(number | null)[]} leftOut Time in direct callees that are not here; null if it is unknown.
 * @property {Record<number, string>} labels
 * @property {number[]} unfinished
 * @property {number[]} inherited
 * @property {Record<string, (number | null)[]>} counters
 */

/** @typedef {Record<string, number>} HeapCosts "allocs", "alloc-bytes", "leaks", "leaked-bytes" and so on. */
/** @typedef {{fn: number, file: string | null, line: number | null, inlined: boolean}} Place */
/** @typedef {{places: Place[], cut: boolean}} Stack Innermost first. */

/**
 * @typedef {object} Site Everything allocated from one line of the user's code.
 * @property {Place} place
 * @property {boolean} runtime
 * @property {HeapCosts} costs
 * @property {Record<number, number>} peaks For each process, what was live here at its own peak.
 * @property {[number, number][]} sizes Pairs of a largest size and a number of blocks.
 * @property {number} stackCount
 * @property {(Stack & {costs: HeapCosts})[]} stacks The costliest.
 */

/**
 * @typedef {object} Heap
 * @property {HeapCosts} totals
 * @property {HeapCosts} runtime The share of the runtime's one-time buffers.
 * @property {number} frees
 * @property {number} unknownFrees
 * @property {number} peakProcess
 * @property {Site[]} sites
 * @property {number} omittedSites
 */

/**
 * @typedef {object} Blocks Every heap block, in the order of allocation.
 * @property {number[]} thread
 * @property {number[]} call The innermost on that thread's timeline, or -1.
 * @property {number[]} size
 * @property {number[]} born
 * @property {(number | null)[]} freed
 */

/** @typedef {{tag: string, count: number, total: number, min: number | null, max: number | null}} Tick */

/**
 * @typedef {object} Source
 * @property {Record<number, string>} lines
 * @property {Record<number, number>} functionEnds By first line.
 * @property {number[]} cutFunctions The first lines of those that may go on.
 * @property {boolean} changed Since its program was built.
 */

/** @typedef {{min: number, mean: number, max: number, outlier: number | null}} Spread */

/**
 * @typedef {object} Ranks
 * @property {{number: number, host: string}[]} list
 * @property {RankRow[]} rows
 * @property {number | null} worst The function in which an outlier loses the most time.
 * @typedef {{fn: number, spreads: Record<string, Spread>, values: Record<string, number[]> | null}} RankRow
 */

/**
 * @typedef {object} Change
 * @property {number | null} before
 * @property {number | null} after
 * @property {number | null} noise
 * @property {string} verdict
 * @property {boolean} notable Whether `hperf diff` lists it.
 * @property {MaybeDoubt} doubt
 */

/**
 * @typedef {object} DiffMore
 * @property {boolean} inBefore
 * @property {boolean} inAfter
 * @property {Record<string, Change>} changes
 * @property {Spread | null} ranksBefore
 * @property {Spread | null} ranksAfter
 * @typedef {FunctionName & DiffMore} FunctionDiff
 */

/**
 * @typedef {object} DiffData
 * @property {'diff'} kind
 * @property {Metric[]} metrics
 * @property {{title: string, runs: number}} before
 * @property {{title: string, runs: number}} after
 * @property {string[]} caveats Why the sides may not be comparable.
 * @property {Record<string, Change>} overall
 * @property {FunctionDiff[]} functions
 * @property {{parent: number[], fn: number[], before: Columns, after: Columns}} tree
 */

/**
 * @typedef {object} View
 * @property {HTMLElement} element
 * @property {() => void} update Called when the state changes while the view shows.
 * @property {(event: KeyboardEvent) => boolean} [key] Returns whether it used the key.
 * @property {(step: number) => void} [nextMatch]
 */

export {};
