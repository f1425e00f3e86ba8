// The recording: a file that the agent maps shared and that the collector reads, at any instant, even after SIGKILL.
// This folder is its specification, and all that the two sides share.
//
//   offset 0:  Header ─┬─> Module ─> Module ...
//                      ├─> Thread ─> Thread ...      each Thread ─┬─> Function ─> Function ...   (calls.h)
//                      ├─> Thread ... (sums)                      ├─> Node ─> Node ...           (calls.h)
//                      ├─> TickTotals ...                         ├─> Site ─> Site ...           (heap.h)
//                      ├─> CurvePoint rows                        ├─> KeptSite ...               (heap.h)
//                      └─> Header ... (guests)                    ├─> StackFrame ...             (stacks.h)
//                                                                 ├─> MomentPage ...             (samples.h)
//                                                                 ├─> Wait ─> Wait ...           (waits.h)
//                                                                 └─> EventPage ─> EventPage ... (events.h)
//
// Records start zeroed and never move. A list is linked through `previous`, newest first. The agent fills a record and
// then release-stores its Ref in the list's head; the collector's acquire load of that head is the match. Only the
// records of threads that have ended are ever removed, and their room used again: see Header::removals. Fields marked
// "private" hold the agent's own pointers and state. The collector trusts no Ref and no length.
//
// The layout grows by addition: a new field goes at the end of its record, and means nothing while it is 0. See
// layouts.h.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "agent/format/heap.h"
#include "agent/format/hook_sites.h"
#include "agent/format/samples.h"
#include "agent/format/stacks.h"
#include "agent/format/units.h"
#include "agent/format/waits.h"

namespace hperf::format {

inline constexpr uint64_t kMagic = 0x636572'6672657068;  // "hperfrec"
inline constexpr uint32_t kLayoutVersion = 2;

// In the run's folder: `<image id>.hperf.rec`, mode 0600. Its owner holds an exclusive flock for as long as it is
// mapped.
inline constexpr char kRecordingSuffix[] = ".hperf.rec";
// Where that folder's file system is no place for it, the recording is in kMemoryFolder, and `<image id>.hperf.ref`
// holds its path.
inline constexpr char kReferenceSuffix[] = ".hperf.ref";
// An empty file `<the run's start in nanoseconds since 1970>.hperf.unrecorded` says that a process of that run could
// not be recorded, so that the folder's other reports do not pass for the whole of it.
inline constexpr char kUnrecordedSuffix[] = ".hperf.unrecorded";
inline constexpr char kMemoryFolder[] = "/dev/shm";

enum class Clock : uint32_t { kMonotonic, kTsc, kCntvct };
enum class LogLevel : uint32_t { kOff, kWarn, kInfo, kDebug };
// kNone: the process is running, or it was killed. A failed exec goes back to kNone.
enum class Ending : uint32_t { kNone, kExit, kSignal, kExec };

enum HeaderFlag : uint32_t {
  kFirstProcess = 1U << 0,
  kForked = 1U << 1,
  kInstrumented = 1U << 2,        // a function or scope was entered, here or before the fork
  kHeapRecorded = 1U << 3,        // without it the heap is missing, not empty
  kFastTiming = 1U << 4,          // HPERF_TIMING=fast
  kOnlyIfInstrumented = 1U << 5,  // without kInstrumented this image gets no reports
  kDiskNearlyFull = 1U << 6,      // the run's other processes leave their recordings for this one's collector
  kWaitsRecorded = 1U << 7,
  kOrIfBusy = 1U << 8,        // with kOnlyIfInstrumented: it gets reports too if it has used kBusyProcessNs of CPU time
  kLeftToAncestor = 1U << 9,  // a brief fork has ended, and leaves its reports to the collector of an ancestor
  kLeanTiming = 1U << 10,
  kCompress = 1U << 11,       // the reports
  kTakesPauses = 1U << 12,    // its hooks read Header::pause_switches
  kCollectsForks = 1U << 20,  // its collector also finishes those with kLeftToAncestor
};
inline constexpr uint64_t kBusyProcessNs = 100'000'000;

// What the reports must tell the user.
enum Note : uint32_t {
  kPathLimitReached = 1U << 0,      // kMaxNodes
  kDepthLimitReached = 1U << 1,     // only in layout 1: calls below kMaxDepth were flat
  kTimelineLimitReached = 1U << 2,  // kMaxProcessEvents
  kStackLimitReached = 1U << 3,     // kMaxStackFrames: further sites hold their innermost frame alone
  kOutOfRoom = 1U << 4,             // disk, address space or file size: see lost_calls and lost_heap_events
  kNoUnwinder = 1U << 5,            // libunwind is missing: allocation stacks have one frame
  kOwnAllocator = 1U << 6,          // malloc is defined before the agent's, so the heap cannot be seen
  kConfined = 1U << 7,              // under its own seccomp filter the process leaves no word of its ending
  kClockForbidden = 1U << 8,        // the program forbade the cycle counter, and recording stopped there
  kFilterFailed = 1U << 9,          // `hperf select` could not run, so some module was not filtered
  kWasDisabled = 1U << 10,          // the program switched recording off for a while
  kHeapGaveWay = 1U << 11,          // the table of live blocks was given up, to leave the program its address space
  kEarlyCodeUnseen = 1U << 12,      // constructors ran in a dlmopen namespace before the agent could reach it
  kTreeLimitReached = 1U << 13,     // kMaxTreeFrames: further stacks hold their innermost frame alone
  kSamplesUnsafe = 1U << 14,        // they might interrupt a system call: an old kernel, or valgrind
  kNoSampleTimer = 1U << 15,        // some thread could not get one
  kPatchingRefused = 1U << 16,      // lean timing fell back to fast
  kRecursionFolded = 1U << 24,      // kMaxRecursiveNodes
};

inline constexpr uint32_t kMaxNodes = 1'250'000;        // in the running threads of a process
inline constexpr uint32_t kMaxRecursiveNodes = 10'000;  // a thread, besides its longest path; then recursion is folded
inline constexpr uint32_t kMaxDepth = 100'000;  // of a call on the timeline, and of recursion that is not folded
inline constexpr uint64_t kMaxProcessEvents = 3'000'000;  // or 15 budgets, if that is more; none with `all`
inline constexpr uint32_t kMaxStackFrames = 8'000'000;    // over the sites of a process's running threads
inline constexpr uint32_t kMaxTreeFrames = 1'000'000;     // likewise, of samples and waits
inline constexpr uint32_t kMaxSharedRecords = 100'000;    // CodePlaces and WaitObjects
// Once more threads than this have ended, they keep only so many events together, or one budget if that is more.
inline constexpr uint32_t kManyEndedThreads = 1'000;
inline constexpr uint64_t kEventsOfManyEndedThreads = 200'000;
// Past either, the threads that ended first are summed by name.
inline constexpr uint32_t kMaxEndedThreads = 10'000;
inline constexpr uint64_t kMaxEndedThreadBytes = uint64_t{512} << 20;  // without their events

// `size` bytes follow, in no particular encoding.
struct Text {
  uint32_t size;
};

// The clock and CLOCK_MONOTONIC at one instant.
struct Anchor {
  Ticks ticks;
  uint64_t monotonic_ns;
};

// One loading of a program or library.
struct Module {
  Ref previous;
  uint32_t id;  // from 1; 0 stands for code outside any module
  Ref path;     // Text; absolute
  uint32_t is_program;
  uint64_t bias;  // run-time address less the address in the file
  uint64_t start;
  uint64_t end;
  // The file as it was at first sight, to recognise it when there is no build id.
  uint64_t inode;
  uint64_t file_size;
  int64_t modified_ns;
  uint32_t build_id_size;
  uint8_t build_id[60];
};

struct Thread {
  Ref previous;
  uint32_t tid;
  Ref functions;
  Ref nodes;
  Ref sites;
  Ref pages;
  char name[16];  // as of the thread's start, or its end
  Ticks start;
  Ticks end;  // 0 while it runs; exit handlers may still add records afterwards
  uint64_t frees;
  uint64_t unknown_frees;
  // With cpu-time: waiting is accounted up to this moment, when the thread's CPU clock read `cpu_synced_ns`.
  Ticks cpu_synced;
  uint64_t cpu_synced_ns;
  uint32_t counters_multiplexed;
  int32_t counter_errors[kMaxCounters];  // errno; a counter with one is missing for this thread
  uint32_t timeline_was_full;

  // Since layout 2. Ended threads are folded into sums in rounds. Each round builds all sums anew, marks the threads
  // that it has added, and takes effect with one store, to Header::sums. A thread whose `fold_round` is neither 0 nor
  // above that of the sums is in them, and must be skipped.
  uint32_t fold_round;
  uint32_t folded_threads;  // of a sum: how many it holds. It has no events, and the id of the first
  Ref kept_sites;           // of a sum
  Ref stack_frames;
  uint32_t pause_switches_seen;  // behind the header's, its open calls may have ended during a pause
  Ref site_points;
  ThreadCpu cpu;
  ThreadWaits waiting;
  Ref* link;              // private: what points here
  Thread* next_ended;     // private
  uint64_t record_bytes;  // private
};

// The finished ticks of one tag.
struct TickTotals {
  Ref previous;
  Ref tag;  // Text
  uint64_t count;
  uint64_t total_ns;
  uint64_t min_ns;
  uint64_t max_ns;
};

// What the hooks add to one call. Valid once kInstrumented is set.
struct Calibration {
  Overhead inside;   // to a timed call's own duration
  Overhead outside;  // to its caller's self time
  Overhead untimed;  // to the caller of a call that is not timed
  Overhead kept;     // what a call costs more on the exit hook's slow path; already part of Node::agent_time
  // In sixteenths of a count.
  uint64_t counter_inside[kMaxCounters];
  uint64_t counter_outside[kMaxCounters];
};

inline constexpr uint32_t kPauseSwitchesKept = 16;

struct Header {
  uint64_t magic;  // stored last: a file without it is being created, or its process died doing so
  uint32_t layout_version;
  uint32_t flags;  // HeaderFlag
  uint32_t notes;  // Note
  Clock clock;
  LogLevel log_level;
  int32_t rank;  // -1 outside MPI and Slurm
  uint32_t pid;
  uint32_t parent_pid;
  // Texts. `command` holds the arguments, each ended by a zero byte. `folder` is the run's, absolute.
  Ref run_id, image_id, folder, program, command, host;
  Ref include_patterns, exclude_patterns;  // Text or none

  // Wall-clock time is CLOCK_MONOTONIC plus this offset, which a run's processes on one host share.
  int64_t wall_offset_ns;
  int64_t run_start_wall_ns;
  Ticks start;
  // `first_anchor` may be older than `start`. The latest is `anchors[anchor_count % 2]`: the agent writes the other
  // slot and then raises the count. There always is one, and the agent adds one just before it starts the collector.
  Anchor first_anchor;
  Anchor anchors[2];
  uint32_t anchor_count;

  Ending ending;        // stored after the three below
  int32_t ending_code;  // exit status or signal number
  uint32_t ending_tid;
  Ticks end;

  Ref modules;
  Ref threads;
  Ref ticks;
  uint32_t has_cpu_time;
  uint32_t counter_count;
  char counter_names[kMaxCounters][32];
  Calibration calibration;

  uint64_t lost_calls;                 // for want of room, or in a signal handler that the agent could not defer
  uint64_t lost_heap_events;           // likewise
  alignas(kUnit) uint64_t used_bytes;  // no record lies beyond; the rest of the file is a hole
  alignas(kUnit) ProcessHeap heap;

  // Since layout 2. A guest is a fork that could make no file, and records in this one. `guests` and `used_bytes` are
  // those of the header at offset 0.
  alignas(kUnit) Ref previous;
  Ref guests;
  uint32_t is_finished;  // this image's reports are written, or not wanted; the collector stores it too
  uint32_t lost_forks;   // that could record nowhere
  // The user that the process changed to. The recordings of programs that it then runs may be in kMemoryFolder, with no
  // reference.
  uint32_t later_user;

  Ref sums;  // Threads
  // Odd while the agent removes records. A copy of a live recording is good if this is even, and the same before and
  // after. For some seconds after a reader has stored a new number in `reader`, other than 0, nothing is removed.
  uint32_t removals;
  uint32_t reader;

  SampleSource sample_source;
  uint64_t sample_period_ns;  // of CPU time, as it was asked for
  uint64_t tick_ns;           // the scheduler's: a CPU timer fires no more often
  Ref unhooked_functions;
  Ref call_places;

  // `hperf pause` and `resume` write these, and the count last. It is odd while the process is paused.
  alignas(kUnit) uint32_t pause_switches;
  Ticks switched_at[kPauseSwitchesKept];  // by the count that each switch made

  ProcessMemory memory;
  Ref run_variable;    // Text: `HPERF_RUN=...`, for a child that was started by a raw system call
  uint32_t job_ranks;  // as the launcher says; 0 if it does not
};

// When the first pause since that count began. Of those that are forgotten, the oldest known stands in.
inline Ticks first_pause_after(const Header& header, uint32_t switches) {
  const uint32_t oldest = header.pause_switches - std::min(header.pause_switches, kPauseSwitchesKept - 2);
  return header.switched_at[(std::max(switches, oldest) | 1) % kPauseSwitchesKept];
}

static_assert(sizeof(Module) == 128 && sizeof(Header) <= 4096);

}  // namespace hperf::format
