#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

#include "collector/analysis/overview.h"
#include "collector/exports/exports.h"
#include "collector/exports/json_output.h"
#include "collector/support/text.h"

namespace hperf::exports {
namespace {

// One weighted sample a path, so that the totals are exact however thin the timeline is.
void write_profile(const Export& what, const std::string& name, const CallTree& whole, OutputFile& out) {
  const CallTree tree = what.limited(whole);
  out.write(fmt::format(R"({{"type":"sampled","name":{},"unit":"{}","samples":[)", ascii_json_string(name),
                        unit_word(what.metric.unit, "none")));
  std::vector<Index> stack;
  std::vector<int64_t> weights;
  const auto enter = [&](Index node) {
    stack.push_back(tree.nodes[node].function);
    const int64_t weight = what.metric.of(tree, node);
    if (weight <= 0) return;
    out.write(fmt::format("{}[{}]", weights.empty() ? "" : ",", fmt::join(stack, ",")));
    weights.push_back(weight);
  };
  walk(tree, enter, [&](Index) { stack.pop_back(); });
  out.write(fmt::format(R"(],"weights":[{}],"startValue":0,"endValue":{}}})", fmt::join(weights, ","),
                        std::accumulate(weights.begin(), weights.end(), int64_t{0})));
}

}  // namespace

void write_speedscope(const Export& what, OutputFile& out) {
  const Profile& profile = what.profile;
  out.write(R"({"$schema":"https://www.speedscope.app/file-format-schema.json","exporter":"hperf","name":)");
  out.write(ascii_json_string(shell_join(first_process(profile).command)) + R"(,"shared":{"frames":[)");
  const std::vector<std::string> names = exported_names(profile);
  for (size_t at = 0; at < names.size(); ++at) {
    const Function& function = profile.functions[at];
    out.write(fmt::format("{}\n{{\"name\":{}", at == 0 ? "" : ",", ascii_json_string(names[at])));
    if (!function.file.empty()) out.write(R"(,"file":)" + ascii_json_string(function.file));
    out.write(function.line == 0 ? "}" : fmt::format(R"(,"line":{}}})", function.line));
  }
  out.write("]},\"activeProfileIndex\":0,\"profiles\":[\n");
  const bool several = profile.threads.size() > 1;
  if (several) write_profile(what, "All threads", profile.tree, out);
  for (const Thread& thread : profile.threads) {
    if (several) out.write(",\n");
    write_profile(what, analysis::thread_title(profile, thread), thread.tree, out);
  }
  out.write("]}\n");
}

}  // namespace hperf::exports
