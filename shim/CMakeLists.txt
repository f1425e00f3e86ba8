add_library(hperf_agent SHARED
  confinement.cpp control_flow.cpp cxx_runtime.cpp exec.cpp exit.cpp function_hooks.cpp malloc.cpp namespaces.cpp
  operator_new.cpp signals.cpp spawn.cpp threads.cpp)
add_library(hperf::agent ALIAS hperf_agent)
target_link_libraries(hperf_agent PRIVATE hperf_agent_core hperf_counters hperf_guest_code)
set_target_properties(hperf_agent PROPERTIES OUTPUT_NAME agent EXPORT_NAME agent
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# No default libraries, so that any use of libstdc++ fails the link. All symbols are bound at load, since lazy binding
# needs more stack than a signal handler may have. cxx_runtime.cpp needs the plain hash table and separate code.
target_link_libraries(hperf_agent PRIVATE -lc -lgcc)
target_link_options(hperf_agent PRIVATE -nodefaultlibs
  "LINKER:-z,defs,-z,now,-z,nodelete,-z,separate-code,--hash-style=both,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
