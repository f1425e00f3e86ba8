// A library that dlmopen loads gets a libc of its own, and nothing is preloaded there. So before the program looks up a
// symbol in such a namespace, its modules' references to the hooks and the allocator are bound to wrappers here.
// dlmopen itself has no wrapper, since it searches by the address of its caller.

#include <array>
#include <utility>

#include "agent/base/loaded_module.h"
#include "agent/base/single_threaded.h"
#include "agent/hooks/control_flow.h"
#include "agent/process/fork.h"
#include "agent/recording/recording.h"
#include "shim/allocation.h"
#include "shim/export.h"

extern "C" void __cyg_profile_func_enter(void* function, void* call_site);
extern "C" void __cyg_profile_func_exit(void* function, void* call_site);

namespace hperf::agent {
namespace {

constexpr size_t kMaxNamespaces = 16;  // glibc's limit

#define HPERF_NAMESPACE_FUNCTIONS(X) \
  X(malloc) X(calloc) X(realloc) X(free) X(posix_memalign) X(aligned_alloc) X(memalign) X(dlsym) X(dlclose)

// A namespace's own definitions, or their wrappers.
struct Functions {
#define HPERF_DECLARE(name) decltype(&::name) name;  // NOLINT(bugprone-macro-parentheses): a declaration
  HPERF_NAMESPACE_FUNCTIONS(HPERF_DECLARE)
#undef HPERF_DECLARE
};

Functions originals[kMaxNamespaces];

void reach_namespace_of(void* handle);

template <size_t kIndex>
struct Wrappers {
  static constexpr const Functions& kOwn = originals[kIndex];

  static void* malloc(size_t size) noexcept {
    return allocate(size, [&] { return kOwn.malloc(size); });
  }
  static void* calloc(size_t count, size_t size) noexcept {
    return allocate(count * size, [&] { return kOwn.calloc(count, size); });
  }
  static void* realloc(void* block, size_t size) noexcept { return reallocate(kOwn.realloc, block, size); }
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
  static void* dlsym(void* handle, const char* name) noexcept {
    reach_namespace_of(handle);
    return kOwn.dlsym(handle, name);
  }
  static int dlclose(void* handle) noexcept {
    const Unloading unloading;
    return kOwn.dlclose(handle);
  }
};

constexpr auto kWrappers = []<size_t... kIndex>(std::index_sequence<kIndex...>) {
#define HPERF_WRAPPER(name) &Wrappers<kIndex + 1>::name,
  return std::array{Functions{}, Functions{HPERF_NAMESPACE_FUNCTIONS(HPERF_WRAPPER)}...};
#undef HPERF_WRAPPER
}
(std::make_index_sequence<kMaxNamespaces - 1>());

BriefLock lock;
IdMap<bool> rebound;

// The epoch changes whenever code may have been unloaded.
uint64_t id_of(const link_map* module) { return mix(g_epoch.value, reinterpret_cast<uintptr_t>(module)); }

bool is_rebound(const link_map* module) {
  const Locked locked(lock);
  return !locked || rebound.find(id_of(module));
}

void rebind_namespace(Lmid_t index, link_map* first) {
  const auto find = [&](const char* name) { return next_dlsym()(first, name); };
  Functions& own = originals[index];
#define HPERF_FIND(name)                                                                         \
  {#name, reinterpret_cast<void*>(own.name = reinterpret_cast<decltype(own.name)>(find(#name))), \
   reinterpret_cast<void*>(kWrappers[index].name)},
  const Rebinding functions[] = {
      {"__cyg_profile_func_enter", find("__cyg_profile_func_enter"), reinterpret_cast<void*>(__cyg_profile_func_enter)},
      {"__cyg_profile_func_exit", find("__cyg_profile_func_exit"), reinterpret_cast<void*>(__cyg_profile_func_exit)},
      HPERF_NAMESPACE_FUNCTIONS(HPERF_FIND)};
#undef HPERF_FIND
  if (own.malloc == nullptr) return;  // it has no libc
  expect_unseen_threads();

  const Locked locked(lock);
  for (const link_map* module = first; locked && module != nullptr; module = module->l_next) {
    // The loader is listed in every namespace, and a module that another thread is loading is not found yet.
    dl_find_object found;
    if (_dl_find_object(module->l_ld, &found) != 0 || rebound.find(id_of(module))) continue;
    rebound.put(id_of(module), true);
    const bool is_instrumented = found.dlfo_link_map == module && (rebind(found, functions) & 1) != 0;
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

}  // namespace
}  // namespace hperf::agent

// It calls on with a jump, since RTLD_NEXT and RTLD_DEFAULT depend on the address of the caller.
extern "C" HPERF_EXPORT void* dlsym(void* handle, const char* name) noexcept {
  hperf::agent::reach_namespace_of(handle);
  return hperf::agent::next_dlsym()(handle, name);
}
