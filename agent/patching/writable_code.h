// Changes the running program's code, in the process's own copy of the page. The pages stay executable throughout,
// since other threads may be running them.
#pragma once

#include "agent/base/address_range.h"
#include "agent/format/hook_sites.h"

namespace hperf::agent {

class WritableCode {
 public:
  // It lies within one executable segment.
  explicit WritableCode(AddressRange code);
  WritableCode(const WritableCode&) = delete;
  WritableCode& operator=(const WritableCode&) = delete;
  ~WritableCode();

  // False where a security policy forbids it.
  explicit operator bool() const { return is_writable_; }
  void store(uintptr_t address, format::CodeUnit unit) const;

 private:
  AddressRange pages_;
  bool is_writable_;
  bool was_writable_;
};

}  // namespace hperf::agent
