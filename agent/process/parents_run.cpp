#include "agent/process/parents_run.h"

#include "agent/base/files.h"
#include "agent/base/maps_file.h"
#include "agent/base/own_descriptors.h"
#include "agent/format/recording.h"

namespace hperf::agent {
namespace {

template <class Value>
bool read_at(long file, size_t offset, Value& value) {
  return sys(SYS_pread64, file, &value, sizeof value, offset) == sizeof value;
}

// Gives the length of the text.
long read_run_variable(const char* recording, long parent, std::span<char> text) {
  const long file = sys(SYS_openat, AT_FDCWD, recording, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (file < 0) return file;
  uint32_t version = 0, pid = 0;
  format::Ref ref = 0;
  format::Text head{};
  // A reader of another's recording maps it too.
  const bool has_text = read_at(file, offsetof(format::Header, layout_version), version) &&
                        version == format::kLayoutVersion && read_at(file, offsetof(format::Header, pid), pid) &&
                        pid == parent && read_at(file, offsetof(format::Header, run_variable), ref) && ref != 0 &&
                        read_at(file, ref * format::kUnit, head) && head.size <= text.size();
  const long size = has_text ? sys(SYS_pread64, file, text.data(), head.size, ref * format::kUnit + sizeof head) : 0;
  sys(SYS_close, file);
  return size;
}

}  // namespace

std::string_view run_variable_of_parent() {
  static char buffer[2 * PATH_MAX];
  static Path recording;
  const long parent = sys(SYS_getppid);
  const long size = with_own_descriptors([parent] {
    const auto find_recording = [](const MapsLine& line) {
      if (line.is_writable && line.name.ends_with(format::kRecordingSuffix)) recording.assign(line.name);
    };
    const long result =
        for_each_maps_line<PATH_MAX>(buffer, find_recording, FixedText<32>().add("/proc/", parent, "/maps").c_str());
    return result < 0 || recording.empty() ? result : read_run_variable(recording.c_str(), parent, buffer);
  });
  return {buffer, static_cast<size_t>(std::max(size, 0L))};
}

}  // namespace hperf::agent
