add_executable(hperf main.cpp)
target_compile_definitions(hperf PRIVATE HPERF_VERSION="${PROJECT_VERSION}")
target_link_libraries(hperf PRIVATE CLI11::CLI11 hperf_support)
set_target_properties(hperf PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
