#include "agent/process/child_environment.h"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "agent/base/brief_lock.h"
#include "agent/base/memory.h"
#include "agent/calls/hook_state.h"
#include "agent/process/run.h"

namespace hperf::agent {
namespace {

constexpr std::string_view kRunPrefix = "HPERF_RUN=";

// Copies, since the program may write over the originals.
constinit struct {
  std::string_view settings;  // each entry ends in a zero byte
  size_t setting_count;
  std::string_view run;
  bool was_preloaded;
} at_start{};

// The copy is never unmapped, since another thread may be reading it.
constinit struct {
  BriefLock lock;
  int users;
  char** original;
  std::span<char*> copy;
} lent{};

std::span<char* const> entries_of(char* const* environment) {
  char* const* end = environment;
  while (end != nullptr && *end != nullptr) ++end;
  return {environment, end};
}

bool starts_with(const char* entry, std::string_view start) {
  return std::strncmp(entry, start.data(), start.size()) == 0;
}
bool is_run(const char* entry) { return starts_with(entry, kRunPrefix); }
bool is_setting(const char* entry) { return starts_with(entry, "HPERF_") && !is_run(entry); }

bool preloads_agent(const char* entry) {
  dl_find_object agent;
  if (!starts_with(entry, "LD_PRELOAD=") || _dl_find_object(reinterpret_cast<void*>(&is_run), &agent) != 0)
    return false;
  const char* path = agent.dlfo_link_map->l_name;
  const char* slash = std::strrchr(path, '/');
  return std::strstr(entry, slash != nullptr ? slash + 1 : path) != nullptr;
}

}  // namespace

void remember_own_variables() {
  size_t size = 0;
  for (const char* entry : entries_of(environ)) {
    if (is_setting(entry) || is_run(entry)) size += std::strlen(entry) + 1;
    at_start.was_preloaded |= preloads_agent(entry);
  }
  char* const start = size > 0 ? allocate_array<char>(size) : nullptr;
  if (start == nullptr) return;
  char* end = start;
  for (const char* entry : entries_of(environ)) {
    if (!is_setting(entry)) continue;
    end = stpcpy(end, entry) + 1;
    ++at_start.setting_count;
  }
  at_start.settings = {start, end};
  const auto entries = entries_of(environ);
  if (const auto run = std::ranges::find_if(entries, is_run); run != entries.end())
    at_start.run = {end, stpcpy(end, *run)};
}

// Where the agent came another way, as by being linked, it may come that way again.
bool loads_agent(char* const* environment) {
  return !at_start.was_preloaded || std::ranges::any_of(entries_of(environment), preloads_agent);
}

size_t extended_environment_size(char* const* environment) {
  const auto entries = entries_of(environment);
  // Any other value is the program's own choice, as when it is `hperf record`.
  const auto names_another_run = [](const char* entry) { return is_run(entry) && entry != at_start.run; };
  if (run_variable().empty() || !loads_agent(environment) || std::ranges::any_of(entries, names_another_run)) return 0;
  return entries.size() + at_start.setting_count + 2;
}

void extend_environment(char* const* environment, std::span<char*> extended) {
  // Another thread may have added to it since it was measured.
  auto entries = entries_of(environment);
  entries = entries.first(std::min(entries.size(), extended.size() - at_start.setting_count - 2));
  char** end = std::remove_copy_if(entries.begin(), entries.end(), extended.data(), is_run);
  if (std::ranges::none_of(entries, is_setting)) {
    for (const char* entry = at_start.settings.begin(); entry != at_start.settings.end();
         entry += std::strlen(entry) + 1)
      *end++ = const_cast<char*>(entry);
  }
  *end++ = const_cast<char*>(run_variable().data());
  *end = nullptr;
}

ExtendedEnviron::ExtendedEnviron() {
  const InsideAgent inside;
  const Locked locked(lent.lock);
  if (!locked) return;
  if (lent.users == 0) {
    const size_t size = extended_environment_size(environ);
    if (size == 0) return;
    if (lent.copy.size() < size) {
      char** larger = allocate_array<char*>(2 * size);
      if (larger == nullptr) return;
      lent.copy = {larger, 2 * size};
    }
    extend_environment(environ, lent.copy);
    lent.original = environ;
    store_release(environ, lent.copy.data());
  }
  ++lent.users;
  counted_ = true;
}

ExtendedEnviron::~ExtendedEnviron() {
  const InsideAgent inside;
  const Locked locked(lent.lock);
  if (!counted_ || !locked || lent.users == 0) return;
  // If another thread has added a variable meanwhile, the environment is a new one, and stays.
  if (--lent.users > 0 || environ != lent.copy.data()) return;
  // It may have changed or removed some in place.
  char** next = lent.original;
  for (char* entry : entries_of(environ)) {
    if (next == nullptr || *next == nullptr || entry == run_variable().data() ||
        (entry >= at_start.settings.begin() && entry < at_start.settings.end()))
      continue;
    if (*next != entry) *next = entry;
    ++next;
  }
  if (next != nullptr && *next != nullptr) *next = nullptr;
  store_release(environ, lent.original);
}

// The child keeps the copy, if its parent had it at that moment.
void ExtendedEnviron::after_fork() { lent = {.copy = lent.users == 0 ? lent.copy : std::span<char*>()}; }

}  // namespace hperf::agent
