#include "shim/allocator_functions.h"

#include <array>
#include <cstring>
#include <utility>

#include "agent/base/loaded_module.h"
#include "agent/heap/allocator.h"
#include "shim/allocation.h"

namespace hperf::agent {
namespace {

enum Effect : uint8_t {
  kAllocates,
  kAllocatesOrThrows,
  kAllocatesInto,  // the first argument, and returns an error number
  kCopiesText,
  kResolvesPath,
  kReallocates,  // the first argument, as do the next three
  kReallocatesOrFrees,
  kResizes,  // in place, and returns the size that the block has
  kResizesOrFails,
  kFrees,
  kTellsSize,
  kAllocatesUnseen,  // or gives a heap to do so in, which can be destroyed with all its blocks
};

// All arguments are integers or pointers, and are counted from 0.
struct EntryPoint {
  char name[32];  // in place, so that the loader has nothing to relocate
  Effect effect;
  int8_t size = -1;
  int8_t count = -1;
};

// clang-format off
constexpr EntryPoint kEntryPoints[] = {
    // Several allocators
    {"reallocarray", kReallocates, 2, 1}, {"reallocf", kReallocatesOrFrees, 1}, {"cfree", kFrees},
    {"free_sized", kFrees}, {"free_aligned_sized", kFrees}, {"strdup", kCopiesText}, {"strndup", kCopiesText},
    {"realpath", kResolvesPath}, {"malloc_size", kTellsSize}, {"malloc_good_size", kTellsSize},
    {"__libc_malloc", kAllocates, 0}, {"__libc_calloc", kAllocates, 1, 0}, {"__libc_memalign", kAllocates, 1},
    {"__libc_realloc", kReallocates, 1}, {"__libc_free", kFrees},
    // jemalloc
    {"mallocx", kAllocates, 0}, {"rallocx", kReallocates, 1}, {"xallocx", kResizes, 1}, {"dallocx", kFrees},
    {"sdallocx", kFrees}, {"sallocx", kTellsSize}, {"nallocx", kTellsSize},
    // tcmalloc
    {"tc_malloc", kAllocates, 0}, {"tc_malloc_skip_new_handler", kAllocates, 0}, {"tc_calloc", kAllocates, 1, 0},
    {"tc_memalign", kAllocates, 1}, {"tc_valloc", kAllocates, 0}, {"tc_pvalloc", kAllocates, 0},
    {"tc_posix_memalign", kAllocatesInto, 2}, {"tc_realloc", kReallocates, 1}, {"tc_free", kFrees},
    {"tc_free_sized", kFrees}, {"tc_cfree", kFrees}, {"tc_malloc_size", kTellsSize}, {"tc_nallocx", kTellsSize},
    {"tc_new", kAllocatesOrThrows, 0}, {"tc_new_nothrow", kAllocatesOrThrows, 0},
    {"tc_new_aligned", kAllocatesOrThrows, 0}, {"tc_new_aligned_nothrow", kAllocatesOrThrows, 0},
    {"tc_newarray", kAllocatesOrThrows, 0}, {"tc_newarray_nothrow", kAllocatesOrThrows, 0},
    {"tc_newarray_aligned", kAllocatesOrThrows, 0}, {"tc_newarray_aligned_nothrow", kAllocatesOrThrows, 0},
    {"tc_delete", kFrees}, {"tc_delete_nothrow", kFrees}, {"tc_delete_sized", kFrees}, {"tc_delete_aligned", kFrees},
    {"tc_delete_aligned_nothrow", kFrees}, {"tc_delete_sized_aligned", kFrees}, {"tc_deletearray", kFrees},
    {"tc_deletearray_nothrow", kFrees}, {"tc_deletearray_sized", kFrees}, {"tc_deletearray_aligned", kFrees},
    {"tc_deletearray_aligned_nothrow", kFrees}, {"tc_deletearray_sized_aligned", kFrees},
    // mimalloc
    {"mi_malloc", kAllocates, 0}, {"mi_malloc_small", kAllocates, 0}, {"mi_malloc_aligned", kAllocates, 0},
    {"mi_malloc_aligned_at", kAllocates, 0}, {"mi_zalloc", kAllocates, 0}, {"mi_zalloc_small", kAllocates, 0},
    {"mi_zalloc_aligned", kAllocates, 0}, {"mi_zalloc_aligned_at", kAllocates, 0}, {"mi_mallocn", kAllocates, 1, 0},
    {"mi_calloc", kAllocates, 1, 0}, {"mi_calloc_aligned", kAllocates, 1, 0}, {"mi_calloc_aligned_at", kAllocates, 1, 0},
    {"mi_memalign", kAllocates, 1}, {"mi_aligned_alloc", kAllocates, 1}, {"mi_valloc", kAllocates, 0},
    {"mi_pvalloc", kAllocates, 0}, {"mi_posix_memalign", kAllocatesInto, 2}, {"mi_strdup", kCopiesText},
    {"mi_strndup", kCopiesText}, {"mi_realpath", kResolvesPath}, {"mi_new", kAllocatesOrThrows, 0},
    {"mi_new_nothrow", kAllocatesOrThrows, 0}, {"mi_new_aligned", kAllocatesOrThrows, 0},
    {"mi_new_aligned_nothrow", kAllocatesOrThrows, 0}, {"mi_new_n", kAllocatesOrThrows, 1, 0},
    {"mi_realloc", kReallocates, 1}, {"mi_realloc_aligned", kReallocates, 1}, {"mi_realloc_aligned_at", kReallocates, 1},
    {"mi_rezalloc", kReallocates, 1}, {"mi_rezalloc_aligned", kReallocates, 1},
    {"mi_rezalloc_aligned_at", kReallocates, 1}, {"mi_reallocn", kReallocates, 2, 1},
    {"mi_reallocarray", kReallocates, 2, 1}, {"mi_recalloc", kReallocates, 2, 1},
    {"mi_recalloc_aligned", kReallocates, 2, 1}, {"mi_recalloc_aligned_at", kReallocates, 2, 1},
    {"mi_aligned_recalloc", kReallocates, 2, 1}, {"mi_aligned_offset_recalloc", kReallocates, 2, 1},
    {"mi_reallocf", kReallocatesOrFrees, 1}, {"mi_expand", kResizesOrFails, 1}, {"mi_free", kFrees},
    {"mi_free_size", kFrees}, {"mi_free_aligned", kFrees}, {"mi_free_size_aligned", kFrees}, {"mi_cfree", kFrees},
    {"mi_usable_size", kTellsSize}, {"mi_good_size", kTellsSize}, {"mi_malloc_size", kTellsSize},
    {"mi_malloc_good_size", kTellsSize}, {"mi_malloc_usable_size", kTellsSize}, {"mi_heap_new", kAllocatesUnseen},
    {"mi_heap_new_in_arena", kAllocatesUnseen}, {"mi_heap_get_default", kAllocatesUnseen},
    {"mi_heap_get_backing", kAllocatesUnseen}, {"mi_wcsdup", kAllocatesUnseen}, {"mi_mbsdup", kAllocatesUnseen},
    {"mi_dupenv_s", kAllocatesUnseen}};
// clang-format on
constexpr size_t kEntryPointCount = std::size(kEntryPoints);

using Word = uintptr_t;
using AnyFunction = void* (*)(Word, Word, Word, Word, Word);

AnyFunction own_definitions[kEntryPointCount];

template <class Call>
[[gnu::always_inline]] inline void* copy_text(Call call) {
  void* const text = inside_allocator(call);
  if (text != nullptr) note_allocation(text, std::strlen(static_cast<char*>(text)) + 1, caller_registers());
  return text;
}

// A new-handler may allocate and free, and may throw, so this stays outside the allocator.
template <class Call>
[[gnu::always_inline]] inline void* allocate_or_throw(size_t size, Call call) {
  allocator_state.last_counted = 0;
  void* const block = call();
  if (block != nullptr && std::exchange(allocator_state.last_counted, disguised(block)) != disguised(block))
    note_allocation(block, size, caller_registers());
  return block;
}

// The wrappers jump here, so that its caller is theirs.
[[gnu::noinline]] void* call_entry_point(Word a, Word b, Word c, Word d, Word e, size_t index) {
  const EntryPoint& entry = kEntryPoints[index];
  const auto call = [&] { return own_definitions[index](a, b, c, d, e); };
  if (!counts_blocks()) return call();
  const Word arguments[] = {a, b, c};
  size_t size = entry.size >= 0 ? arguments[entry.size] : 0;
  if (entry.count >= 0 && __builtin_mul_overflow(size, arguments[entry.count], &size)) size = SIZE_MAX;
  void* const block = reinterpret_cast<void*>(a);
  void* result = nullptr;
  switch (entry.effect) {
    case kAllocates: return allocate(size, call);
    case kAllocatesOrThrows: return allocate_or_throw(size, call);
    case kAllocatesInto:
      allocate(size, [&] {
        result = call();
        return static_cast<int>(reinterpret_cast<Word>(result)) == 0 ? *static_cast<void**>(block) : nullptr;
      });
      return result;
    case kCopiesText: return copy_text(call);
    case kResolvesPath: return b == 0 ? copy_text(call) : call();
    case kReallocates: return reallocate(block, size, call);
    case kReallocatesOrFrees:
      if ((result = reallocate(block, size, call)) == nullptr && size != 0) before_free(block);
      return result;
    case kResizes:
    case kResizesOrFails:
      if (block == nullptr) return call();
      reallocate(block, std::max<size_t>(size, 1), [&] {
        result = call();
        return (entry.effect == kResizes ? reinterpret_cast<Word>(result) >= size : result != nullptr) ? block
                                                                                                       : nullptr;
      });
      return result;
    case kFrees: before_free(block); return call();
    case kTellsSize: note_use(g_allocator_use.uses_slack); return call();
    case kAllocatesUnseen: note_use(g_allocator_use.has_unseen_blocks); return call();
  }
  __builtin_unreachable();
}

template <size_t kIndex>
void* wrapper(Word a, Word b, Word c, Word d, Word e) {
  return call_entry_point(a, b, c, d, e, kIndex);
}

template <size_t... kIndex>
const void* wrapper_at(size_t index, std::index_sequence<kIndex...>) {
  AnyFunction found = nullptr;
  static_cast<void>(((index == kIndex && (found = &wrapper<kIndex>) != nullptr) || ...));
  return reinterpret_cast<const void*>(found);
}

}  // namespace

void wrap_allocators_own_functions() {
  static bool is_done;
  static Rebinding to_wrappers[kEntryPointCount], to_itself[kEntryPointCount];
  dl_find_object allocator;
  if (replacement_allocator().size == 0 || !atomic_replace(is_done, false, true) ||
      _dl_find_object(reinterpret_cast<void*>(replacement_allocator().start), &allocator) != 0)
    return;
  size_t count = 0;
  for (size_t index = 0; index < kEntryPointCount; ++index) {
    const char* const name = kEntryPoints[index].name;
    const void* const definition = definition_in(allocator, name);
    if (definition == nullptr) continue;
    own_definitions[index] = reinterpret_cast<AnyFunction>(const_cast<void*>(definition));
    to_wrappers[count] = {name, definition, wrapper_at(index, std::make_index_sequence<kEntryPointCount>())};
    to_itself[count++] = {name, definition, definition};
  }
  // The allocator's calls of its own functions are none of the program's.
  rebind(allocator, {to_itself, count});
  redirect_definitions(allocator, {to_wrappers, count});
  for (const link_map* module = _r_debug.r_map; module != nullptr; module = module->l_next) {
    dl_find_object found;
    if (module != allocator.dlfo_link_map && _dl_find_object(module->l_ld, &found) == 0)
      rebind(found, {to_wrappers, count}, Unbound::kLeave);
  }
}

}  // namespace hperf::agent
