#include "collector/totals/notes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "collector/support/units.h"
#include "collector/symbols/filter.h"

namespace hperf::totals {
namespace {

void add_agent_notes(const format::Header& header, std::vector<std::string>& notes) {
  const auto add = [&](format::Note note, std::string text) {
    if ((header.notes & note) != 0) notes.push_back(std::move(text));
  };
  add(format::kPathLimitReached,
      fmt::format(
          "the limit of {} call paths was reached; calls on further paths are summed by function and caller under "
          "[paths not kept]",
          format_count(format::kMaxNodes)));
  add(format::kDepthLimitReached,
      fmt::format("the limit of {} nested calls was reached; deeper calls are summed by function under "
                  "[paths not kept]",
                  format_count(format::kMaxDepth)));
  add(format::kRecursionFolded,
      "recursion made so many call paths that it was folded: what a nested call does counts on the path of the outer "
      "one; each function's figures and direct callers stay exact");
  add(format::kTimelineLimitReached,
      "the limit on a process's timeline was reached, so some threads keep fewer events; totals are still exact");
  add(format::kStackLimitReached,
      "the limit on allocation stacks was reached; further sites show only the function that called the allocator");
  add(format::kOutOfRoom, "the recording ran out of disk space, address space or allowed file size, and is incomplete");
  add(format::kNoUnwinder, "libunwind is missing, so allocation stacks have one frame; install libunwind8");
  add(format::kOwnAllocator,
      "the heap cannot be seen, because malloc is defined in the program or in a library before libagent.so in "
      "LD_PRELOAD");
  if (header.ending == format::Ending::kNone) {
    add(format::kConfined, "under its own seccomp filter the process cannot say how it ended; `hperf record` can");
  }
  add(format::kClockForbidden, "the program forbade reading the cycle counter, and recording stopped there");
  add(format::kFilterFailed, "HPERF_INCLUDE and HPERF_EXCLUDE could not be applied to every program and library");
  add(format::kWasDisabled, "the program switched recording off for a while; what it did then is not counted");
  add(format::kHeapGaveWay,
      "the heap is missing, because the table of its blocks would have taken memory that the program needs; raise "
      "`ulimit -v` or `ulimit -d` if one is set");
  add(format::kEarlyCodeUnseen, "what constructors did while dlmopen was loading their libraries is not counted");
  add(format::kTreeLimitReached,
      "the limit on the stacks of samples and waits was reached; further ones show only their innermost function");
  add(format::kSamplesUnsafe,
      "CPU time was not sampled, because on this kernel or under valgrind a sample can interrupt a system call; "
      "HPERF_SAMPLE=250 samples all the same");
  add(format::kNoSampleTimer,
      "some threads were not sampled, because the kernel refused them a timer; raise `ulimit -i`");
  add(format::kPatchingRefused,
      "HPERF_TIMING=lean fell back to fast, because this process may not change its own code or have it disassembled");
  if (header.sample_source != format::SampleSource::kNone || (header.flags & format::kWaitsRecorded) != 0)
    add(format::kConfined, "samples and waits end where the program installed its seccomp filter");
  if (header.sample_source == format::SampleSource::kCpuTimer && header.sample_period_ns < header.tick_ns &&
      header.sample_period_ns != 0) {
    notes.push_back(fmt::format("sampled {} times a second, not {}: more needs perf_event_open, which was not allowed",
                                format_count(std::llround(1e9 / double(header.tick_ns))),
                                format_count(std::llround(1e9 / double(header.sample_period_ns)))));
  }
  if (header.pause_switches != 0)
    notes.emplace_back("recording was paused for a while; what the program did then is not counted");
  if (header.lost_forks != 0) {
    notes.push_back(
        count_of(header.lost_forks, "forked process") +
        " could not be recorded, for want of room, of a descriptor or of permission to write in the run's folder");
  }
  if (header.lost_calls != 0) {
    notes.push_back(count_of(capture::bounded(header.lost_calls), "call") + " could not be recorded");
  }
  if (header.lost_heap_events != 0) {
    notes.push_back(count_of(capture::bounded(header.lost_heap_events), "heap operation") + " could not be recorded");
  }
}

void add_unmatched_patterns(const NamedImage& image, const char* variable, const std::string& list,
                            std::vector<std::string>& notes) {
  const std::vector<symbols::FunctionId>& ran = image.symbols.of_entry;
  for (const symbols::Pattern& pattern : symbols::parse_patterns(list)) {
    const auto matches = [&](symbols::FunctionId function) {
      return pattern.matches(image.symbols.functions[function]);
    };
    if (std::any_of(ran.begin(), ran.end(), matches)) continue;
    notes.push_back(fmt::format("{}: '{}' matched no instrumented function that ran in this process{}", variable,
                                pattern.text(), pattern.needs_sources() ? " (file patterns need -g)" : ""));
  }
}

}  // namespace

std::vector<std::string> notes_for(const NamedImage& image) {
  const capture::Capture& capture = image.capture;
  std::vector<std::string> notes;
  if (capture.damaged) notes.emplace_back("the recording is damaged, so its figures may be incomplete or wrong");
  add_agent_notes(capture.header, notes);
  int64_t folded = 0;
  for (const capture::CapturedThread& thread : capture.threads) folded += thread.record.folded_threads;
  if (folded != 0) {
    notes.push_back(
        fmt::format("the {} that ended first are summed by name; their totals are exact, and they have no timeline",
                    count_of(folded, "thread")));
  }
  notes.insert(notes.end(), image.symbols.notes.begin(), image.symbols.notes.end());
  // A fork runs only part of its program.
  if (capture.has(format::kInstrumented) && !capture.has(format::kForked)) {
    add_unmatched_patterns(image, "HPERF_INCLUDE", capture.include_patterns, notes);
    add_unmatched_patterns(image, "HPERF_EXCLUDE", capture.exclude_patterns, notes);
  }
  return notes;
}

}  // namespace hperf::totals
