#include "collector/analysis/source_finder.h"

#include <algorithm>

namespace hperf::analysis {
namespace {

namespace fs = std::filesystem;

// A program may have been built in a home folder.
constexpr size_t kMostListedEntries = 200'000;

bool holds(const fs::path& folder, const fs::path& path) { return path.native().starts_with((folder / "").native()); }

// Such as /tmp and /home, which many projects share.
bool is_shallow(const fs::path& folder) { return std::distance(folder.begin(), folder.end()) < 3; }

// The top of its repository, or else the nearest folder that holds both it and a build folder.
fs::path project_of(const fs::path& folder, const std::set<std::string>& build_folders) {
  std::error_code ignored;
  for (fs::path above = folder; above.has_relative_path(); above = above.parent_path()) {
    if (exists(above / ".git", ignored)) return above;
  }
  for (fs::path above = folder; !is_shallow(above); above = above.parent_path()) {
    const auto is_inside = [&](const std::string& build) { return holds(above, fs::path(build) / ""); };
    if (std::ranges::any_of(build_folders, is_inside)) return above;
  }
  return folder;
}

// Breadth first, so that the limit cuts off what is furthest away.
std::multimap<std::string, fs::path> list_files(const std::set<fs::path>& roots) {
  std::multimap<std::string, fs::path> files;
  std::vector<fs::path> folders(roots.begin(), roots.end());
  for (size_t at = 0; at < folders.size() && files.size() + folders.size() < kMostListedEntries; ++at) {
    std::error_code error, ignored;
    for (fs::directory_iterator entry(folders[at], error), end; entry != end; entry.increment(error)) {
      const std::string name = entry->path().filename();
      if (!entry->is_directory(ignored)) {
        files.emplace(name, entry->path());
      } else if (!name.starts_with('.') && !entry->is_symlink(ignored) && !roots.contains(entry->path())) {
        folders.push_back(entry->path());
      }
    }
  }
  return files;
}

std::vector<fs::path> listed_as(const std::multimap<std::string, fs::path>& files, const Include& include) {
  std::string end = "/" + fs::path(include.name).lexically_normal().native();
  while (end.starts_with("/../")) end.erase(0, 3);
  std::vector<fs::path> found;
  for (auto [entry, last] = files.equal_range(fs::path(end).filename()); entry != last; ++entry) {
    if (entry->second.native().ends_with(end)) found.push_back(entry->second);
  }
  return found;
}

}  // namespace

SourceFinder::SourceFinder(const std::set<std::string>& named_files, const std::set<std::string>& build_folders,
                           const std::vector<std::string>& given_folders)
    : given_folders_(given_folders) {
  std::set<fs::path> folders;
  for (const std::string& named : named_files) {
    if (const std::optional<fs::path> file = find(named))
      folders.insert(fs::absolute(*file).lexically_normal().parent_path());
  }
  for (const fs::path& folder : folders) roots_.insert(project_of(folder, build_folders));
  for (const std::string& folder : given_folders) roots_.insert(fs::canonical(folder));
}

std::optional<fs::path> SourceFinder::find(const fs::path& named) const {
  std::error_code ignored;
  if (is_regular_file(named, ignored)) return named;
  for (std::string_view end = named.native(); !end.empty();) {
    for (const std::string& folder : given_folders_) {
      if (fs::path file = fs::path(folder) / end; is_regular_file(file, ignored)) return file;
    }
    end.remove_prefix(std::min(end.find('/'), end.size() - 1) + 1);
  }
  return std::nullopt;
}

std::vector<fs::path> SourceFinder::find(const Include& include, const fs::path& includer) {
  std::error_code ignored;
  const fs::path beside = includer.parent_path() / include.name;
  if (include.is_quoted && is_regular_file(beside, ignored)) return {beside.lexically_normal()};
  if (!project_files_) project_files_ = list_files(roots_);
  return listed_as(*project_files_, include);
}

bool SourceFinder::is_system_header(const Include& include) {
  if (!system_files_) system_files_ = list_files({"/usr/include", "/usr/local/include", "/usr/lib/gcc"});
  return !listed_as(*system_files_, include).empty();
}

}  // namespace hperf::analysis
