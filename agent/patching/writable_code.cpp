#include "agent/patching/writable_code.h"

#include <sys/mman.h>

#include "agent/base/atomic.h"
#include "agent/base/readable.h"
#include "agent/platform/syscall.h"

namespace hperf::agent {

WritableCode::WritableCode(AddressRange code) {
  pages_ = {page_of(code.start), round_up(code.end(), page_size()) - page_of(code.start)};
  // A program that patches itself must keep its right to.
  was_writable_ = !system_calls_forbidden() && sys(SYS_madvise, pages_.start, pages_.size, MADV_POPULATE_WRITE) == 0;
  is_writable_ = was_writable_ || (!system_calls_forbidden() && sys(SYS_mprotect, pages_.start, pages_.size,
                                                                    PROT_READ | PROT_WRITE | PROT_EXEC) == 0);
}

WritableCode::~WritableCode() {
  if (is_writable_ && !was_writable_) sys(SYS_mprotect, pages_.start, pages_.size, PROT_READ | PROT_EXEC);
}

void WritableCode::store(uintptr_t address, format::CodeUnit unit) const {
  auto* place = reinterpret_cast<format::CodeUnit*>(address);
  store_relaxed(*place, unit);
  __builtin___clear_cache(reinterpret_cast<char*>(place), reinterpret_cast<char*>(place + 1));
}

}  // namespace hperf::agent
