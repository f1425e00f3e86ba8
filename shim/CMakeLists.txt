# hperf_add_agent(NAME CORE FOLDER): a libagent.so in FOLDER.
function(hperf_add_agent name core folder)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/shim/*.cpp)
  set(exports ${PROJECT_SOURCE_DIR}/shim/exports.map)
  add_library(${name} SHARED ${sources})
  target_link_libraries(${name} PRIVATE ${core} hperf_counters hperf_guest_code)
  set_target_properties(${name} PROPERTIES OUTPUT_NAME agent LIBRARY_OUTPUT_DIRECTORY ${folder} LINK_DEPENDS ${exports}
    UNITY_BUILD ${HPERF_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)
  # No default libraries, so that any use of libstdc++ fails the link. All symbols are bound at load, since lazy binding
  # needs more stack than a signal handler may have. cxx_runtime.cpp needs the plain hash table and separate code.
  target_link_libraries(${name} PRIVATE -lc -lgcc)
  target_link_options(${name} PRIVATE -nodefaultlibs
    "LINKER:-z,defs,-z,now,-z,nodelete,-z,separate-code,--hash-style=both,--version-script=${exports}")
endfunction()

hperf_add_agent(hperf_agent hperf_agent_core ${PROJECT_BINARY_DIR})
add_library(hperf::agent ALIAS hperf_agent)
set_target_properties(hperf_agent PROPERTIES EXPORT_NAME agent)
