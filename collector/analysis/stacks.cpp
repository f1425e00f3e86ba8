#include "collector/analysis/stacks.h"

#include <utility>

namespace hperf::analysis {

std::vector<StackEntry> stack_entries(const Profile& profile, const Stack& stack, size_t limit) {
  std::vector<StackEntry> entries;
  const FrameTable& table = profile.unwound;
  for (Index at = stack.frame; at != kNone && entries.size() < limit; at = table.frames[at].parent) {
    const Frame& frame = table.frames[at];
    const Function& function = profile.functions[frame.function];
    const bool placed = frame.file != kNone && frame.line != 0;
    entries.push_back({frame.function, placed ? table.files[frame.file] : function.file,
                       placed ? frame.line : function.line, frame.inlined});
  }
  if (!stack.instrumented && !entries.empty()) return entries;
  Index node = stack.node;
  if (!entries.empty() && entries.back().function == profile.tree.nodes[node].function)
    node = profile.tree.nodes[node].parent;
  for (; node != kNone && entries.size() < limit; node = profile.tree.nodes[node].parent) {
    const Index function = profile.tree.nodes[node].function;
    entries.push_back({function, profile.functions[function].file, profile.functions[function].line});
  }
  return entries;
}

std::vector<PathStep> path_with_lines(const Profile& profile, const Stack& stack, size_t limit) {
  const FrameTable& table = profile.unwound;
  const auto step_at = [&](Index index, Index at) -> PathStep {
    const Function& function = profile.functions[index];
    if (at == kNone) return {index, function.line};
    const Frame& frame = table.frames[at];
    const bool placed =
        frame.function == index && frame.line != 0 && frame.file != kNone && table.files[frame.file] == function.file;
    return {index, placed ? frame.line : function.line};
  };
  std::vector<PathStep> path;
  Index at = stack.frame;
  for (; at != kNone && !(stack.instrumented && table.frames[at].parent == kNone); at = table.frames[at].parent) {
    if (path.size() == limit) return path;
    path.push_back(step_at(table.frames[at].function, at));
  }
  if (!stack.instrumented && !path.empty()) return path;
  for (Index node = stack.node; node != kNone && path.size() < limit; node = profile.tree.nodes[node].parent)
    path.push_back(step_at(profile.tree.nodes[node].function, std::exchange(at, kNone)));
  return path;
}

size_t nearest_user_entry(const Profile& profile, const std::vector<StackEntry>& stack) {
  std::optional<size_t> library;
  for (size_t at = 0; at < stack.size(); ++at) {
    const Function& function = profile.functions[stack[at].function];
    if (!function.system && function.name != "_start") return at;
    if (!library && !is_plumbing(function)) library = at;
  }
  return library.value_or(0);
}

}  // namespace hperf::analysis
