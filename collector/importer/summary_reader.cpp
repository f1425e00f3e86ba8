#include "collector/importer/summary_reader.h"

#include <fmt/format.h>

#include "collector/model/metric_table.h"
#include "collector/report/json_stream.h"
#include "collector/support/error.h"

namespace hperf::importer {
namespace {

constexpr const char* kNoSummary = "it is neither a report nor what `hperf report --json` prints";

void read_figure(const report::JsonValue& json, Figures& figures) {
  const std::optional<double> amount = json.is_null() ? std::nullopt : std::optional(json.number());
  if (amount.value_or(0) < 0) json.fail("a number from 0");
  figures[std::string(json.key())] = amount;
}

void read_row(const report::JsonValue& json, Summary& summary) {
  Function& function = summary.profile.functions.emplace_back();
  function.name = json["name"].text();
  function.signature = json["signature"].text();
  function.file = json["file"].text();
  function.line = static_cast<int32_t>(std::min<int64_t>(json["line"].maybe_amount().value_or(0), INT32_MAX));
  function.module = json["module"].text();
  Figures& figures = summary.figures.emplace_back();
  for (const report::JsonValue& member : json.members()) {
    if (find_definition(member.key()) != nullptr && !member.is_null()) read_figure(member, figures);
  }
  for (const char* key : {"counters", "as-baseline"}) {
    for (const report::JsonValue& member : json[key].members()) read_figure(member, figures);
  }
}

void read_run(const report::JsonValue& json, Summary& summary) {
  summary.lists_all_functions = json["all-functions"].flag();
  for (const report::JsonValue& member : json["figures"].members()) read_figure(member, summary.of_run);
  for (const report::JsonValue& option : json["options"].items()) summary.options.push_back(option.string());
  for (const report::JsonValue& gap : json["gaps"].items())
    summary.gaps.push_back({gap["text"].string(), gap["signal"].string()});
}

Summary read_summary_file(const std::filesystem::path& path) {
  report::MemoryAllowance memory;
  report::JsonStream stream(path, memory);
  if (stream.scanner().peek() != '{') throw InputError(std::string(kNoSummary) + ", which is a JSON object in UTF-8");
  Summary summary;
  std::string filetype;
  bool has_functions = false;
  stream.members("the summary", [&](const std::string& key) {
    if (key == "filetype") {
      filetype = stream.value(key).text();
      return filetype == "hperf-summary";
    }
    if (key == "version") {
      if (const double version = stream.value(key).number(); version != 1)
        throw InputError(fmt::format("it has version {}, and this hperf reads version 1 only", version));
    } else if (key == "functions") {
      has_functions = true;
      stream.items(key, [&](const report::JsonValue& json) { read_row(json, summary); });
    } else if (key == "as-baseline") {
      read_run(stream.value(key), summary);
    } else {
      stream.scanner().skip_value();
    }
    return true;
  });
  if (filetype != "hperf-summary") throw InputError(kNoSummary);
  stream.scanner().expect_end();
  if (summary.of_run.empty() || !has_functions)
    throw InputError("it lacks the figures of a baseline; write it again with this version's `hperf report --json`");
  return summary;
}

}  // namespace

Summary read_summary(const std::filesystem::path& path) {
  return reading_file(path, [&] { return read_summary_file(path); });
}

}  // namespace hperf::importer
