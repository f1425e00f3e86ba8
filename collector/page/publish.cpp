#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "collector/page/page.h"
#include "collector/support/error.h"
#include "collector/support/log.h"
#include "collector/support/output_file.h"
#include "collector/support/text.h"

namespace hperf::page {
namespace {

namespace fs = std::filesystem;

bool is_set(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr && *value != '\0';
}

fs::path writable_path(const fs::path& wanted) {
  if (access(wanted.parent_path().c_str(), W_OK) == 0) return wanted;
  std::string folder = fs::temp_directory_path() / "hperf-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) {
    throw InputError("cannot create " + folder + ": " + std::strerror(errno) + "; name a file with -o");
  }
  return folder / wanted.filename();
}

// The browser outlives us, so it gets neither our terminal nor our pipes.
void open_in_browser(std::string path) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    posix_spawn_file_actions_addopen(&files, stream, "/dev/null", O_RDWR, 0);
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  std::string opener = "xdg-open";
  const std::array<char*, 3> arguments = {opener.data(), path.data(), nullptr};
  const int error = posix_spawnp(nullptr, opener.c_str(), &files, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) print_notice("cannot run " + opener + ": " + std::strerror(error) + "; open the page in a browser");
}

}  // namespace

void publish_page(const std::string& html, const std::string& output, const fs::path& default_path) {
  if (!output.empty()) return write_file(output, html);
  const fs::path path = writable_path(fs::absolute(default_path).lexically_normal());
  // The folder may have come from elsewhere, and the user did not name the file that a link in it leads to.
  if (std::error_code error; !fs::is_regular_file(fs::symlink_status(path, error))) fs::remove(path, error);
  write_file(path, html);
  write_file("-", printable(path.native()) + "\n");
  if (is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")) open_in_browser(path);
}

}  // namespace hperf::page
