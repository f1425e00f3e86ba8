#include "agent/base/spare_stack.h"

#include "agent/base/atomic.h"
#include "agent/base/memory.h"

namespace hperf::agent {
namespace {

struct {
  alignas(16) char bytes[SpareStack::kBytes];
  bool taken;
} set_aside[3];

}  // namespace

SpareStack::SpareStack() {
  for (auto& stack : set_aside) {
    if (!atomic_replace(stack.taken, false, true)) continue;
    start_ = stack.bytes;
    taken_ = &stack.taken;
    return;
  }
  start_ = allocate_array<char>(kBytes);
}

SpareStack::~SpareStack() {
  if (taken_ != nullptr) {
    store_release(*taken_, false);
  } else {
    release_array(start_, kBytes);
  }
}

}  // namespace hperf::agent
