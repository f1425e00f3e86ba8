#include "agent/calls/filter.h"

#include <algorithm>

#include "agent/base/id_map.h"
#include "agent/format/collector_calls.h"
#include "agent/recording/module_query.h"
#include "agent/recording/recording.h"

namespace hperf::agent {
namespace {

// The output of `hperf select`.
struct Selection {
  const uint64_t* words;
  size_t word_count;
  bool operator==(const Selection&) const = default;
};

BriefLock lock;
IdMap<Selection> selections;

// No lock is held while the collector runs; at worst two threads both ask.
Selection selection_for(uint32_t module_id) {
  const uint64_t id = mix(0, module_id);
  if (const Locked locked(lock); locked) {
    if (const Selection known = selections.find(id); known.words != nullptr) return known;
  }
  static constexpr uint64_t kKeepAll = 0;
  Selection selection{&kKeepAll, 1};
  if (const auto answer = query_module(format::kSelectCommand, module_id); answer && !answer->empty()) {
    selection = {reinterpret_cast<const uint64_t*>(answer->data()), answer->size() / sizeof(uint64_t)};
  } else {
    add_note(format::kFilterFailed);
  }
  if (const Locked locked(lock); locked) selections.put(id, selection);
  return selection;
}

}  // namespace

bool is_filtered_out(format::CodeAddress function) {
  if (format::module_of(function) == 0) return false;
  const auto [words, count] = selection_for(format::module_of(function));
  return (words[0] != 0) != std::binary_search(words + 1, words + count, format::address_of(function));
}

void filters_after_fork(bool modules_keep_their_ids) {
  if (!modules_keep_their_ids || lock.is_held()) selections = {};
  lock = {};
}

}  // namespace hperf::agent
