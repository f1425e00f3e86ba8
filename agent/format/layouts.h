// How the layouts of earlier releases differ. Their records are shorter, and what they lack reads as 0.
#pragma once

#include <cstddef>
#include <cstdint>

#include "agent/format/calls.h"
#include "agent/format/recording.h"

namespace hperf::format {

inline constexpr uint32_t kOldestLayoutVersion = 1;

template <class Record>
constexpr size_t size_in_layout(uint32_t /*version*/) {
  return sizeof(Record);
}

template <>
constexpr size_t size_in_layout<Thread>(uint32_t version) {
  return version == 1 ? offsetof(Thread, fold_round) : sizeof(Thread);
}

template <>
constexpr size_t size_in_layout<Header>(uint32_t version) {
  return version == 1 ? offsetof(Header, previous) : sizeof(Header);
}

template <>
constexpr size_t size_in_layout<NodeExtra>(uint32_t version) {
  return version == 1 ? offsetof(NodeExtra, flat_caller) : sizeof(NodeExtra);
}

static_assert(size_in_layout<Thread>(1) == 128 && size_in_layout<NodeExtra>(1) == 160);

}  // namespace hperf::format
