#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "collector/exports/exports.h"
#include "collector/support/text.h"

namespace hperf::exports {
namespace {

// The format has no escapes, and a frame cannot be empty.
std::string frame_of(const Function& function) {
  std::string frame = function.name.empty() ? "[unnamed]" : printable(function.name);
  std::replace(frame.begin(), frame.end(), ';', ':');
  return frame;
}

}  // namespace

void write_folded(const Export& what, OutputFile& out) {
  std::vector<std::string> frames;
  std::vector<Index> namesakes;  // Overloads share a frame, so that no stack is printed twice.
  std::unordered_map<std::string, Index> first_of;
  for (const Function& function : what.profile.functions) {
    frames.push_back(frame_of(function));
    namesakes.push_back(first_of.try_emplace(frames.back(), static_cast<Index>(namesakes.size())).first->second);
  }
  CallTree renamed = what.limited(what.profile.tree);
  for (Node& node : renamed.nodes) node.function = namesakes[node.function];
  TreeBuilder merged;
  merged.merge(renamed);
  const CallTree tree = merged.take();

  std::string stack;  // Each frame follows a ';'.
  const auto enter = [&](Index node) {
    stack += ';' + frames[tree.nodes[node].function];
    const int64_t weight = what.metric.of(tree, node);
    if (weight > 0) out.write(fmt::format("{} {}\n", std::string_view(stack).substr(1), weight));
  };
  walk(tree, enter, [&](Index) { stack.resize(stack.rfind(';')); });
}

}  // namespace hperf::exports
