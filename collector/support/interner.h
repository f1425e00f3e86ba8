#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace hperf {
inline namespace support {

// Gives each distinct text an index.
class Interner {
 public:
  static constexpr int32_t kAbsent = -1;

  int32_t operator()(std::string_view text) {
    if (const int32_t known = find(text); known != kAbsent) return known;
    texts_.emplace_back(text);
    bytes_ += 2 * (text.size() + sizeof(std::string));
    return indices_[texts_.back()] = static_cast<int32_t>(texts_.size()) - 1;
  }
  int32_t find(std::string_view text) const {
    const auto found = indices_.find(text);
    return found == indices_.end() ? kAbsent : found->second;
  }
  const std::vector<std::string>& texts() const { return texts_; }
  size_t bytes() const { return bytes_; }

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };
  std::unordered_map<std::string, int32_t, Hash, std::equal_to<>> indices_;
  std::vector<std::string> texts_;
  size_t bytes_ = 0;
};

}  // namespace support
}  // namespace hperf
