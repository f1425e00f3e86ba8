// Finds a stack's record without unwinding. A walk depends only on where it starts and on a few words of the stack,
// so it is enough to compare those words, and unlike a walk's loads these do not wait for each other.
//
// Walks from one start form a trie: a run of words ends in a record, and where a word differs another run may branch
// off.
#pragma once

#include <span>

#include "agent/base/id_map.h"
#include "agent/format/units.h"

namespace hperf::agent {

struct StackWord {
  const uintptr_t* address;
  uintptr_t value;
};

class StackCache {
 public:
  struct Search {
    format::Ref record;  // or none, and then the trie ends here:
    uint32_t words_known;
    uint64_t branch;
  };

  // It reads only words that a walk would read too, since each address follows from the words before it.
  [[gnu::always_inline]] Search find(uint64_t start) const {
    Search search{0, 0, start};
    while (const uint32_t first = runs_.find(search.branch)) {
      const StackWord* word = words_ + first;
#pragma GCC unroll 4
      while (*word->address == word->value) ++word;
      if (word->address == &kNoRecord) [[likely]]
        return {static_cast<format::Ref>(word->value)};
      search.words_known += word - (words_ + first) + 1;
      search.branch = mix(mix(1, word - words_), *word->address);
    }
    return search;
  }

  // `words` are all that the walk after a failed search depended on.
  void add(const Search& failed, std::span<const StackWord> words, format::Ref record);
  void clear();

 private:
  // A run's last word points here and holds the record, so the comparison ends at it.
  static constexpr uintptr_t kNoRecord = 0;

  bool make_room(size_t count);

  IdMap<uint32_t> runs_;
  StackWord* words_;
  size_t last_used_;
  size_t capacity_;
};

}  // namespace hperf::agent
