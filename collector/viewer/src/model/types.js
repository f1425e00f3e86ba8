// The data that collector/page writes into the page. Times are nanoseconds, and moments count from the run's start.
// `null` means "not measured". Keys in quotes are those of `hperf report --json`.

/** @typedef {RunData | DiffData} Payload */

/**
 * @typedef {object} Metric A row of the collector's table of metrics, or a counter.
 * @property {string} key
 * @property {string} title
 * @property {string} graphTitle
 * @property {string} hint
 * @property {'count' | 'time' | 'bytes' | 'ratio' | 'percent'} unit
 * @property {'calls' | 'times' | 'heap' | 'counters'} source What must have been recorded.
 * @property {boolean} addsUp Along paths.
 * @property {boolean} ofSingleCalls
 * @property {boolean} withCallees
 * @property {boolean} lessIsWorse
 * @property {boolean} listed Whether tables and graphs offer it.
 * @property {boolean} compared Whether a diff has it.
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
 * @property {Ranks | null} ranks
 * @property {Record<string, Source> | null} sources By path; null if they were left out on purpose.
 */

/**
 * @typedef {object} FunctionName
 * @property {string} name
 * @property {string} shortName As a list shows it: `lexer::scan`.
 * @property {string} ownName For narrow places: `scan`.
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

/** @typedef {Record<string, number[]>} Columns For each metric, such as "self-ns", each row's own value. */

/**
 * @typedef {object} Totals
 * @property {Record<string, (number | null)[]>} figures For each figure, such as "p99-ns", each function's value.
 * @property {boolean[]} estimated For each function.
 * @property {boolean[]} selfEstimated For each function: also true if a callee’s time is an estimate.
 * @property {{parent: number[], fn: number[], estimated: number[], columns: Columns}} tree
 * @property {({row: number[], columns: Columns} | null)[]} threads Each thread's share of the tree, if the page has it.
 * @property {{caller: number[], callee: number[], calls: number[], value: (number | null)[]}} edges
 *   Time or else bytes; null for recursion.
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
 * @property {number | null} endingThread
 * @property {ProcessHeap | null} heap
 */

/** @typedef {{peakBytes: number, peakError: number, peakTime: number | null, curve: Curve}} ProcessHeap */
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
 * @property {CallColumns} timeline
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

/**
 * @typedef {object} Site Everything allocated from one line of the user's code.
 * @property {Place} place
 * @property {boolean} runtime
 * @property {HeapCosts} costs
 * @property {[number, number][]} sizes Pairs of a largest size and a number of blocks.
 * @property {number} stackCount
 * @property {{costs: HeapCosts, places: Place[], cut: boolean}[]} stacks The costliest, each innermost first.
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
 * @property {number[]} process
 * @property {number[]} fn The innermost function outside the standard library, or -1.
 * @property {number[]} size
 * @property {number[]} born
 * @property {(number | null)[]} freed
 */

/** @typedef {{tag: string, count: number, total: number, min: number | null, max: number | null}} Tick */
/** @typedef {{lines: Record<number, string>, functionEnds: Record<number, number>, changed: boolean}} Source */
/** @typedef {{min: number, mean: number, max: number, outlier: number | null}} Spread */

/**
 * @typedef {object} Ranks
 * @property {{number: number, host: string}[]} list
 * @property {RankRow[]} rows
 * @property {number | null} worst The function in which an outlier loses the most time.
 * @typedef {{fn: number, spreads: Record<string, Spread>, values: Record<string, number[]> | null}} RankRow
 */

/** @typedef {{before: number | null, after: number | null, noise: number | null, verdict: string}} Change */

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
 * @property {Change} wall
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
