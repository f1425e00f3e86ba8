// Which of the functions inlined into a catching frame an exception has left. clang calls no exit hook for them, and
// the machine's stack cannot tell. But in its exception table, the enter hook of a call within a try block leads to
// that block's handlers, like any other call there.
#pragma once

#include <cstdint>

namespace hperf::agent {

class CatchSite {
 public:
  // `exception` is the argument of __cxa_begin_catch, and `function` the start of the machine function that catches.
  CatchSite(const void* exception, uintptr_t function);

  // Whether the call that returns to `site` lies within the try block that caught the exception.
  bool encloses(uintptr_t site) const;

 private:
  uintptr_t function_;
  uintptr_t landing_pad_ = 0;
  const uint8_t* handler_ = nullptr;  // the action that matched
  const uint8_t* calls_ = nullptr;    // the table of calls; null if it cannot be used
  const uint8_t* actions_ = nullptr;
};

}  // namespace hperf::agent
