#include "collector/cli/page_actions.h"

#include <utility>

#include "collector/cli/output_path.h"
#include "collector/page/budget.h"
#include "collector/page/page.h"
#include "collector/support/text.h"

namespace hperf::cli {

void run_view(ViewRequest request) {
  request.load.timelines = request.load.thread_trees = true;
  request.load.trim_threads = [](std::vector<Thread>& threads) { page::bound_threads(threads, {}); };
  Profile profile = load_run(request.paths, request.load);
  refuse_to_overwrite_input(request.output, profile);
  if (!request.arguments) drop_arguments(profile);
  const std::filesystem::path folder = profile.folder;
  const std::string title = request.paths.empty() ? folder.string() : shell_join(request.paths);
  page::publish_page(page::run_page(std::move(profile), title, {!request.no_source, request.source_folders}),
                     request.output, folder / "hperf-view.html");
}

void publish_diff(const analysis::Diff& diff, const Sides& sides, const std::string& output) {
  page::publish_page(page::diff_page(diff, sides.before.name, sides.after.name), output,
                     std::filesystem::path(sides.after.runs.back().folder) / "hperf-diff.html");
}

}  // namespace hperf::cli
