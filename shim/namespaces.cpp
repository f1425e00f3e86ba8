// A library that dlmopen loads gets a libc of its own, and nothing is preloaded there. So before the program looks up a
// symbol in such a namespace, its modules' references to the hooks and the allocator are bound to wrappers here.
// dlmopen itself has no wrapper, since it searches by the address of its caller.
//
// A library that is loaded with RTLD_DEEPBIND finds libc's definitions before the agent's. So before the first such
// library is loaded, those in libc's symbol table are replaced with the same kind of wrappers.

#include <array>
#include <utility>

#include "agent/base/loaded_module.h"
#include "agent/base/single_threaded.h"
#include "agent/hooks/control_flow.h"
#include "agent/hooks/lifetime.h"
#include "agent/process/fork.h"
#include "agent/recording/recording.h"
#include "shim/allocation.h"
#include "shim/export.h"
#include "shim/mapping.h"

extern "C" void __cyg_profile_func_enter(void* function, void* call_site);
extern "C" void __cyg_profile_func_exit(void* function, void* call_site);

namespace hperf::agent {
namespace {

constexpr size_t kMaxNamespaces = 16;  // glibc's limit

// clang-format off
#define HPERF_NAMESPACE_FUNCTIONS(X)                                                                        \
  X(malloc) X(calloc) X(realloc) X(free) X(posix_memalign) X(aligned_alloc) X(memalign) X(valloc) X(pvalloc) \
  X(malloc_usable_size) X(mmap) X(mmap64) X(munmap) X(mremap) X(mprotect) X(dlsym) X(dlclose)
// clang-format on

// A namespace's own definitions.
struct Functions {
#define HPERF_DECLARE(name) decltype(&::name) name;  // NOLINT(bugprone-macro-parentheses): a declaration
  HPERF_NAMESPACE_FUNCTIONS(HPERF_DECLARE)
#undef HPERF_DECLARE
};

void reach_namespace_of(void* handle);

template <size_t kIndex>
Functions originals_of;

template <size_t kIndex>
struct Wrappers : MappingWrappers<originals_of<kIndex>> {
  static constexpr const Functions& kOwn = originals_of<kIndex>;
  static constexpr auto& mmap64 = MappingWrappers<originals_of<kIndex>>::mmap;

  static void* malloc(size_t size) noexcept {
    return allocate(size, [&] { return kOwn.malloc(size); });
  }
  static void* calloc(size_t count, size_t size) noexcept {
    return allocate(count * size, [&] { return kOwn.calloc(count, size); });
  }
  static void* realloc(void* block, size_t size) noexcept {
    return reallocate(block, size, [&] { return kOwn.realloc(block, size); });
  }
  static void free(void* block) noexcept {
    before_free(block);
    kOwn.free(block);
  }
  static int posix_memalign(void** block, size_t alignment, size_t size) noexcept {
    return allocate_into(kOwn.posix_memalign, block, alignment, size);
  }
  static void* aligned_alloc(size_t alignment, size_t size) noexcept {
    return allocate(size, [&] { return kOwn.aligned_alloc(alignment, size); });
  }
  static void* memalign(size_t alignment, size_t size) noexcept {
    return allocate(size, [&] { return kOwn.memalign(alignment, size); });
  }
  static void* valloc(size_t size) noexcept {
    return allocate(size, [&] { return kOwn.valloc(size); });
  }
  static void* pvalloc(size_t size) noexcept {
    return allocate(size, [&] { return kOwn.pvalloc(size); });
  }
  static size_t malloc_usable_size(void* block) noexcept {
    note_use(g_allocator_use.uses_slack);
    return kOwn.malloc_usable_size(block);
  }
  static void* dlsym(void* handle, const char* name) noexcept {
    reach_namespace_of(handle);
    return kOwn.dlsym(handle, name);
  }
  static int dlclose(void* handle) noexcept {
    const Unloading unloading;
    return kOwn.dlclose(handle);
  }
};

#define HPERF_COUNT(name) +1  // NOLINT(bugprone-macro-parentheses): a term
constexpr size_t kFunctionCount = 2 HPERF_NAMESPACE_FUNCTIONS(HPERF_COUNT);
#undef HPERF_COUNT
using Rebindings = std::array<Rebinding, kFunctionCount>;
using Finder = const void* (*)(void* where, const char* name);

// Notes the definitions that `find` gives, for the wrappers to call. The enter hook comes first.
template <size_t kIndex>
Rebindings prepare_wrappers(Finder find, void* where) {
  Functions& own = originals_of<kIndex>;
  const auto wrap = [&]<class Function>(const char* name, Function& original, auto* wrapper) {
    const void* const found = find(where, name);
    original = reinterpret_cast<Function>(const_cast<void*>(found));
    return Rebinding{name, found, reinterpret_cast<void*>(wrapper)};
  };
  const auto replace = [&](const char* name, auto* hook) {
    return Rebinding{name, find(where, name), reinterpret_cast<void*>(hook)};
  };
#define HPERF_PREPARE(name) wrap(#name, own.name, &Wrappers<kIndex>::name),
  return {replace("__cyg_profile_func_enter", __cyg_profile_func_enter),
          replace("__cyg_profile_func_exit", __cyg_profile_func_exit), HPERF_NAMESPACE_FUNCTIONS(HPERF_PREPARE)};
#undef HPERF_PREPARE
}

constexpr auto kPrepareWrappers = []<size_t... kIndex>(std::index_sequence<kIndex...>) {
  return std::array{&prepare_wrappers<kIndex>...};
}
(std::make_index_sequence<kMaxNamespaces>());

BriefLock lock;
IdMap<bool> rebound;

// The epoch changes whenever code may have been unloaded.
uint64_t id_of(const link_map* module) { return mix(g_epoch.value, reinterpret_cast<uintptr_t>(module)); }

bool is_rebound(const link_map* module) {
  const Locked locked(lock);
  return !locked || rebound.find(id_of(module));
}

void rebind_namespace(Lmid_t index, link_map* first) {
  const Finder find = [](void* handle, const char* name) -> const void* { return next_dlsym()(handle, name); };
  const Rebindings functions = kPrepareWrappers[index](find, first);
  if (functions.back().bound_to == nullptr) return;  // it has no libc
  expect_unseen_threads();

  const Locked locked(lock);
  for (const link_map* module = first; locked && module != nullptr; module = module->l_next) {
    // The loader is listed in every namespace, and a module that another thread is loading is not found yet.
    dl_find_object found;
    if (_dl_find_object(module->l_ld, &found) != 0 || rebound.find(id_of(module))) continue;
    rebound.put(id_of(module), true);
    const bool is_instrumented = found.dlfo_link_map == module && rebind(found, functions);
    // The compiler's start-up code has one entry in every library.
    if (is_instrumented && dynamic_entry(*module, DT_INIT_ARRAYSZ) > sizeof(void*)) add_note(format::kEarlyCodeUnseen);
  }
}

[[gnu::noinline]] void reach_namespace_of(void* handle) {
  if (handle == RTLD_DEFAULT || handle == RTLD_NEXT || is_inside_agent() || !is_recording() || system_calls_forbidden())
    return;
  notice_fork();
  const InsideAgent inside;
  auto* module = static_cast<link_map*>(handle);
  Lmid_t index = LM_ID_BASE;
  if (dlinfo(handle, RTLD_DI_LMID, &index) != 0 || index == LM_ID_BASE ||
      static_cast<size_t>(index) >= kMaxNamespaces || is_rebound(module))
    return;
  while (module->l_prev != nullptr) module = module->l_prev;
  rebind_namespace(index, module);
}

[[gnu::noinline]] void prepare_for_deep_binding() {
  static bool is_done;
  if (is_inside_agent() || system_calls_forbidden()) return;
  complete_start();
  if (!is_recording() || !g_image.sees_allocator) return;
  const InsideAgent inside;
  const Locked locked(lock);
  dl_find_object libc;
  if (!locked || std::exchange(is_done, true) ||
      _dl_find_object(reinterpret_cast<void*>(libc_range().start), &libc) != 0)
    return;
  const Finder find = [](void* module, const char* name) {
    return definition_in(*static_cast<const dl_find_object*>(module), name);
  };
  redirect_definitions(libc, prepare_wrappers<LM_ID_BASE>(find, &libc));
}

}  // namespace
}  // namespace hperf::agent

// It calls on with a jump, since the search path depends on the address of the caller.
extern "C" HPERF_EXPORT void* dlopen(const char* path, int flags) noexcept {
  if ((flags & RTLD_DEEPBIND) != 0) hperf::agent::prepare_for_deep_binding();
  return hperf::agent::next().dlopen(path, flags);
}

// It calls on with a jump, since RTLD_NEXT and RTLD_DEFAULT depend on the address of the caller.
extern "C" HPERF_EXPORT void* dlsym(void* handle, const char* name) noexcept {
  hperf::agent::reach_namespace_of(handle);
  return hperf::agent::next_dlsym()(handle, name);
}
