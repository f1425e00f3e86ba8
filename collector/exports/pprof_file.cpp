#include "collector/exports/pprof_file.h"

#include <protozero/pbf_builder.hpp>
#include <utility>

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
  kPeriodType = 11,
  kPeriod = 12,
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

}  // namespace

PprofFile::PprofFile(const Profile& profile, const PprofHeader& header, std::function<void(std::string_view)> write)
    : profile_(profile), gzip_(std::move(write)), is_used_(profile.functions.size()) {
  strings_("");
  protozero::pbf_builder<ProfileField> message(bytes_);
  const auto add_type = [&](ProfileField field, const PprofType& type) {
    protozero::pbf_builder<TypeField> entry(message, field);
    entry.add_int64(TypeField::kName, strings_(type.name));
    entry.add_int64(TypeField::kUnit, strings_(type.unit));
  };
  for (const PprofType& type : header.sample_types) add_type(ProfileField::kSampleType, type);
  if (!header.period_type.name.empty()) add_type(ProfileField::kPeriodType, header.period_type);
  message.add_int64(ProfileField::kPeriod, header.period);
  message.add_int64(ProfileField::kDefaultSampleType, strings_(header.default_type));
  message.add_int64(ProfileField::kTime, header.time_ns);
  message.add_int64(ProfileField::kDuration, header.duration_ns);
  // A mapping that has its functions keeps pprof from looking for the binary.
  protozero::pbf_builder<MappingField> mapping(message, ProfileField::kMapping);
  mapping.add_uint64(MappingField::kId, kProgramMapping);
  mapping.add_int64(MappingField::kFile, strings_(first_process(profile).program));
  mapping.add_bool(MappingField::kHasFunctions, true);
}

uint64_t PprofFile::location(Index function, int32_t line) {
  const size_t known = locations_.size();
  const uint64_t id = locations_.add(KeyIndex::pair(function, line)) + uint64_t{1};
  if (id <= known) return id;
  is_used_[function] = true;
  protozero::pbf_builder<ProfileField> message(bytes_);
  protozero::pbf_builder<LocationField> entry(message, ProfileField::kLocation);
  entry.add_uint64(LocationField::kId, id);
  entry.add_uint64(LocationField::kMapping, kProgramMapping);
  protozero::pbf_builder<LineField> place(entry, LocationField::kLine);
  place.add_uint64(LineField::kFunction, function + 1);
  place.add_int64(LineField::kLine, line);
  return id;
}

void PprofFile::add_sample(std::span<const uint64_t> locations, std::span<const int64_t> values,
                           std::span<const PprofLabel> labels) {
  gzip_.write(bytes_);
  bytes_.clear();
  protozero::pbf_builder<ProfileField> message(bytes_);
  protozero::pbf_builder<SampleField> sample(message, ProfileField::kSample);
  sample.add_packed_uint64(SampleField::kLocations, locations.begin(), locations.end());
  sample.add_packed_int64(SampleField::kValues, values.begin(), values.end());
  for (const auto& [key, text] : labels) {
    if (text.empty()) continue;
    protozero::pbf_builder<LabelField> label(sample, SampleField::kLabel);
    label.add_int64(LabelField::kKey, strings_(key));
    label.add_int64(LabelField::kText, strings_(text));
  }
}

void PprofFile::add_function(Index function, const std::string& name) {
  const Function& described = profile_.functions[function];
  protozero::pbf_builder<ProfileField> message(bytes_);
  protozero::pbf_builder<FunctionField> entry(message, ProfileField::kFunction);
  entry.add_uint64(FunctionField::kId, function + 1);
  entry.add_int64(FunctionField::kName, strings_(name));
  // pprof strips the brackets and parameters from a name that equals its system name.
  if (name != described.signature) entry.add_int64(FunctionField::kSystemName, strings_(described.signature));
  entry.add_int64(FunctionField::kFile, strings_(described.file));
  entry.add_int64(FunctionField::kStartLine, described.line);
}

void PprofFile::finish() {
  const std::vector<std::string> names = exported_names(profile_);
  for (Index function = 0; function < std::ssize(names); ++function) {
    if (is_used_[function]) add_function(function, names[function]);
  }
  protozero::pbf_builder<ProfileField> message(bytes_);
  for (const auto& text : strings_.texts()) message.add_string(ProfileField::kString, printable(text));
  gzip_.write(bytes_);
  gzip_.finish();
}

}  // namespace hperf::exports
