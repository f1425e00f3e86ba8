// I/O, polling, joins and sleep.
#include "agent/base/next.h"
#include "agent/hooks/wait_hooks.h"
#include "shim/export.h"

namespace hperf::agent {

// NOLINTBEGIN(bugprone-macro-parentheses): declarations and argument lists
#define HPERF_WRAP(Result, name, parameters, body)       \
  HPERF_EXPORT Result wrap_##name parameters asm(#name); \
  Result wrap_##name parameters { return body; }

#define HPERF_WRAP_IO(Result, name, parameters, arguments) \
  HPERF_WRAP(Result, name, parameters, time_io(file, [&] { return next().name arguments; }))
// With no descriptor to watch, it is a way to sleep.
#define HPERF_WRAP_POLLING(Result, name, parameters, arguments)                                                       \
  HPERF_WRAP(Result, name, parameters, wait_in({count != 0 ? format::WaitKind::kIo : format::WaitKind::kSleep}, [&] { \
               return next().name arguments;                                                                          \
             }))
#define HPERF_WRAP_JOINING(Result, name, parameters, arguments) \
  HPERF_WRAP(Result, name, parameters, wait_in({format::WaitKind::kJoin}, [&] { return next().name arguments; }))
#define HPERF_WRAP_SLEEPING(Result, name, parameters, arguments) \
  HPERF_WRAP(Result, name, parameters, wait_in({format::WaitKind::kSleep}, [&] { return next().name arguments; }))
// NOLINTEND(bugprone-macro-parentheses)

HPERF_IO_FUNCTIONS(HPERF_WRAP_IO)
HPERF_POLLING_FUNCTIONS(HPERF_WRAP_POLLING)
HPERF_JOINING_FUNCTIONS(HPERF_WRAP_JOINING)
HPERF_SLEEPING_FUNCTIONS(HPERF_WRAP_SLEEPING)

}  // namespace hperf::agent
