#include "agent/calls/filter.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <span>

#include "agent/base/id_map.h"
#include "agent/format/collector_calls.h"
#include "agent/launch/collector.h"
#include "agent/platform/syscall.h"
#include "agent/recording/recording.h"

namespace hperf::agent {
namespace {

// The output of `hperf select`, after its length.
struct Selection {
  size_t word_count;
  const uint64_t* words() const { return reinterpret_cast<const uint64_t*>(this + 1); }
};

Selection keep_all;
BriefLock lock;
IdMap<Selection*> selections;

Selection* ask_collector(uint32_t module_id) {
  const long output =
      system_calls_forbidden() || g_recording.is_guest() ? -1 : sys(SYS_memfd_create, "hperf", MFD_CLOEXEC);
  if (output < 0) return nullptr;
  Selection* selection = nullptr;
  const auto result =
      run_collector({format::kSelectCommand, g_recording.place().path.c_str(), FixedText<8>().add(module_id).c_str()},
                    {.output = output});
  const long size = sys(SYS_lseek, output, 0, SEEK_END);
  if (result == CollectorResult::kDone && size > 0)
    selection = static_cast<Selection*>(allocate_private(sizeof(Selection) + size));
  if (selection != nullptr && sys(SYS_pread64, output, selection + 1, size, 0) == size) {
    selection->word_count = size / sizeof(uint64_t);
  }
  sys(SYS_close, output);
  return selection;
}

// No lock is held while the collector runs; at worst two threads both ask.
const Selection& selection_for(uint32_t module_id) {
  const uint64_t id = mix(0, module_id);
  if (const Locked locked(lock); locked) {
    if (const Selection* known = selections.find(id)) return *known;
  }
  Selection* selection = ask_collector(module_id);
  if (selection == nullptr) {
    add_note(format::kFilterFailed);
    selection = &keep_all;
  }
  if (const Locked locked(lock); locked) selections.put(id, selection);
  return *selection;
}

}  // namespace

bool is_filtered_out(format::CodeAddress function) {
  if (format::module_of(function) == 0) return false;
  const Selection& selection = selection_for(format::module_of(function));
  if (selection.word_count == 0) return false;
  const uint64_t* words = selection.words();
  return (words[0] != 0) != std::binary_search(words + 1, words + selection.word_count, format::address_of(function));
}

void filters_after_fork(bool modules_keep_their_ids) {
  if (!modules_keep_their_ids || lock.is_held()) selections = {};
  lock = {};
}

}  // namespace hperf::agent
