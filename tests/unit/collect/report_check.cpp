#include "tests/unit/collect/report_check.h"

#include <fstream>
#include <stdexcept>

#include "collector/collect/write_reports.h"
#include "collector/support/folder.h"
#include "collector/support/log.h"
#include "collector/support/output_file.h"

namespace hperf {
namespace {

using nlohmann::json;

void require(bool holds, const char* rule) {
  if (!holds) throw std::logic_error(std::string("broken rule: ") + rule);
}

void require_indices(const json& column, int64_t lowest, size_t count) {
  for (const int64_t index : column) require(index >= lowest && index < int64_t(count), "indices are in range");
}

size_t rows_of(const json& table) {
  const size_t rows = table.begin()->size();
  for (const json& column : table) require(!column.is_array() || column.size() == rows, "columns are of one length");
  return rows;
}

void check_events(const json& report) {
  require(report.at("num-events") == report.at("events").size(), "num-events counts the events");
  require(report.at("dropped-events") >= 0, "dropped-events is not negative");
  std::vector<std::string> stack;
  std::pair<int64_t, int64_t> previous;
  for (const json& event : report.at("events")) {
    const std::pair<int64_t, int64_t> time(event.at("timestamp").at("sec"), event.at("timestamp").at("nsec"));
    require(time >= previous, "time runs forwards");
    previous = time;
    if (event.at("type") == "func-enter") stack.push_back(event.at("func-name"));
    if (event.at("type") != "func-leave") continue;
    require(!stack.empty() && stack.back() == event.at("func-name").get<std::string>(), "calls nest");
    stack.pop_back();
  }
  require(stack.empty(), "calls balance");
}

void check_times(const json& report, const std::string& prefix) {
  const json& tree = report.at("tree");
  const std::vector<int64_t> parents = tree.at("parent"), totals = tree.at(prefix + "total-ns"),
                             selves = tree.at(prefix + "self-ns");
  std::vector<int64_t> held = selves;
  for (size_t row = parents.size(); row-- > 0;) {
    require(parents[row] >= -1 && parents[row] < int64_t(row) && selves[row] >= 0, "parents come first");
    require(tree.at(prefix + "min-ns")[row] <= tree.at(prefix + "max-ns")[row], "min is not above max");
    if (parents[row] >= 0) {
      const size_t function = tree.at("function")[parents[row]];
      if (report.at("functions").at(function).at("kind") == "marker") continue;
      held[parents[row]] = capture::add_figures(held[parents[row]], totals[row]);
    }
    require(totals[row] >= held[row], "a total holds its self time and its children");
  }
}

void check_report(const json& report) {
  const size_t functions = report.at("functions").size();
  const size_t nodes = rows_of(report.at("tree"));
  require_indices(report.at("tree").at("function"), 0, functions);
  require_indices(report.at("thread").at("open"), 0, functions);
  check_times(report, "");
  check_times(report, "raw-");
  check_events(report);
  const json& heap = report.at("heap");
  if (heap.is_null()) return;
  const size_t frames = rows_of(heap.at("frames"));
  rows_of(heap.at("sites"));
  require_indices(heap.at("frames").at("parent"), -1, frames);
  require_indices(heap.at("frames").at("function"), 0, functions);
  require_indices(heap.at("sites").at("node"), -1, nodes);
  require_indices(heap.at("sites").at("frame"), 0, frames);
}

}  // namespace

ScratchFolder::ScratchFolder()
    : path_(create_new_folder(std::filesystem::temp_directory_path(), "hperf-test-" + std::to_string(getpid()), true)) {
}

ScratchFolder::~ScratchFolder() {
  std::error_code error;
  std::filesystem::remove_all(path_, error);
}

std::filesystem::path ScratchFolder::write(const std::string& name, std::string_view bytes) const {
  write_file(path_ / name, bytes);
  return path_ / name;
}

std::vector<json> checked_reports(std::string_view recording) {
  const ScratchFolder folder;
  capture::RecordingReader file(folder.write("input", recording));
  std::filesystem::remove(file.path());
  Log log(format::LogLevel::kOff);
  capture::Capture captured = capture::take_capture(file, {});
  captured.header.flags &= ~format::kCompress;  // Damage may have set it.
  const totals::NamedImage image(std::move(captured), log);
  collect::write_reports(image, folder.path(), log);
  std::vector<std::string> names = names_in(folder.path());
  std::sort(names.begin(), names.end());
  require(names.size() == image.capture.threads.size(), "each thread has a report");
  std::vector<json> reports;
  for (const std::string& name : names) {
    check_report(reports.emplace_back(json::parse(std::ifstream(folder.path() / name))));
  }
  return reports;
}

}  // namespace hperf
