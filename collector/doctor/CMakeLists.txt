pkg_check_modules(libelf REQUIRED IMPORTED_TARGET libelf)

hperf_add_layer(doctor)
target_link_libraries(hperf_doctor PRIVATE hperf_launch hperf_measure PkgConfig::libelf)
set_source_files_properties(instrumented_loop.cpp PROPERTIES COMPILE_OPTIONS -finstrument-functions)
