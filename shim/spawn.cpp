// The calls that start a program in a new process. libc execs from within them, where no wrapper sees it.
#include "agent/base/next.h"
#include "agent/hooks/wait_hooks.h"
#include "agent/signals/fault_mask.h"
#include "shim/export.h"
#include "shim/new_program.h"

namespace hperf::agent {
namespace {

// Each of these calls is a cancellation point, and the agent has no unwinding of its own to undo things with.
template <class Call>
auto with_extended_environ(Call call) {
  struct Inherited {
    ExtendedEnviron environment;
    InheritableMask mask;
  } inherited;
  _pthread_cleanup_buffer cleanup;
  _pthread_cleanup_push(
      &cleanup, [](void* object) { static_cast<Inherited*>(object)->~Inherited(); }, &inherited);
  const auto result = call();
  _pthread_cleanup_pop(&cleanup, 0);
  return result;
}

template <class Spawn>
int spawn(Spawn next_spawn, pid_t* child, const char* program, const posix_spawn_file_actions_t* actions,
          const posix_spawnattr_t* attributes, char* const* arguments, char* const* environment) {
  return start_program(environment, [&](char* const* extended) {
    return next_spawn(child, program, actions, attributes, arguments, extended);
  });
}

}  // namespace
}  // namespace hperf::agent

using hperf::agent::next;
using hperf::agent::with_extended_environ;

extern "C" {

HPERF_EXPORT int posix_spawn(pid_t* child, const char* path, const posix_spawn_file_actions_t* actions,
                             const posix_spawnattr_t* attributes, char* const* arguments, char* const* environment) {
  return hperf::agent::spawn(next().posix_spawn, child, path, actions, attributes, arguments, environment);
}

HPERF_EXPORT int posix_spawnp(pid_t* child, const char* name, const posix_spawn_file_actions_t* actions,
                              const posix_spawnattr_t* attributes, char* const* arguments, char* const* environment) {
  return hperf::agent::spawn(next().posix_spawnp, child, name, actions, attributes, arguments, environment);
}

HPERF_EXPORT int system(const char* command) {
  return hperf::agent::wait_in({hperf::format::WaitKind::kJoin},
                               [&] { return with_extended_environ([&] { return next().system(command); }); });
}

HPERF_EXPORT FILE* popen(const char* command, const char* mode) {
  return with_extended_environ([&] { return next().popen(command, mode); });
}

HPERF_EXPORT int wordexp(const char* words, wordexp_t* expanded, int flags) {
  const auto expand = [&] { return next().wordexp(words, expanded, flags); };
  return (flags & WRDE_NOCMD) != 0 ? expand() : with_extended_environ(expand);
}
}
