find_package(PkgConfig REQUIRED)
pkg_check_modules(libelf REQUIRED IMPORTED_TARGET libelf)

add_library(hperf_doctor STATIC agent_check.cpp finding.cpp instrumented_loop.cpp machine_check.cpp program_check.cpp)
target_link_libraries(hperf_doctor
  PRIVATE hperf_launch hperf_measure hperf_support hperf_symbols nlohmann_json::nlohmann_json PkgConfig::libelf)
set_source_files_properties(instrumented_loop.cpp PROPERTIES COMPILE_OPTIONS -finstrument-functions)
