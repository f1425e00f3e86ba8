// The agent's start, and the ways to end a process.
#include <fcntl.h>

#include <initializer_list>

#include "agent/base/next.h"
#include "agent/hooks/lifetime.h"
#include "agent/platform/syscall.h"
#include "agent/process/ending.h"
#include "agent/process/vfork.h"
#include "shim/cxx_runtime.h"
#include "shim/export.h"

using hperf::agent::next;

namespace {

[[gnu::constructor]] void start_agent() {
  hperf::agent::find_cxx_runtime();
  hperf::agent::complete_start();
}

[[noreturn]] void exit_at_once(int status) {
  const hperf::SavedRegisters registers = hperf::save_registers();
  hperf::agent::close_vfork_calls({});
  hperf::agent::finish_process(hperf::format::Ending::kExit, status & 0xff, hperf::agent::stop_point_at(registers));
  next()._exit(status);
  __builtin_unreachable();
}

}  // namespace

extern "C" {

HPERF_EXPORT int __cxa_atexit(void (*handler)(void*), void* argument, void* module) noexcept {
  hperf::agent::register_exit_handlers();
  return next().__cxa_atexit(handler, argument, module);
}

HPERF_EXPORT int __cxa_at_quick_exit(void (*handler)(void*), void* module) noexcept {
  hperf::agent::register_exit_handlers();
  return next().__cxa_at_quick_exit(handler, module);
}

HPERF_EXPORT int on_exit(void (*handler)(int, void*), void* argument) noexcept {
  hperf::agent::register_exit_handlers();
  return next().on_exit(handler, argument);
}

// A library's constructor may call it before the agent's has run.
HPERF_EXPORT void exit(int status) noexcept {
  const hperf::SavedRegisters registers = hperf::save_registers();
  hperf::agent::note_exit(registers);
  hperf::agent::register_exit_handlers();
  next().exit(status);
  __builtin_unreachable();
}

HPERF_EXPORT void quick_exit(int status) noexcept {
  const hperf::SavedRegisters registers = hperf::save_registers();
  hperf::agent::note_exit(registers);
  hperf::agent::note_quick_exit(status);
  next().quick_exit(status);
  __builtin_unreachable();
}

HPERF_EXPORT void _exit(int status) { exit_at_once(status); }
HPERF_EXPORT void _Exit(int status) noexcept { exit_at_once(status); }

// libc's own ends the parent from within, where no wrapper sees it.
HPERF_EXPORT int daemon(int keep_folder, int keep_streams) noexcept {
  const pid_t child = fork();
  if (child > 0) exit_at_once(0);
  if (child < 0 || setsid() < 0) return -1;
  if (keep_folder == 0) hperf::sys(SYS_chdir, "/");
  if (keep_streams != 0) return 0;
  const int null = open("/dev/null", O_RDWR);
  if (null < 0) return -1;
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(null, stream);
  if (null > STDERR_FILENO) close(null);
  return 0;
}
}
