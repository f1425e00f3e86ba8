#include "collector/collect/sites.h"

#include "collector/collect/collect.h"
#include "collector/disassembly/hook_sites.h"
#include "collector/symbols/loaded_file.h"

namespace hperf::collect {

std::vector<format::HookSite> hook_sites_of_chunk(const std::filesystem::path& recording, uint32_t module_id,
                                                  uint64_t address) {
  capture::RecordingReader file(recording);
  const symbols::LoadedModule module = capture::read_module(file, module_id);
  const std::optional<capture::LiveProcess> process = owner_of(file);
  const std::unique_ptr<symbols::ElfFile> code = symbols::open_loaded_file(module, process ? process->folder() : "");
  if (!code) return {};

  std::vector<format::HookSite> sites;
  const uint64_t end = capture::excess(address + format::kCodeChunkBytes, module.bias);
  for (const disassembly::FoundSite& site :
       disassembly::find_hook_sites(*code, capture::excess(address, module.bias), end)) {
    sites.push_back({module.bias + site.address + site.patch.offset, module.bias + site.function,
                     module.bias + site.machine_function, site.patch.before, site.patch.after, site.is_indirect,
                     site.is_enter});
  }
  return sites;
}

}  // namespace hperf::collect
