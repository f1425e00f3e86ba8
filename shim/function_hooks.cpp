// The hooks of -finstrument-functions.
#include "agent/calls/usual_path.h"
#include "shim/export.h"

extern "C" {

HPERF_EXPORT void __cyg_profile_func_enter(void* function, void* call_site) { hperf::enter_hook(function, call_site); }

HPERF_EXPORT void __cyg_profile_func_exit(void* function, void* call_site) { hperf::exit_hook(function, call_site); }
}
