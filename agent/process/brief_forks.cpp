#include "agent/process/brief_forks.h"

#include <link.h>
#include <sys/mman.h>

#include "agent/base/own_mappings.h"
#include "agent/base/single_threaded.h"
#include "agent/process/image.h"
#include "agent/recording/recording.h"
#include "agent/settings/settings.h"

namespace hperf::agent {
namespace {

// Then the next fork collects them, since the ancestor may be a server, or have been killed.
constexpr uint32_t kMostLeft = 256;
constexpr uint32_t kAncestorHasEnded = UINT32_MAX;

uint32_t* left_count;
long ancestor_pid;
size_t ancestors_modules;

size_t count_modules() {
  size_t count = 0;
  for (const link_map* module = _r_debug.r_map; module != nullptr; module = module->l_next) ++count;
  return count;
}

void set_flag(format::HeaderFlag flag) { __atomic_fetch_or(&header().flags, flag, __ATOMIC_RELEASE); }

}  // namespace

void prepare_for_brief_forks() {
  if (!is_recording() || g_settings.follow != Follow::kAuto || system_calls_forbidden() ||
      (header().flags & (format::kInstrumented | format::kOnlyIfInstrumented)) != 0)
    return;
  if (left_count != nullptr && load_acquire(*left_count) != kAncestorHasEnded) return;
  // Another thread may be changing the list of modules, or be here too.
  if (!is_single_threaded()) return;
  const InsideAgent inside;
  void* page = map_unlocked(page_size(), MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (page == nullptr || !add_own_mapping(page, page_size())) return;
  left_count = static_cast<uint32_t*>(page);
  ancestor_pid = g_image.pid;
  ancestors_modules = count_modules();
}

bool leave_reports_to_ancestor() {
  // The file of a library that was loaded later may soon be gone, and its names with it.
  if (left_count == nullptr || ancestor_pid == g_image.pid || count_modules() != ancestors_modules) return false;
  set_flag(format::kLeftToAncestor);
  for (;;) {
    const uint32_t count = load_acquire(*left_count);
    if (count == kAncestorHasEnded) return false;
    if (!atomic_replace(*left_count, count, count < kMostLeft ? count + 1 : 0)) continue;
    if (count == kMostLeft) set_flag(format::kCollectsForks);
    return count < kMostLeft;
  }
}

void take_over_brief_forks() {
  if (left_count == nullptr || ancestor_pid != g_image.pid) return;
  const uint32_t count = __atomic_exchange_n(left_count, kAncestorHasEnded, __ATOMIC_ACQ_REL);
  if (count != 0 && count != kAncestorHasEnded) set_flag(format::kCollectsForks);
}

}  // namespace hperf::agent
