// The exec family. libc's members call each other from within, so each needs a wrapper.
#include <alloca.h>
#include <fcntl.h>

#include <cerrno>
#include <cstdarg>

#include "agent/base/memory.h"
#include "agent/base/next.h"
#include "agent/platform/syscall.h"
#include "agent/process/ending.h"
#include "agent/process/vfork.h"
#include "shim/export.h"
#include "shim/new_program.h"

namespace hperf::agent {
namespace {

// Shells try each folder of PATH in turn, and writing the reports for each try would be slow.
bool may_run(const char* path) {
  return system_calls_forbidden() || sys(SYS_faccessat, AT_FDCWD, path, F_OK) != -ENOENT;
}

// `exec(environment)` is libc's.
template <class Exec>
int attempt(char* const* environment, Exec exec) {
  constexpr size_t kCallsOfAChild = 8;
  SavedFrame room[kCallsOfAChild];
  const auto closed = close_vfork_calls(room);
  const ExecAttempt attempt(loads_agent(environment));
  const int error = start_program(environment, [&](char* const* extended) { return exec(extended), errno; });
  reopen_vfork_calls(closed);
  errno = error;
  return -1;
}

int exec_path(const char* path, char* const* arguments, char* const* environment) {
  const auto exec = [&](char* const* given) { return next().execve(path, arguments, given); };
  return may_run(path) ? attempt(environment, exec) : exec(environment);
}

int exec_search(const char* name, char* const* arguments, char* const* environment) {
  return attempt(environment, [&](char* const* given) { return next().execvpe(name, arguments, given); });
}

// On the stack, since the caller may be a vfork child or a signal handler.
int exec_list(decltype(exec_path) exec, const char* program, const char* first, va_list rest, bool has_environment) {
  size_t count = 1;
  va_list counted;
  va_copy(counted, rest);
  for (const char* argument = first; argument != nullptr; argument = va_arg(counted, char*)) ++count;
  char* const* environment = has_environment ? va_arg(counted, char* const*) : environ;
  va_end(counted);
  auto** arguments = static_cast<char**>(alloca(count * sizeof(char*)));
  arguments[0] = const_cast<char*>(first);
  for (size_t index = 1; index < count; ++index) arguments[index] = va_arg(rest, char*);
  return exec(program, arguments, environment);
}

}  // namespace
}  // namespace hperf::agent

using hperf::agent::exec_path;
using hperf::agent::exec_search;
using hperf::agent::next;

// It calls on with a jump, since the child would overwrite a frame of ours.
HPERF_EXPORT pid_t wrap_vfork() asm("vfork");

pid_t wrap_vfork() {
  hperf::agent::note_vfork();
  return next().vfork();
}

extern "C" {

HPERF_EXPORT int execve(const char* path, char* const* arguments, char* const* environment) noexcept {
  return exec_path(path, arguments, environment);
}
HPERF_EXPORT int execv(const char* path, char* const* arguments) noexcept {
  return exec_path(path, arguments, environ);
}
HPERF_EXPORT int execvpe(const char* name, char* const* arguments, char* const* environment) noexcept {
  return exec_search(name, arguments, environment);
}
HPERF_EXPORT int execvp(const char* name, char* const* arguments) noexcept {
  return exec_search(name, arguments, environ);
}

HPERF_EXPORT int fexecve(int file, char* const* arguments, char* const* environment) noexcept {
  return hperf::agent::attempt(environment, [&](char* const* given) { return next().fexecve(file, arguments, given); });
}

HPERF_EXPORT int execveat(int folder, const char* path, char* const* arguments, char* const* environment,
                          int flags) noexcept {
  return hperf::agent::attempt(
      environment, [&](char* const* given) { return next().execveat(folder, path, arguments, given, flags); });
}

#define HPERF_EXEC_LIST(name, exec, has_environment)                                         \
  HPERF_EXPORT int name(const char* program, const char* first, ...) noexcept {              \
    va_list rest;                                                                            \
    va_start(rest, first);                                                                   \
    const int result = hperf::agent::exec_list(exec, program, first, rest, has_environment); \
    va_end(rest);                                                                            \
    return result;                                                                           \
  }

HPERF_EXEC_LIST(execl, exec_path, false)
HPERF_EXEC_LIST(execle, exec_path, true)
HPERF_EXEC_LIST(execlp, exec_search, false)
}
