#include "agent/waits/wait_objects.h"

#include "agent/base/files.h"
#include "agent/calls/hook_state.h"
#include "agent/heap/block_table.h"
#include "agent/recording/modules.h"
#include "agent/recording/recording.h"
#include "agent/stacks/code_places.h"

namespace hperf::agent {
namespace {

using format::Ref;

constexpr uint32_t kMostKnown = 16'384;
// A lock that lies deeper within its block goes unnamed.
constexpr uintptr_t kLongestSearch = 32 << 10;
constexpr uintptr_t kBlockAlignment = 8;
constexpr uint32_t kInNoBlock = UINT32_MAX;

enum IdKind : uint64_t { kVariableId = 1, kOffsetId, kSiteId, kFileId };

Ref shared_object(const format::WaitObject& object) {
  const uint64_t id = mix(mix(mix(hash_text("wait object"), object.variable), object.allocated_at), object.name);
  return shared_record<format::WaitObject>(id, [&](format::WaitObject& made) { made = object; });
}

Ref named_object(std::string_view name) {
  const Ref text = shared_text(name);
  return text != 0 ? shared_object({.name = text}) : 0;
}

Block block_at(uintptr_t start) { return g_blocks.find(block_key(reinterpret_cast<const void*>(start), false)); }

// One more than the distance back to the nearest block's start.
uint32_t search_for_block(uintptr_t address) {
  for (uintptr_t offset = address % kBlockAlignment; offset < kLongestSearch; offset += kBlockAlignment) {
    if (const Block block = block_at(address - offset); block.site != 0)
      return offset < block.size ? offset + 1 : kInNoBlock;
  }
  return kInNoBlock;
}

}  // namespace

void WaitObjects::clear() {
  known_.clear();
  known_count_ = 0;
}

void WaitObjects::remember(uint64_t id, uint32_t value) {
  if (++known_count_ > kMostKnown) clear();
  if (value != 0) known_.put(id, value);
}

Ref WaitObjects::at_address(uintptr_t address) {
  const uint64_t place = mix(g_epoch.value, address);  // the epoch changes whenever a module may have been unloaded
  if (const Ref variable = known_.find(mix(place, kVariableId))) return variable;
  if (known_.find(mix(place, kOffsetId)) != 0 || !is_within_module(address))
    return in_block(address, mix(place, kOffsetId));
  const Ref variable = shared_object({.variable = locate(address)});
  remember(mix(place, kVariableId), variable);
  return variable;
}

Ref WaitObjects::in_block(uintptr_t address, uint64_t id) {
  uint32_t distance = known_.find(id);
  if (distance == kInNoBlock) return 0;
  Block block = distance != 0 ? block_at(address - (distance - 1)) : Block{};
  if (distance == 0 || block.size < distance) {  // the address may have been given out anew
    remember(id, distance = search_for_block(address));
    block = distance != kInNoBlock ? block_at(address - (distance - 1)) : Block{};
  }
  if (block.site == 0) return 0;
  const auto frames = frames_of(*record_at<format::Site>(block.site));
  // The room of an ended thread's site is used again.
  const uint64_t site_id = mix(mix(mix(kSiteId, block.site), frames.front()), frames.back());
  if (const Ref known = known_.find(site_id)) return known;
  const Ref allocated_at = code_place_of(frames);
  const Ref object = allocated_at != 0 ? shared_object({.allocated_at = allocated_at}) : 0;
  remember(site_id, object);
  return object;
}

Ref WaitObjects::of_descriptor(int descriptor) {
  struct stat status {};
  if (sys(SYS_fstat, descriptor, &status) != 0) return 0;
  const bool is_socket = S_ISSOCK(status.st_mode);
  // An inode's number is used again, but hardly while the descriptor's is too.
  const uint64_t id = is_socket ? mix(0, kFileId) : mix(mix(mix(kFileId, status.st_dev), status.st_ino), descriptor);
  if (const Ref known = known_.find(id)) return known;
  const bool has_path = !is_socket &&
                        read_link(FixedText<48>().add("/proc/thread-self/fd/", descriptor).c_str(), path_) &&
                        path_.view().starts_with('/');
  const std::string_view name = has_path ? path_.view() : is_socket ? "socket" : S_ISFIFO(status.st_mode) ? "pipe" : "";
  const Ref object = name.empty() ? 0 : named_object(name);
  remember(id, object);
  return object;
}

}  // namespace hperf::agent
