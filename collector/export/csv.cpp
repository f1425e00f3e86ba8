#include <fmt/format.h>

#include "collector/analysis/selection.h"
#include "collector/export/exports.h"
#include "collector/support/text.h"

namespace hperf {
namespace {

// A spreadsheet runs a cell that starts like a formula, even a quoted one; an apostrophe makes it text.
std::string text_cell(std::string_view text) {
  const size_t first = text.find_first_not_of(' ');
  const bool like_formula = first != text.npos && std::string_view("=+-@").find(text[first]) != text.npos;
  std::string cell = like_formula ? "\"'" : "\"";
  for (const char letter : printable(text)) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

std::string number_cell(std::optional<int64_t> value) { return value ? std::to_string(*value) : ""; }

}  // namespace

void write_csv(const Export& what, OutputFile& out) {
  const Profile& profile = what.profile;
  std::vector<Figure> figures = figures_of(profile);
  for (const Figure& counter : counter_figures(profile)) figures.push_back(counter);

  out.write("name,signature,file,line,kind,estimated,too-short");
  for (const Figure& figure : figures) out.write("," + text_cell(figure.key));
  out.write("\n");
  for (const Index index : select_functions(profile, {})) {
    if (index == what.deeper) continue;
    const Function& function = profile.functions[index];
    out.write(fmt::format("{},{},{},{},{},{:d},{:d}", text_cell(function.name), text_cell(function.signature),
                          text_cell(function.file), function.line == 0 ? "" : std::to_string(function.line),
                          kind_name(function.kind), function.costs.estimated, function.too_short));
    for (const Figure& figure : figures) out.write("," + number_cell(figure.of(function)));
    out.write("\n");
  }
}

}  // namespace hperf
