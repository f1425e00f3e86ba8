// Starting the collector takes far longer than a subshell does. So a brief fork leaves its recording to the collector
// of an ancestor, which writes the reports of many at once. The two keep count in a page that they share.
#pragma once

namespace hperf::agent {

// In the parent. It becomes that ancestor, unless one is still there.
void prepare_for_brief_forks();

// For a brief fork that is ending. False if it must run the collector itself.
bool leave_reports_to_ancestor();

// For any image that is ending: later forks look after themselves. Sets format::kCollectsForks if any were left to it.
void take_over_brief_forks();

}  // namespace hperf::agent
