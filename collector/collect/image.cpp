#include "collector/collect/image.h"

#include "collector/collect/log.h"

namespace hperf {

Image::Image(Capture captured, Log& log)
    : capture(std::move(captured)),
      symbols(symbolize(capture.modules, capture.proc_folder,
                        {.entries = capture.entries.keys(),
                         .returns = capture.returns.keys(),
                         .show_progress = [&](double share) { log.show_progress("finding names", share); }})),
      first_scope(symbols.functions.size()),
      first_marker(first_scope + capture.scopes.size()) {
  const auto add = [&](const std::string& name) -> NamedFunction& {
    NamedFunction& function = symbols.functions.emplace_back();
    function.name = function.signature = name;
    return function;
  };
  for (const std::string& scope : capture.scopes) add(scope);
  add("[paths not kept]");
  add("[outer frames not kept]").system = true;
  add("[unknown caller]").system = true;
}

}  // namespace hperf
