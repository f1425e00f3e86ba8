# The agent is a guest in other programs, so it is always optimised and needs nothing of the C++ runtime.
add_library(hperf_guest_code INTERFACE)
target_compile_options(hperf_guest_code INTERFACE
  -O2 -foptimize-sibling-calls -fno-tree-slp-vectorize -fPIC -fno-exceptions -fno-rtti -fno-threadsafe-statics -fno-stack-protector -fasynchronous-unwind-tables
  -fvisibility=hidden -ftls-model=initial-exec -U_FORTIFY_SOURCE)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  # Signal frames are moved, which a shadow stack would not allow.
  target_compile_options(hperf_guest_code INTERFACE -fcf-protection=none)
  # Intel's Skylake family decodes a jump anew each time if it touches a 32-byte boundary: a twelfth of a call's cost.
  target_compile_options(hperf_guest_code INTERFACE $<$<CXX_COMPILER_ID:GNU>:-Wa,-mbranches-within-32B-boundaries>
                                                    $<$<CXX_COMPILER_ID:Clang>:-mbranches-within-32B-boundaries>)
endif()

add_subdirectory(counters)
add_subdirectory(measure)

# hperf_add_agent_core(NAME): all of the agent but its exported symbols. Objects, not an archive: nothing in the shim
# refers to the probes' table. Each folder is compiled as one file.
function(hperf_add_agent_core name)
  add_library(${name} OBJECT)
  foreach(folder base calls heap hooks launch leaks patching probes process recording samples settings signals stacks unwind waits)
    file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/agent/${folder}/*.cpp)
    target_sources(${name} PRIVATE ${sources})
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${folder})
  endforeach()
  set_target_properties(${name} PROPERTIES UNITY_BUILD ${HPERF_UNITY_BUILD} UNITY_BUILD_MODE GROUP)
  target_link_libraries(${name} PRIVATE hperf_guest_code)
  file(RELATIVE_PATH collector_from_library ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_BINDIR}/hperf)
  target_compile_definitions(${name} PRIVATE HPERF_COLLECTOR_FROM_LIBRARY="${collector_from_library}")
endfunction()

hperf_add_agent_core(hperf_agent_core)
