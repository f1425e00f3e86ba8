#include "agent/stacks/stack_cache.h"

#include <algorithm>

namespace hperf::agent {
namespace {

constexpr size_t kFirstCapacity = 1024;
constexpr size_t kLargestCapacity = 256 * 1024;

}  // namespace

void StackCache::add(const Search& failed, std::span<const StackWord> words, format::Ref record) {
  if (words.size() < failed.words_known) return;
  words = words.subspan(failed.words_known);
  if (!make_room(words.size() + 1) || !runs_.put(failed.branch, last_used_ + 1)) return;
  *std::copy(words.begin(), words.end(), words_ + last_used_ + 1) = {&kNoRecord, record};
  last_used_ += words.size() + 1;
}

// A full cache starts again, with the stacks that the program has by then.
bool StackCache::make_room(size_t count) {
  if (last_used_ + count < capacity_) return true;
  if (capacity_ == kLargestCapacity) {
    runs_.clear();
    last_used_ = 0;
    return false;
  }
  // Without system calls the agent has too little memory to spend it on speed.
  const size_t capacity = std::max(kFirstCapacity, 4 * capacity_);
  auto* larger = system_calls_forbidden() ? nullptr : allocate_array<StackWord>(capacity);
  if (larger == nullptr) return false;
  std::copy_n(words_, capacity_, larger);
  release_array(words_, capacity_);
  words_ = larger;
  capacity_ = capacity;
  return last_used_ + count < capacity_;
}

void StackCache::clear() {
  runs_.clear();
  last_used_ = 0;
  if (capacity_ <= kFirstCapacity) return;
  release_array(words_, capacity_);
  words_ = nullptr;
  capacity_ = 0;
}

}  // namespace hperf::agent
