// How figures and functions read in every view.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "collector/analysis/stacks.h"
#include "collector/model/metric.h"
#include "collector/model/profile.h"
#include "collector/text/table.h"

namespace hperf::text {

std::string duration(int64_t ns);
std::string bytes(int64_t count);
std::string share(int64_t part, int64_t whole);

// A time, marked if some calls in it were not timed.
std::string duration(std::optional<Amount> ns, bool estimated);

std::string sampled_duration(int64_t ns);

// For a sentence: a long name loses its template arguments.
std::string brief_name(const Function& function);

// Its display name and where it is defined or, failing that, its library.
Subject subject_of(const Function& function);
Subject subject_of(const Function& function, const std::string& file, int32_t line);

// "serve (main.c:40)"
std::string place_text(const Profile& profile, const analysis::StackEntry& place);

// "a > b > c", with the middle of a long path left out.
std::string path_text(const Profile& profile, const std::vector<Index>& path);

// Says how many rows a table left out, if any.
void print_omitted(size_t all, size_t shown, const char* noun, Terminal& out);

void print_estimate_legend(Terminal& out);

// The calls that a thread had open at its end, without the standard library's unless it stood in one.
std::string open_path(const Profile& profile, const Thread& thread);

// If so, a figure must say whether it is one process's or the sum.
bool has_several_heaps(const Profile& profile);

// "leaked", or "still allocated" if a process never got to free its blocks.
const char* leak_word(const Profile& profile);
// The metric's name, or in that case one that does not speak of leaks.
std::string_view title_of(const Profile& profile, const Metric& metric);

}  // namespace hperf::text
