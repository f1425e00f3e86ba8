#include "collector/cli/reading_actions.h"

#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "collector/analysis/names.h"
#include "collector/analysis/plumbing.h"
#include "collector/export/exports.h"
#include "collector/export/json_output.h"
#include "collector/support/error.h"
#include "collector/support/output_file.h"
#include "collector/support/text.h"
#include "collector/support/units.h"

namespace hperf {

void run_report(const ReportRequest& request) {
  const Profile profile = load_run(request.paths, request.load);
  write_file("-", summary_json(profile, select_functions(profile, {})));
}

void run_export(ExportRequest request) {
  const auto& formats = export_formats();
  const ExportFormat& format = *std::find_if(formats.begin(), formats.end(),
                                             [&](const ExportFormat& one) { return one.name == request.format; });
  if (format.binary && request.output.empty() && isatty(STDOUT_FILENO) == 1)
    throw InputError(format.name + " is a binary format; give -o FILE");
  request.load.timelines = format.needs_timelines;
  request.load.thread_trees = format.needs_thread_trees;
  Profile profile = load_run(request.paths, request.load);
  const auto is_thinned = [](const Thread& thread) { return thread.dropped_events > 0; };
  if (format.needs_timelines && std::any_of(profile.threads.begin(), profile.threads.end(), is_thinned)) {
    print_notice("the timeline leaves calls out, so sums made from it fall short; HPERF_EVENTS=all keeps every call");
  }
  const Index deeper = add_marker(profile, "[deeper]");
  const Export what{profile, require_metric(profile, request.metric), request.max_depth, deeper};
  OutputFile out(request.output);
  format.write(what, out);
  out.commit();
}

}  // namespace hperf
