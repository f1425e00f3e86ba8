#include "collector/totals/named_image.h"

#include "collector/totals/cpu_totals.h"
#include "collector/totals/process.h"

namespace hperf::totals {

NamedImage::NamedImage(capture::Capture captured, const Log& log, symbols::OpenBinaries* binaries)
    : capture(std::move(captured)),
      symbols(symbols::symbolize(capture.modules, capture.proc_folder,
                                 {.entries = capture.entries.keys(),
                                  .returns = capture.returns.keys(),
                                  .variables = capture.variables.keys(),
                                  .show_progress = [&](double share) { log.show_progress("finding names", share); },
                                  .binaries = binaries})),
      first_scope(symbols.functions.size()),
      first_marker(first_scope + capture.scopes.size()),
      filter{symbols::parse_patterns(capture.include_patterns), symbols::parse_patterns(capture.exclude_patterns)} {
  const auto add = [&](const std::string& name) -> symbols::NamedFunction& {
    symbols::NamedFunction& function = symbols.functions.emplace_back();
    function.name = function.signature = name;
    return function;
  };
  for (const std::string& scope : capture.scopes) add(scope);
  add("[paths not kept]");
  add("[outer frames not kept]").system = true;
  add("[unknown caller]").system = true;
  add("[generated code]");
  add("[unseen waits]");
  if (const uint32_t generated = capture.returns.find(format::kGeneratedCode); generated != kNoIndex)
    symbols.of_return[generated] = {{function_of(Marker::kGeneratedCode), {}, false}};
  unhooked.resize(symbols.functions.size());
  for (const uint32_t entry : capture.unhooked) unhooked[symbols.of_entry[entry]] = true;
  places_that_call.resize(symbols.functions.size());
  for (const capture::CapturedCallPlace& place : capture.call_places)
    places_that_call[symbols.of_entry[place.callee]].push_back(place);
  sample_scales = totals::sample_scales(capture);
  process = describe_process(*this);
}

}  // namespace hperf::totals
