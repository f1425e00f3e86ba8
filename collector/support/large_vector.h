#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>
#include <new>
#include <vector>

namespace hperf {
inline namespace support {

// Asks for huge pages: faulting these arrays in by 4 KiB would take a quarter of a collection's time.
template <class T>
struct HugePageAllocator {
  using value_type = T;
  static constexpr size_t kPageBytes = size_t{2} << 20;

  HugePageAllocator() = default;
  template <class Other>
  explicit HugePageAllocator(const HugePageAllocator<Other>& /*other*/) {}
  bool operator==(const HugePageAllocator&) const = default;

  static bool is_large(size_t count) { return count * sizeof(T) >= kPageBytes / 2; }

  T* allocate(size_t count) {
    if (!is_large(count)) return std::allocator<T>().allocate(count);
    const size_t bytes = (count * sizeof(T) + kPageBytes - 1) / kPageBytes * kPageBytes;
    void* memory = operator new(bytes, std::align_val_t(kPageBytes));
    madvise(memory, bytes, MADV_HUGEPAGE);
    return static_cast<T*>(memory);
  }

  void deallocate(T* memory, size_t count) {
    if (!is_large(count)) return std::allocator<T>().deallocate(memory, count);
    operator delete(memory, std::align_val_t(kPageBytes));
  }
};

template <class T>
using LargeVector = std::vector<T, HugePageAllocator<T>>;

}  // namespace support
}  // namespace hperf
