# The agent is a guest in other programs, so it is always optimised and needs nothing of the C++ runtime.
add_library(hperf_guest_code INTERFACE)
target_compile_options(hperf_guest_code INTERFACE
  -O2 -fPIC -fno-exceptions -fno-rtti -fno-threadsafe-statics -fno-stack-protector -fasynchronous-unwind-tables
  -fvisibility=hidden -ftls-model=initial-exec -U_FORTIFY_SOURCE)

add_subdirectory(counters)
add_subdirectory(measure)
