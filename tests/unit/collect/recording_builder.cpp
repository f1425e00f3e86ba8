#include "tests/unit/collect/recording_builder.h"

#include <cstring>
#include <stdexcept>

namespace hperf {

using namespace format;

RecordingBuilder::RecordingBuilder(Ticks end) {
  units_.reserve(size_t{1} << 19);  // records never move
  take(sizeof(Header));
  Header& first = header();
  first.magic = kMagic;
  first.layout_version = kLayoutVersion;
  first.flags = kFirstProcess | kInstrumented | kHeapRecorded;
  first.rank = -1;
  first.pid = 0x7ffffff0;  // above any real one
  first.run_id = add_text("run");
  first.image_id = add_text("app");
  first.program = add_text("app");
  first.command = add_text({"app\0-v\0", 7});
  first.start = kStart;
  first.first_anchor = {kStart, kStart};
  first.anchors[0] = {kStart + 1, kStart + 1};
  first.ending = Ending::kExit;
  first.end = end;
  add_thread(first.pid);
}

Ref RecordingBuilder::take(size_t size) {
  const size_t start = units_.size();
  const size_t end = start + (size + kUnit - 1) / kUnit;
  if (end > units_.capacity()) throw std::length_error("the test's recording is too large");
  units_.resize(end);
  return start;
}

Ref RecordingBuilder::ref_of(const void* record) const {
  return record != nullptr ? static_cast<const Unit*>(record) - units_.data() : 0;
}

std::string RecordingBuilder::bytes() {
  header().used_bytes = units_.size() * kUnit;
  return {reinterpret_cast<const char*>(units_.data()), header().used_bytes};
}

Ref RecordingBuilder::add_text(std::string_view text) {
  Ref ref = 0;
  Text& record = add<Text>(ref, text.size());
  record.size = text.size();
  text.copy(reinterpret_cast<char*>(&record + 1), text.size());
  return ref;
}

Thread& RecordingBuilder::add_thread(uint32_t tid) {
  functions_.clear();
  thread_ = &push<Thread>(header().threads);
  thread_->tid = tid;
  thread_->start = kStart;
  return *thread_;
}

Function& RecordingBuilder::function(const std::string& name) {
  Function*& record = functions_[name];
  if (record == nullptr) {
    record = &push<Function>(thread_->functions);
    record->scope_name = add_text(name);
  }
  return *record;
}

Node& RecordingBuilder::add_node(const Node* parent, const std::string& name, uint64_t calls, Ticks total) {
  Node& node = push<Node>(thread_->nodes);
  node.parent = ref_of(parent);
  node.function = ref_of(&function(name));
  node.calls = calls;
  node.total = total;
  node.max = calls != 0 ? total / calls : 0;
  node.min = node.max != 0 ? node.max : UINT64_MAX;
  return node;
}

NodeExtra& RecordingBuilder::extra(Node& node) {
  return node.extra == 0 ? add<NodeExtra>(node.extra) : *reinterpret_cast<NodeExtra*>(&units_[node.extra]);
}

Site& RecordingBuilder::add_site(const Node* node, uint64_t allocs, uint64_t size,
                                 const std::vector<CodeAddress>& returns) {
  Site& site = push<Site>(thread_->sites, returns.size() * sizeof(CodeAddress));
  site.node = ref_of(node);
  site.allocs = allocs;
  site.own.bytes = int64_t(site.alloc_bytes = allocs * size);
  site.first_size_class = size_class(size);
  site.frame_count = returns.size();
  std::copy(returns.begin(), returns.end(), reinterpret_cast<CodeAddress*>(&site + 1));
  return site;
}

Event& RecordingBuilder::add_event(EventKind kind, uint32_t depth, std::string_view label) {
  auto& page = push<EventPage>(thread_->pages);
  page.event_size = sizeof(Event) + (header().counter_count + header().has_cpu_time) * sizeof(uint64_t);
  const auto next = [&](EventKind next_kind) -> Event& {
    return *new (page.events + page.count++ * page.event_size)
        Event{.serial_low = serial_, .kind = next_kind, .depth = depth};
  };
  ++serial_;
  Event& event = next(kind);
  while (!label.empty()) label.remove_prefix(label.copy(next(EventKind::kLabel).label, kLabelBytesPerEvent));
  return event;
}

Event& RecordingBuilder::add_call(const std::string& name, uint32_t depth, Ticks start, Ticks duration,
                                  std::string_view label) {
  Event& event = add_event(EventKind::kCall, depth, label);
  event.function = ref_of(&function(name));
  event.call = {start, duration};
  return event;
}

Event& RecordingBuilder::add_alloc(uint32_t depth, Ticks time, uint64_t size) {
  Event& event = add_event(EventKind::kAlloc, depth, {});
  event.heap = {time, 0x1000, size};
  return event;
}

std::string sample_recording() {
  RecordingBuilder builder;
  Header& header = builder.header();
  header.flags |= kFastTiming;
  header.has_cpu_time = header.counter_count = 1;
  std::strcpy(header.counter_names[0], "cycles");
  header.calibration = {160, 320, 48, 16, {160}, {160}};
  header.exclude_patterns = builder.add_text("hidden,file:*.h");
  builder.add<CurveRow>(header.heap.curve[0]).points[3] = {2000, 10, 20, 4096};
  auto& ticks = builder.push<TickTotals>(header.ticks);
  ticks = {0, builder.add_text("frame"), 2, 30, 10, 20};
  auto& module = builder.push<Module>(header.modules);
  module.id = 1;
  module.path = builder.add_text("gone.so");

  Node& main = builder.add_node(nullptr, "main", 1, 0);
  main.start = 1100;
  builder.extra(main).spilled = 500;
  builder.function("main").scope_name = 0;
  builder.function("main").address = code_address(1, 0x1000);
  Node& hidden = builder.add_node(&main, "work", 4, 0);
  hidden.flags = kExcluded;
  Node& work = builder.add_node(&hidden, "work", 100, 2000);
  work.flags = kPartlyTimed;
  builder.extra(work) = {
      .untimed_calls = 90, .timed_samples = 5, .sample_ticks = 900, .waiting = 50, .counters = {4000}};
  Node& flat = builder.add_node(nullptr, "work", 5, 500);
  flat.flags = kFlat;
  builder.extra(flat).flat_self = 500;
  builder.function("work").short_buckets[30] = {10, 160};
  builder.add<LatencyRow>(builder.function("work").long_rows[0]).buckets[1] = {1, 0};
  Site& site = builder.add_site(&work, 3, 24, {code_address(1, 0x2000), code_address(1, 0x1010)});
  builder.add<SizeCounts>(site.other_sizes).blocks[7] = 1;
  builder.add_alloc(2, 1250, 24);
  builder.add_call("work", 1, 1200, 200, "request 7");
  builder.add_call("work", 1, 1500, 200);

  builder.add_thread(7).end = 5000;
  builder.add_site(nullptr, 1, 8, {0x3000});
  return builder.bytes();
}

}  // namespace hperf
