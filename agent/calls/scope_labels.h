// The labels of a thread's open scopes. They are numbered from 1, innermost last.
#pragma once

#include <algorithm>
#include <cstring>
#include <string_view>

#include "agent/base/memory.h"
#include "agent/format/events.h"

namespace hperf::agent {

class ScopeLabels {
 public:
  // 0 if there is no room. `text` may be that of a label that has just been closed.
  uint16_t open(std::string_view text) {
    if (labels_ == nullptr) labels_ = allocate_array<Label>(kCapacity);
    if (labels_ == nullptr || count_ == kCapacity) return 0;
    Label& label = labels_[count_];
    label.size = std::min(text.size(), sizeof label.text);
    std::memmove(label.text, text.data(), label.size);
    return ++count_;
  }
  void close_from(uint16_t number) { count_ = number - 1; }

  std::string_view text_of(uint16_t number) const {
    return number == 0 ? "" : std::string_view(labels_[number - 1].text, labels_[number - 1].size);
  }

 private:
  static constexpr uint16_t kCapacity = 64;
  struct Label {
    size_t size;
    char text[format::kMaxLabelBytes];
  };

  Label* labels_;
  uint16_t count_;
};

}  // namespace hperf::agent
