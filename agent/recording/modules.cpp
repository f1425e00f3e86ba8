#include "agent/recording/modules.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "agent/base/id_map.h"
#include "agent/base/loaded_module.h"
#include "agent/recording/recording.h"

namespace hperf::agent {
namespace {

constexpr uint32_t kMaxModules = 0xffff;

Path program;
// Under the lock of g_process_records.
IdMap<uint32_t> known_modules;
format::Ref newest_module;  // a forked child must not take its parent's later ones for its own
uint32_t module_count;

std::string_view build_id_of(const dl_find_object& object) {
  for (const auto& segment : segments_of(object)) {
    if (segment.p_type != PT_NOTE) continue;
    const size_t alignment = segment.p_align == 8 ? 8 : 4;
    const auto* next = reinterpret_cast<const char*>(object.dlfo_link_map->l_addr + segment.p_vaddr);
    for (const char* end = next + segment.p_memsz; next + sizeof(ElfW(Nhdr)) <= end;) {
      const auto* note = reinterpret_cast<const ElfW(Nhdr)*>(next);
      const char* value = next + round_up(sizeof *note + note->n_namesz, alignment);
      next = value + round_up(note->n_descsz, alignment);
      if (next <= end && note->n_type == NT_GNU_BUILD_ID && note->n_namesz == 4 &&
          std::memcmp(note + 1, "GNU", 4) == 0) {
        return {value, std::min<size_t>(note->n_descsz, sizeof(format::Module::build_id))};
      }
    }
  }
  return {};
}

// The program may have changed folder since it loaded a library by a relative name, so ask the kernel first.
bool read_mapped_path(const dl_find_object& object, Path& path) {
  for (const auto& segment : segments_of(object)) {
    if (segment.p_type != PT_LOAD) continue;
    const uintptr_t start = object.dlfo_link_map->l_addr + segment.p_vaddr;
    FixedText<64> link;
    link.add("/proc/self/map_files/", Digits{start / page_size() * page_size(), 16}, '-',
             Digits{round_up(start + segment.p_filesz, page_size()), 16});
    if (read_link(link.c_str(), path)) return true;
  }
  return false;
}

// As /proc/self/fd/3, which means another file in another process or at a later time.
bool names_a_descriptor(std::string_view name) { return name.starts_with("/proc/") || name.starts_with("/dev/fd/"); }

const Path& path_of(const dl_find_object& object) {
  static Path path;
  const char* name = object.dlfo_link_map->l_name;
  if (name[0] == '\0') return program;
  const bool is_lasting = name[0] == '/' && !names_a_descriptor(name);
  if (is_lasting || system_calls_forbidden() || std::strchr(name, '/') == nullptr) return path.assign(name);
  if (!read_mapped_path(object, path)) make_absolute(name, path);
  return path;
}

format::Module* record_module(const dl_find_object& object, std::string_view build_id) {
  const Path& path = path_of(object);
  const auto module = g_process_records.arena.place<format::Module>();
  if (!module || (module->path = g_process_records.arena.place_text(path.view())) == 0) return nullptr;
  module->id = ++module_count;
  module->is_program = &path == &program;
  module->bias = object.dlfo_link_map->l_addr;
  module->start = reinterpret_cast<uintptr_t>(object.dlfo_map_start);
  module->end = reinterpret_cast<uintptr_t>(object.dlfo_map_end);
  module->build_id_size = build_id.size();
  std::copy(build_id.begin(), build_id.end(), module->build_id);
  const char* name = object.dlfo_link_map->l_name;
  const char* file = module->is_program ? "/proc/thread-self/exe" : names_a_descriptor(name) ? name : path.c_str();
  if (struct stat status{}; !system_calls_forbidden() && read_status(file, status)) {
    module->inode = status.st_ino;
    module->file_size = status.st_size;
    module->modified_ns = status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec;
  }
  module.publish(header().modules);
  newest_module = module.ref;
  return module.record;
}

}  // namespace

void find_program() {
  const bool started_through_loader = getauxval(AT_BASE) == 0;
  if (started_through_loader || !read_link("/proc/self/exe", program)) {
    make_absolute(reinterpret_cast<const char*>(getauxval(AT_EXECFN)), program);
  }
}

const Path& program_path() { return program; }

bool is_within_module(uintptr_t address) {
  dl_find_object object;
  return _dl_find_object(reinterpret_cast<void*>(address), &object) == 0;
}

uint32_t module_id_at(uintptr_t address, Patience patience) {
  dl_find_object object;
  if (_dl_find_object(reinterpret_cast<void*>(address), &object) != 0) return 0;
  const std::string_view build_id = build_id_of(object);
  const uint64_t id =
      hash_text(build_id, hash_text(object.dlfo_link_map->l_name, mix(1, object.dlfo_link_map->l_addr)));

  const Locked locked(g_process_records.lock, patience);
  if (!locked) return 0;
  if (const uint32_t module_id = known_modules.find(id)) return module_id;
  const format::Module* module = module_count < kMaxModules ? record_module(object, build_id) : nullptr;
  return module != nullptr && known_modules.put(id, module->id) ? module->id : 0;
}

bool copy_modules(const RecordingMap& parents) {
  for (format::Ref ref = std::exchange(newest_module, 0); ref != 0; ref = parents.at<format::Module>(ref)->previous) {
    const auto copy = g_process_records.arena.place<format::Module>();
    if (!copy) return false;
    *copy.record = *parents.at<format::Module>(ref);
    copy->path = g_process_records.arena.place_text(text_at(copy->path, parents));
    if (copy->path == 0) return false;
    copy.publish(header().modules);
    newest_module = copy.ref;
  }
  return true;
}

void forget_modules() {
  known_modules = {};
  newest_module = 0;
}

}  // namespace hperf::agent
