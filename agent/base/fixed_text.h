// Builds text without allocating. What does not fit is cut off.
#pragma once

#include <climits>
#include <concepts>
#include <cstdint>
#include <string_view>

namespace hperf::agent {

struct Digits {
  uint64_t value;
  unsigned base = 10;
  int width = 1;
};

template <size_t kCapacity>
class FixedText {
 public:
  template <class... Parts>
  FixedText& add(const Parts&... parts) {
    (append(parts), ...);
    return *this;
  }

  template <class... Parts>
  FixedText& assign(const Parts&... parts) {
    size_ = 0;
    text_[0] = '\0';
    return add(parts...);
  }

  // `read(buffer, room)` returns a length, or a negative error.
  template <class Reader>
  bool read_from(Reader read) {
    const long length = read(text_, kCapacity - 1);
    text_[length > 0 ? length : 0] = '\0';
    size_ = std::string_view(text_).size();
    return length > 0;
  }

  const char* c_str() const { return text_; }
  std::string_view view() const { return {text_, size_}; }
  bool empty() const { return size_ == 0; }

 private:
  void append(char letter) {
    if (size_ + 1 < kCapacity) text_[size_++] = letter;
    text_[size_] = '\0';
  }
  void append(std::string_view text) {
    for (const char letter : text) append(letter);
  }
  template <size_t kOther>
  void append(const FixedText<kOther>& text) {
    append(text.view());
  }
  template <std::integral Number>
  void append(Number number) {
    append(Digits{static_cast<uint64_t>(number)});
  }
  void append(Digits digits) {
    char reversed[24];
    int count = 0;
    for (; digits.value != 0 || count < digits.width; digits.value /= digits.base) {
      reversed[count++] = "0123456789abcdef"[digits.value % digits.base];
    }
    while (count > 0) append(reversed[--count]);
  }

  size_t size_ = 0;
  char text_[kCapacity] = {};
};

using Path = FixedText<PATH_MAX>;

}  // namespace hperf::agent
