// The symbols of the C++ runtime and of Boost.Context that the shim wraps. A C program has none of them, and the
// plugins that it loads must then bind to their own, so the shim withdraws each symbol that has no next definition.
#pragma once

namespace hperf::agent {

struct CxxSymbol {
  void* next;
  bool is_allocators_own;  // defined beside the next malloc, as in jemalloc and tcmalloc, and so it may bypass ours
};

// Before any plugin is loaded. It may be called many times.
void find_cxx_runtime();

enum class Cxx {
  kNew,
  kNewArray,
  kNewNothrow,
  kNewArrayNothrow,
  kNewAligned,
  kNewArrayAligned,
  kNewAlignedNothrow,
  kNewArrayAlignedNothrow,
  kDelete,
  kDeleteArray,
  kDeleteSized,
  kDeleteArraySized,
  kDeleteNothrow,
  kDeleteArrayNothrow,
  kDeleteAligned,
  kDeleteArrayAligned,
  kDeleteSizedAligned,
  kDeleteArraySizedAligned,
  kDeleteAlignedNothrow,
  kDeleteArrayAlignedNothrow,
  kBeginCatch,
  kJumpContext,
  kJumpOnTopOfContext,
  kCount
};

inline CxxSymbol g_cxx_symbols[static_cast<int>(Cxx::kCount)];

// The next definition, if it has been found and calls our malloc or free. It calls nothing, so it needs no frame.
[[gnu::always_inline]] inline void* next_over_malloc(Cxx name) {
  const CxxSymbol& symbol = g_cxx_symbols[static_cast<int>(name)];
  void* next = __atomic_load_n(&symbol.next, __ATOMIC_ACQUIRE);
  return symbol.is_allocators_own ? nullptr : next;
}

[[gnu::always_inline]] inline const CxxSymbol& cxx_symbol(Cxx name) {
  const CxxSymbol& symbol = g_cxx_symbols[static_cast<int>(name)];
  if (__atomic_load_n(&symbol.next, __ATOMIC_ACQUIRE) == nullptr) [[unlikely]]
    find_cxx_runtime();
  return symbol;
}

}  // namespace hperf::agent
