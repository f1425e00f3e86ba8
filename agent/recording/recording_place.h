// Where a recording's file lies: in the run's folder if it can, and else in shared memory.
#pragma once

#include <string_view>

#include "agent/base/files.h"

namespace hperf::agent {

// Of the room that is free, the program keeps this much, or three quarters if that is less.
inline constexpr uint64_t kDiskReserveBytes = uint64_t{256} << 20;

struct RecordingPlace {
  Path folder;     // the run's
  Path path;       // the file
  Path reference;  // in the folder, if the file is not
  bool disk_is_nearly_full;
  bool folder_is_closed;  // to this user, so that there is no reference either

  // Makes the folder. `expects_closed_folder`: an ancestor's recording says that this user's are to be looked for.
  // Returns 0 or -errno.
  long choose(const Path& run_folder, std::string_view image_id, bool expects_closed_folder);
  void remove_files() const;
};

// What an ordinary user may still write to the file system. UINT64_MAX if that is unknown.
uint64_t free_bytes_at(const char* path);

}  // namespace hperf::agent
