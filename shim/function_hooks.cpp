// The hooks of -finstrument-functions.
#include "agent/calls/fast_path.h"
#include "shim/export.h"

extern "C" {

HPERF_EXPORT void __cyg_profile_func_enter(void* function, void* call_site) {
  hperf::agent::enter_hook(function, call_site);
}

HPERF_EXPORT void __cyg_profile_func_exit(void* function, void* call_site) {
  hperf::agent::exit_hook(function, call_site);
}
}
