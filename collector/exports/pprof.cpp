#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <array>
#include <protozero/pbf_builder.hpp>
#include <span>
#include <unordered_map>

#include "collector/analysis/overview.h"
#include "collector/exports/exports.h"
#include "collector/support/text.h"

namespace hperf::exports {
namespace {

// The field numbers of profile.proto.
using Tag = protozero::pbf_tag_type;
enum class ProfileField : Tag {
  kSampleType = 1,
  kSample = 2,
  kMapping = 3,
  kLocation = 4,
  kFunction = 5,
  kString = 6,
  kTime = 9,
  kDuration = 10,
  kDefaultSampleType = 14
};
enum class TypeField : Tag { kName = 1, kUnit = 2 };
enum class SampleField : Tag { kLocations = 1, kValues = 2, kLabel = 3 };
enum class LabelField : Tag { kKey = 1, kText = 2 };
enum class MappingField : Tag { kId = 1, kFile = 5, kHasFunctions = 7 };
enum class LocationField : Tag { kId = 1, kMapping = 2, kLine = 4 };
enum class LineField : Tag { kFunction = 1, kLine = 2 };
enum class FunctionField : Tag { kId = 1, kName = 2, kSystemName = 3, kFile = 4, kStartLine = 5 };

constexpr uint64_t kProgramMapping = 1;

class Gzip {
 public:
  explicit Gzip(OutputFile& out) : out_(out) {
    constexpr int kWithGzipHeader = 16;
    if (deflateInit2(&stream_, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + kWithGzipHeader, MAX_MEM_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
      throw std::bad_alloc();
  }
  Gzip(const Gzip&) = delete;
  Gzip& operator=(const Gzip&) = delete;
  ~Gzip() { deflateEnd(&stream_); }

  void write(std::string_view bytes, int flush = Z_NO_FLUSH) {
    stream_.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream_.avail_in = static_cast<uInt>(bytes.size());
    do {
      stream_.next_out = reinterpret_cast<Bytef*>(buffer_.data());
      stream_.avail_out = static_cast<uInt>(buffer_.size());
      deflate(&stream_, flush);
      out_.write({buffer_.data(), buffer_.size() - stream_.avail_out});
    } while (stream_.avail_out == 0);
  }

 private:
  OutputFile& out_;
  z_stream stream_{};
  std::array<char, 1 << 16> buffer_{};
};

const char* pprof_unit(Unit unit) {
  switch (unit) {
    case Unit::kCount:
    case Unit::kRatio:
    case Unit::kShare: break;
    case Unit::kNanoseconds: return "nanoseconds";
    case Unit::kBytes: return "bytes";
  }
  return "count";
}

class PprofWriter {
 public:
  PprofWriter(const Export& what, OutputFile& out)
      : what_(what), profile_(what.profile), metrics_(measured_path_metrics(profile_)), gzip_(out) {}

  void write() {
    intern("");
    add_header();
    const std::vector<std::string> names = exported_names(profile_);
    for (size_t function = 0; function < names.size(); ++function)
      add_function(function + 1, names[function], profile_.functions[function]);
    for (const Thread& thread : profile_.threads) add_samples(thread);
    for (const std::string& text : strings_) message_.add_string(ProfileField::kString, text);
    gzip_.write(bytes_, Z_FINISH);
  }

 private:
  int64_t intern(std::string_view text) {
    const auto [entry, added] = string_ids_.try_emplace(std::string(text), static_cast<int64_t>(strings_.size()));
    if (added) strings_.push_back(printable(text));
    return entry->second;
  }

  void add_header() {
    for (const Metric& metric : metrics_) {
      protozero::pbf_builder<TypeField> type(message_, ProfileField::kSampleType);
      type.add_int64(TypeField::kName, intern(metric.key));
      type.add_int64(TypeField::kUnit, intern(pprof_unit(metric.unit)));
    }
    const bool listed = std::ranges::any_of(metrics_, [&](const Metric& one) { return one.key == what_.metric.key; });
    message_.add_int64(ProfileField::kDefaultSampleType, intern(listed ? what_.metric.key : metrics_[0].key));
    message_.add_int64(ProfileField::kTime, profile_.start_ns);
    message_.add_int64(ProfileField::kDuration, profile_.end_ns - profile_.start_ns);
    // A mapping that has its functions keeps pprof from looking for the binary.
    protozero::pbf_builder<MappingField> mapping(message_, ProfileField::kMapping);
    mapping.add_uint64(MappingField::kId, kProgramMapping);
    mapping.add_int64(MappingField::kFile, intern(first_process(profile_).program));
    mapping.add_bool(MappingField::kHasFunctions, true);
  }

  void add_function(uint64_t id, const std::string& name, const Function& function) {
    {
      protozero::pbf_builder<FunctionField> entry(message_, ProfileField::kFunction);
      entry.add_uint64(FunctionField::kId, id);
      entry.add_int64(FunctionField::kName, intern(name));
      // pprof strips the brackets and parameters from a name that equals its system name.
      if (name != function.signature) entry.add_int64(FunctionField::kSystemName, intern(function.signature));
      entry.add_int64(FunctionField::kFile, intern(function.file));
      entry.add_int64(FunctionField::kStartLine, function.line);
    }
    protozero::pbf_builder<LocationField> location(message_, ProfileField::kLocation);
    location.add_uint64(LocationField::kId, id);
    location.add_uint64(LocationField::kMapping, kProgramMapping);
    protozero::pbf_builder<LineField> line(location, LocationField::kLine);
    line.add_uint64(LineField::kFunction, id);
    line.add_int64(LineField::kLine, function.line);
  }

  void add_samples(const Thread& thread) {
    const CallTree tree = what_.limited(thread.tree);
    const std::pair<int64_t, int64_t> labels[] = {
        {intern("thread"), intern(analysis::thread_title(profile_, thread))},
        {intern("process"), intern(analysis::process_title(profile_.processes[thread.process]))}};
    std::vector<uint64_t> stack;
    const auto enter = [&](Index node) {
      stack.push_back(tree.nodes[node].function + 1);
      std::vector<int64_t> values;
      values.reserve(metrics_.size());
      for (const Metric& metric : metrics_) values.push_back(metric.of(tree, node));
      if (std::all_of(values.begin(), values.end(), [](int64_t value) { return value == 0; })) return;
      add_sample(stack, values, labels);
      gzip_.write(bytes_);
      bytes_.clear();
    };
    walk(tree, enter, [&](Index) { stack.pop_back(); });
  }

  void add_sample(const std::vector<uint64_t>& stack, const std::vector<int64_t>& values,
                  std::span<const std::pair<int64_t, int64_t>> labels) {
    protozero::pbf_builder<SampleField> sample(message_, ProfileField::kSample);
    sample.add_packed_uint64(SampleField::kLocations, stack.rbegin(), stack.rend());
    sample.add_packed_int64(SampleField::kValues, values.begin(), values.end());
    for (const auto& [key, text] : labels) {
      protozero::pbf_builder<LabelField> label(sample, SampleField::kLabel);
      label.add_int64(LabelField::kKey, key);
      label.add_int64(LabelField::kText, text);
    }
  }

  const Export& what_;
  const Profile& profile_;
  const std::vector<Metric> metrics_;
  Gzip gzip_;
  std::string bytes_;  // Fields that have not been compressed yet.
  protozero::pbf_builder<ProfileField> message_{bytes_};
  std::vector<std::string> strings_;
  std::unordered_map<std::string, int64_t> string_ids_;
};

}  // namespace

void write_pprof(const Export& what, OutputFile& out) { PprofWriter(what, out).write(); }

}  // namespace hperf::exports
