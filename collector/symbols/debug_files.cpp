#include "collector/symbols/debug_files.h"

#include <elfutils/libdwelf.h>
#include <fmt/format.h>
#include <libdeflate.h>
#include <lzma.h>

#include <filesystem>
#include <optional>
#include <vector>

#include "collector/support/text.h"

namespace hperf::symbols {
namespace {

namespace fs = std::filesystem;

constexpr char kDebugRoot[] = "/usr/lib/debug";
constexpr size_t kMaxMiniDebugBytes = size_t{1} << 28;

uint32_t checksum(const ElfFile& file) {
  size_t size = 0;
  const char* bytes = elf_rawfile(file.handle(), &size);
  return libdeflate_crc32(0, bytes, size);
}

std::string installed_path(std::string_view build_id) {
  if (build_id.empty()) return "";
  const std::string hex = hexadecimal(build_id);
  return fmt::format("{}/.build-id/{}/{}.debug", kDebugRoot, hex.substr(0, 2), hex.substr(2));
}

fs::path real_folder_of(const std::string& path) {
  std::error_code error;
  return fs::weakly_canonical(path, error).parent_path();
}

template <class IsRight>
DebugFile first_of(const std::vector<std::string>& paths, IsRight is_right) {
  DebugFile result;
  for (const std::string& path : paths) {
    if (std::error_code error; !fs::exists(path, error)) continue;
    std::unique_ptr<ElfFile> file = ElfFile::open(path);
    if (file && is_right(*file)) return {std::move(file), ""};
    result.problem = path + (file ? " is of another build" : " is unreadable or damaged");
  }
  return result;
}

std::optional<std::string> decompress_xz(std::string_view packed) {
  std::string bytes;
  for (size_t room = 8 * packed.size() + 4096; room <= kMaxMiniDebugBytes; room *= 4) {
    bytes.resize(room);
    uint64_t memory_limit = kMaxMiniDebugBytes;
    size_t read = 0, written = 0;
    const lzma_ret status =
        lzma_stream_buffer_decode(&memory_limit, 0, nullptr, reinterpret_cast<const uint8_t*>(packed.data()), &read,
                                  packed.size(), reinterpret_cast<uint8_t*>(bytes.data()), &written, room);
    if (status == LZMA_OK) return bytes.substr(0, written);
    if (status != LZMA_BUF_ERROR) break;
  }
  return std::nullopt;
}

struct SharedFileLink {
  std::string_view path;
  std::string_view id;
};

// Both forms hold a path, a zero and an id. DWARF 5 puts a version and a flag first, and a length before the id.
std::optional<SharedFileLink> shared_file_link(const ElfFile& file) {
  const std::optional<Section> standard = file.section(".debug_sup");
  const std::optional<Section> section = standard ? standard : file.section(".gnu_debugaltlink");
  if (!section) return std::nullopt;
  std::string_view bytes = section->bytes();
  const auto skip = [&](size_t count) { bytes.remove_prefix(std::min(count, bytes.size())); };
  skip(standard ? 3 : 0);
  const std::string_view path = bytes.substr(0, bytes.find('\0'));
  skip(path.size() + (standard ? 2 : 1));
  return SharedFileLink{path, bytes};
}

}  // namespace

DebugFile find_debug_file(const std::string& path, std::string_view build_id, const ElfFile* stripped) {
  std::vector<std::string> paths{installed_path(build_id)};
  GElf_Word wanted_checksum = 0;
  if (const char* name = stripped ? dwelf_elf_gnu_debuglink(stripped->handle(), &wanted_checksum) : nullptr) {
    const std::string folder = real_folder_of(path);
    for (const std::string& place : {folder, folder + "/.debug", kDebugRoot + folder}) {
      const std::string linked = place + "/" + name;
      if (std::error_code error; !fs::equivalent(linked, path, error)) paths.push_back(linked);
    }
  }
  return first_of(paths, [&](const ElfFile& file) {
    return build_id.empty() ? checksum(file) == wanted_checksum : file.build_id() == build_id;
  });
}

DebugFile unpack_mini_debug_info(const ElfFile& stripped) {
  const std::optional<Section> section = stripped.section(".gnu_debugdata");
  if (!section) return {};
  DebugFile result{ElfFile::from_bytes(decompress_xz(section->bytes()).value_or("")), ""};
  if (!result.file) result.problem = "its MiniDebugInfo is damaged";
  return result;
}

DebugFile find_shared_debug_file(const ElfFile& user, const std::string& path_of_user) {
  const std::optional<SharedFileLink> link = shared_file_link(user);
  if (!link) return {};
  const std::string path = real_folder_of(path_of_user) / link->path;
  DebugFile result = first_of({installed_path(link->id), path}, [&](const ElfFile& file) {
    const std::optional<SharedFileLink> own = shared_file_link(file);
    return (own && own->path.empty() ? own->id : file.build_id()) == link->id;
  });
  if (!result.file && result.problem.empty()) result.problem = path + ", into which dwz moved part of it, is missing";
  return result;
}

}  // namespace hperf::symbols
