#include <fmt/format.h>

#include "collector/analysis/selection.h"
#include "collector/exports/exports.h"
#include "collector/support/text.h"

namespace hperf::exports {
namespace {

// A spreadsheet runs a cell that starts like a formula, even a quoted one; an apostrophe makes it text.
std::string text_cell(std::string_view text) {
  const size_t first = text.find_first_not_of(' ');
  const bool like_formula = first != text.npos && std::string_view("=+-@").find(text[first]) != text.npos;
  std::string cell = like_formula ? "\"'" : "\"";
  for (const char letter : printable(text)) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

std::string number_cell(const Value& value, Unit unit) {
  if (!value.known()) return "";
  return is_whole(unit) ? std::to_string(value.rounded()) : fmt::format("{}", static_cast<double>(value.amount));
}

}  // namespace

void write_csv(const Export& what, OutputFile& out) {
  const Profile& profile = what.profile;
  const std::vector<Metric> metrics = function_metrics(profile);

  out.write("name,signature,file,line,kind,estimated,too-short");
  for (const Metric& metric : metrics) out.write("," + text_cell(metric.key));
  out.write("\n");
  for (const Index index : analysis::select_functions(profile, {})) {
    if (index == what.deeper) continue;
    const Function& function = profile.functions[index];
    out.write(fmt::format("{},{},{},{},{},{:d},{:d}", text_cell(function.name), text_cell(function.signature),
                          text_cell(function.file), function.line == 0 ? "" : std::to_string(function.line),
                          kind_name(function.kind), function.costs.estimated, function.too_short));
    for (const Metric& metric : metrics) out.write("," + number_cell(metric.of(function), metric.unit));
    out.write("\n");
  }
}

}  // namespace hperf::exports
