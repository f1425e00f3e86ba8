#include "collector/collect/heap_tables.h"

#include <algorithm>

#include "collector/collect/runtime_sites.h"

namespace hperf {
namespace {

using Chain = std::vector<SourceFrame>;  // innermost first

void add_sizes(const CapturedSite& site, SiteRow& row) {
  for (const auto& [size_class, blocks] : site.sizes) {
    auto place = std::lower_bound(row.sizes.begin(), row.sizes.end(), std::pair<uint32_t, int64_t>(size_class, 0));
    if (place == row.sizes.end() || place->first != size_class) place = row.sizes.emplace(place, size_class, 0);
    place->second = add_figures(place->second, blocks);
  }
}

class HeapTabulator {
 public:
  HeapTabulator(const Image& image, const CallTotals& totals, FunctionTable& functions)
      : image_(image), totals_(totals), functions_(functions), timed_functions_(functions.size()) {}

  void add(const CapturedSite& site) {
    const uint32_t node = site.node == kNoIndex ? kNoIndex : totals_.row_of_node[site.node];
    expand(site);
    if (node != kNoIndex) start_at(functions_.keys()[totals_.rows[node].function]);
    // The node's function stays even if it is an instrumented `operator new`.
    const auto limit = chain_.end() - (node != kNoIndex ? 1 : 0);
    const auto in_allocator = [&](const SourceFrame& frame) { return is_allocator(function_of(frame)); };
    chain_.erase(chain_.begin(), std::find_if_not(chain_.begin(), limit, in_allocator));
    if (chain_.empty()) chain_.push_back({image_.function_of(Marker::kUnknownCaller), {}, false});

    const bool runtime = is_runtime_site(image_.symbols, chain_, site.allocs, site.leaks);
    const uint32_t frame = add_chain();
    const uint32_t index = sites_.add(KeyIndex::pair(node, frame * 2 + (runtime ? 1 : 0)));
    if (index == tables_.sites.size()) tables_.sites.push_back({node, frame, runtime});
    SiteRow& row = tables_.sites[index];
    row.allocs = add_figures(row.allocs, site.allocs);
    row.alloc_bytes = add_figures(row.alloc_bytes, site.alloc_bytes);
    row.leaks = add_figures(row.leaks, site.leaks);
    row.leaked_bytes = add_figures(row.leaked_bytes, site.leaked_bytes);
    row.peak_bytes = add_figures(row.peak_bytes, site.peak_bytes);
    row.temporaries = add_figures(row.temporaries, site.temporaries);
    add_sizes(site, row);
  }

  HeapTables take() { return std::move(tables_); }

 private:
  const NamedFunction& function_of(const SourceFrame& frame) const { return image_.symbols.functions[frame.function]; }

  void expand(const CapturedSite& site) {
    chain_.clear();
    for (const uint32_t address : site.returns) {
      const Chain& frames = image_.symbols.of_return[address];
      if (function_of(frames.back()).origin != Origin::kAgent)
        chain_.insert(chain_.end(), frames.begin(), frames.end());
    }
    if (site.truncated) chain_.push_back({image_.function_of(Marker::kFramesNotKept), {}, false});
  }

  // Makes the node's function the outermost frame.
  void start_at(FunctionId id) {
    // By name: an inlined copy of a library's template lies in another module than the address that the hook got.
    const NamedFunction& wanted = image_.symbols.functions[id];
    auto own = std::find_if(chain_.begin(), chain_.end(), [&](const SourceFrame& frame) {
      return frame.function == id || (frame.inlined && function_of(frame).signature == wanted.signature);
    });
    SourceFrame outermost = own != chain_.end() ? *own : SourceFrame{id, {}, false};
    if (own == chain_.end()) {
      // A scope, or a function inlined without debug information, runs in the frame of one of its timed callers.
      own = std::find_if(chain_.begin(), chain_.end(),
                         [&](const SourceFrame& frame) { return functions_.find(frame.function) < timed_functions_; });
      if (own != chain_.end() && image_.is_scope(id)) outermost.line = own->line;
    }
    outermost.function = id;
    chain_.erase(own, chain_.end());
    chain_.push_back(outermost);
  }

  uint32_t add_chain() {
    uint32_t parent = kNoIndex;
    for (auto frame = chain_.rbegin(); frame != chain_.rend(); ++frame) {
      const FrameRow row{parent, functions_.add(frame->function), add_file(frame->line.file), frame->line.line,
                         frame->inlined};
      const uint32_t line = lines_.add(KeyIndex::pair(row.file, row.line));
      const uint32_t position = positions_.add(KeyIndex::pair(row.function, line * 2 + (row.inlined ? 1 : 0)));
      parent = frames_.add(KeyIndex::pair(parent, position));
      if (parent == tables_.frames.size()) tables_.frames.push_back(row);
    }
    return parent;
  }

  uint32_t add_file(std::string_view pooled_path) {
    if (pooled_path.empty()) return kNoIndex;
    const uint32_t index = files_.add(reinterpret_cast<uintptr_t>(pooled_path.data()));
    if (index == tables_.files.size()) tables_.files.push_back(pooled_path);
    return index;
  }

  const Image& image_;
  const CallTotals& totals_;
  FunctionTable& functions_;
  const size_t timed_functions_;
  Chain chain_;
  KeyIndex files_, lines_, positions_, frames_, sites_;
  HeapTables tables_;
};

}  // namespace

HeapTables tabulate_heap(const Image& image, const CapturedThread& thread, const CallTotals& totals,
                         FunctionTable& functions) {
  HeapTabulator tabulator(image, totals, functions);
  for (const CapturedSite& site : thread.sites) tabulator.add(site);
  return tabulator.take();
}

}  // namespace hperf
