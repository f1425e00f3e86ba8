#include "agent/patching/hook_sites.h"

#include <algorithm>

#include "agent/base/memory.h"
#include "agent/format/collector_calls.h"
#include "agent/patching/writable_code.h"
#include "agent/recording/module_query.h"
#include "agent/recording/modules.h"

namespace hperf::agent {
namespace {

using format::HookSite;

struct CodeChunk {
  format::CodeAddress start;
  uintptr_t address_within;  // the start may lie outside the module
  std::span<const HookSite> sites;
};

// Hot code in further chunks keeps its hooks.
constexpr size_t kMaxChunks = 1024;

constinit struct {
  CodeChunk all[kMaxChunks];
  size_t count;
  bool has_been_allowed;
} chunks{};

format::CodeAddress chunk_start(uintptr_t address) {
  return locate(address) / format::kCodeChunkBytes * format::kCodeChunkBytes;
}

const CodeChunk* chunk_around(uintptr_t address) {
  const CodeChunk* chunk =
      std::ranges::find(chunks.all, chunks.all + chunks.count, chunk_start(address), &CodeChunk::start);
  return chunk != chunks.all + chunks.count ? chunk : nullptr;
}

// A debugger's breakpoint, or another file in the place of the one that was disassembled, is left as it is.
bool set_hooks_in(const CodeChunk& chunk, uintptr_t function, bool hooked) {
  const auto is_due = [&](const HookSite& site) {
    return function_at(site) == function &&
           *reinterpret_cast<const format::CodeUnit*>(site.address) == (hooked ? site.unhooked : site.hooked);
  };
  const auto first = std::ranges::find_if(chunk.sites, is_due);
  if (first == chunk.sites.end()) return true;
  const auto last = std::find_if(chunk.sites.rbegin(), chunk.sites.rend(), is_due);
  const WritableCode code({first->address, last->address + sizeof(format::CodeUnit) - first->address});
  if (!code) return false;
  // An exit without its enter does less harm than the reverse.
  for (const bool enters : {!hooked, hooked}) {
    for (const HookSite& site : std::span(first, last.base())) {
      if ((site.is_enter != 0) == enters && is_due(site))
        code.store(site.address, format::CodeUnit(hooked ? site.hooked : site.unhooked));
    }
  }
  return true;
}

bool is_loaded(const CodeChunk& chunk) {
  return is_within_module(chunk.address_within) && chunk_start(chunk.address_within) == chunk.start;
}

}  // namespace

bool may_change_code(uintptr_t address) {
  if (!chunks.has_been_allowed) chunks.has_been_allowed = static_cast<bool>(WritableCode({address, 1}));
  return chunks.has_been_allowed && !system_calls_forbidden();
}

size_t known_chunks() { return chunks.count; }

bool knows_sites_around(uintptr_t address) {
  return chunks.count == kMaxChunks || !is_within_module(address) || chunk_around(address) != nullptr;
}

std::optional<std::span<const HookSite>> find_sites_around(uintptr_t address) {
  const format::CodeAddress start = chunk_start(address);
  const auto answer = query_module(format::kSitesCommand, format::module_of(start),
                                   FixedText<24>().add(format::address_of(start)).c_str());
  if (!answer) return std::nullopt;
  return std::span{reinterpret_cast<const HookSite*>(answer->data()), answer->size() / sizeof(HookSite)};
}

void add_sites_around(uintptr_t address, std::span<const HookSite> sites) {
  if (!knows_sites_around(address)) chunks.all[chunks.count++] = {chunk_start(address), address, sites};
}

std::span<const HookSite> sites_of_machine_function(uintptr_t start) {
  const CodeChunk* chunk = chunk_around(start);
  if (chunk == nullptr) return {};
  return {std::ranges::lower_bound(chunk->sites, start, {}, &HookSite::machine_function),
          std::ranges::upper_bound(chunk->sites, start, {}, &HookSite::machine_function)};
}

uintptr_t function_at(const HookSite& site) {
  return site.is_indirect != 0 ? *reinterpret_cast<const uintptr_t*>(site.function) : site.function;
}

bool has_sites(uintptr_t function) {
  return std::any_of(chunks.all, chunks.all + chunks.count, [&](const CodeChunk& chunk) {
    return is_loaded(chunk) && std::ranges::find(chunk.sites, function, function_at) != chunk.sites.end();
  });
}

bool set_hooks(uintptr_t function, bool hooked) {
  return std::all_of(chunks.all, chunks.all + chunks.count, [&](const CodeChunk& chunk) {
    return !is_loaded(chunk) || set_hooks_in(chunk, function, hooked);
  });
}

void forget_hook_sites() { chunks.count = 0; }

}  // namespace hperf::agent
