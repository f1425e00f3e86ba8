#include "agent/recording/recording_place.h"

#include <fcntl.h>
#include <sys/statfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "agent/format/recording.h"
#include "agent/platform/syscall.h"

namespace hperf::agent {
namespace {

constexpr uint64_t kAmpleDiskBytes = 4 * kDiskReserveBytes;

// On a network a shared mapping is slow, and where writes are copied a full disk faults even on a reserved page.
bool suits_shared_mappings(const Path& folder) {
  constexpr uint32_t kUnsuited[] = {
      0x6969,     0xff534d42, 0xfe534d42, 0x65735546, 0x01021997, 0x00c36400,  // NFS, CIFS, SMB2, FUSE, 9P, Ceph
      0x0bd00bd0, 0x47504653, 0x19830326, 0x9123683e, 0x2fc12fc1,              // Lustre, GPFS, BeeGFS, Btrfs, ZFS
  };
  struct statfs status {};
  sys(SYS_statfs, folder.c_str(), &status);
  return std::count(std::begin(kUnsuited), std::end(kUnsuited), static_cast<uint32_t>(status.f_type)) == 0;
}

bool is_writable(const char* folder) { return sys(SYS_faccessat, AT_FDCWD, folder, W_OK | X_OK) == 0; }

}  // namespace

uint64_t free_bytes_at(const char* path) {
  struct statfs status {};
  const bool known = sys(SYS_statfs, path, &status) == 0 && status.f_blocks != 0;
  return known ? status.f_bavail * status.f_bsize : UINT64_MAX;
}

long RecordingPlace::choose(const Path& run_folder, std::string_view image_id, bool expects_closed_folder) {
  folder.assign(run_folder);
  const long made = make_folders(folder);
  folder_is_closed = expects_closed_folder && !is_writable(folder.c_str());
  if (made < 0 && !folder_is_closed) return made;

  const uint64_t free_bytes = free_bytes_at(folder.c_str());
  const bool has_memory_folder = is_writable(format::kMemoryFolder);
  disk_is_nearly_full =
      has_memory_folder && free_bytes < kAmpleDiskBytes && free_bytes < free_bytes_at(format::kMemoryFolder);
  const bool in_memory =
      has_memory_folder && (folder_is_closed || disk_is_nearly_full || !suits_shared_mappings(folder));
  path.assign(in_memory ? format::kMemoryFolder : folder.c_str(), '/', image_id, format::kRecordingSuffix);
  reference.assign();
  if (in_memory && !folder_is_closed) reference.add(folder, '/', image_id, format::kReferenceSuffix);
  return 0;
}

void RecordingPlace::remove_files() const {
  remove_file(path.c_str());
  if (!reference.empty()) remove_file(reference.c_str());
}

}  // namespace hperf::agent
