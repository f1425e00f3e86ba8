#include "agent/base/log.h"

#include <unistd.h>

#include "agent/base/memory.h"
#include "agent/platform/syscall.h"

namespace hperf::agent {
namespace {

format::LogLevel log_level;
long printing_pid;
FileId log_stream;

}  // namespace

void configure_log(format::LogLevel level, long pid, FileId stream) {
  log_level = level;
  printing_pid = pid;
  log_stream = stream;
}

bool may_print(format::LogLevel level) {
  return level <= log_level && !system_calls_forbidden() && sys(SYS_getpid) == printing_pid && log_stream != FileId{} &&
         id_of_descriptor(STDERR_FILENO) == log_stream;
}

void print_line(const LogLine& line) {
  LogLine shown;
  shown.add("hperf: ");
  // Paths and settings must not move the cursor or start a second line.
  for (const char letter : line.view())
    shown.add(static_cast<unsigned char>(letter) < ' ' || letter == 0x7f ? '?' : letter);
  write_all(STDERR_FILENO, shown.add('\n').view());
}

}  // namespace hperf::agent
