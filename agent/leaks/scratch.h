// Memory for one search. None is given back before its end, so that no address changes its owner meanwhile.
#pragma once

#include <algorithm>
#include <span>

#include "agent/base/address_range.h"
#include "agent/base/memory.h"

namespace hperf::agent {

class Scratch {
 public:
  Scratch() = default;
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    for (const AddressRange piece : std::span(pieces_, count_))
      release_private(reinterpret_cast<void*>(piece.start), piece.size);
  }

  // Zeroed. Empty for want of memory.
  template <class T>
  std::span<T> take(size_t count) {
    const size_t size = round_up(count * sizeof(T), alignof(std::max_align_t));
    if (size > unused_.size && !add_piece(std::max(size, kLeastPieceBytes))) return {};
    auto* const first = reinterpret_cast<T*>(unused_.start);
    unused_ = {unused_.start + size, unused_.size - size};
    return {first, count};
  }

  bool ran_out() const { return ran_out_; }

 private:
  static constexpr size_t kLeastPieceBytes = size_t{256} << 10;

  bool add_piece(size_t size) {
    void* const piece = count_ < std::size(pieces_) ? allocate_private(size) : nullptr;
    if (piece != nullptr) unused_ = pieces_[count_++] = {reinterpret_cast<uintptr_t>(piece), size};
    ran_out_ |= piece == nullptr;
    return piece != nullptr;
  }

  AddressRange pieces_[64];
  size_t count_ = 0;
  AddressRange unused_;
  bool ran_out_ = false;
};

// What it cannot take is dropped, and Scratch::ran_out tells.
template <class T>
class ScratchList {
 public:
  explicit ScratchList(Scratch& scratch) : scratch_(scratch) {}

  void add(const T& item) {
    if (size_ == room_.size()) {
      const std::span<T> larger =
          scratch_.ran_out() ? std::span<T>() : scratch_.take<T>(std::max<size_t>(4 * size_, 64));
      if (larger.empty()) return;
      std::copy(room_.begin(), room_.end(), larger.begin());
      room_ = larger;
    }
    room_[size_++] = item;
  }

  std::span<T> items() const { return room_.first(size_); }

 private:
  Scratch& scratch_;
  std::span<T> room_;
  size_t size_ = 0;
};

}  // namespace hperf::agent
