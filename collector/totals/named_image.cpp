#include "collector/totals/named_image.h"

#include "collector/totals/process.h"

namespace hperf::totals {

NamedImage::NamedImage(capture::Capture captured, const Log& log)
    : capture(std::move(captured)),
      symbols(symbols::symbolize(capture.modules, capture.proc_folder,
                                 {.entries = capture.entries.keys(),
                                  .returns = capture.returns.keys(),
                                  .show_progress = [&](double share) { log.show_progress("finding names", share); }})),
      first_scope(symbols.functions.size()),
      first_marker(first_scope + capture.scopes.size()) {
  const auto add = [&](const std::string& name) -> symbols::NamedFunction& {
    symbols::NamedFunction& function = symbols.functions.emplace_back();
    function.name = function.signature = name;
    return function;
  };
  for (const std::string& scope : capture.scopes) add(scope);
  add("[paths not kept]");
  add("[outer frames not kept]").system = true;
  add("[unknown caller]").system = true;
  process = describe_process(*this);
}

}  // namespace hperf::totals
