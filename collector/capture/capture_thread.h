#pragma once

#include <functional>
#include <map>
#include <string>

#include "collector/capture/capture.h"

namespace hperf::capture {

// Copies threads' records, adding the code that they mention to the capture's lists.
class ThreadCopier {
 public:
  // `clock` reads the recording's clock while its process runs, and otherwise gives 0.
  ThreadCopier(RecordingReader& file, Capture& capture, std::function<format::Ticks()> clock, bool timelines)
      : file_(file), capture_(capture), clock_(std::move(clock)), timelines_(timelines) {}

  // The result's `end` is the last tick found in it.
  CapturedThread copy(format::Ref ref);

 private:
  void copy_events(format::Ref head, CapturedThread& thread);
  void copy_page(const format::EventPage& page, CapturedThread& thread);
  void copy_sites(const format::Thread& record, CapturedThread& thread);
  void copy_blocks(const format::Site& site, CapturedSite& copy);
  void copy_site(format::Ref ref, const format::Site& site, format::Ref node, CapturedThread& thread);
  void copy_samples(CapturedThread& thread);
  void copy_waits(CapturedThread& thread);
  void copy_open_wait(CapturedThread& thread);
  uint32_t copy_stack(format::Ref innermost, CapturedThread& thread);
  uint32_t copy_place(format::Ref ref);
  uint32_t copy_object(format::Ref ref);
  void copy_nodes(format::Ref head, CapturedThread& thread);
  void copy_functions(format::Ref head, CapturedThread& thread);
  format::Ticks settle_open_call(format::Ref ref, format::Node& node);

  RecordingReader& file_;
  Capture& capture_;
  std::function<format::Ticks()> clock_;
  bool timelines_;
  std::map<std::string, uint32_t> scopes_;
  KeyIndex stacks_, places_, objects_;  // by Ref; the first is the present thread's
};

}  // namespace hperf::capture
