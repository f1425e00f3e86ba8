#include "agent/recording/module_query.h"

#include <sys/mman.h>
#include <unistd.h>

#include "agent/launch/collector.h"
#include "agent/platform/syscall.h"
#include "agent/recording/recording.h"

namespace hperf::agent {
namespace {

std::optional<std::span<char>> read_answer(long file) {
  const long size = sys(SYS_lseek, file, 0, SEEK_END);
  if (size == 0) return std::span<char>();
  char* answer = size > 0 ? allocate_array<char>(size) : nullptr;
  if (answer == nullptr) return std::nullopt;
  if (sys(SYS_pread64, file, answer, size, 0) == size) return std::span(answer, size);
  release_array(answer, size);
  return std::nullopt;
}

}  // namespace

std::optional<std::span<char>> query_module(const char* command, uint32_t module_id, const char* argument) {
  if (system_calls_forbidden() || g_recording.is_guest()) return std::nullopt;
  const long output = sys(SYS_memfd_create, "hperf", MFD_CLOEXEC);
  if (output < 0) return std::nullopt;
  const CollectorResult result = run_collector(
      {command, g_recording.place().path.c_str(), FixedText<8>().add(module_id).c_str(), argument}, {.output = output});
  const auto answer = result == CollectorResult::kDone ? read_answer(output) : std::nullopt;
  sys(SYS_close, output);
  return answer;
}

}  // namespace hperf::agent
