find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(hperf ${sources})
target_compile_definitions(hperf PRIVATE HPERF_VERSION="${PROJECT_VERSION}")
target_link_libraries(hperf PRIVATE CLI11::CLI11 hperf_doctor hperf_exports hperf_input hperf_launch hperf_page hperf_text)
set_target_properties(hperf PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} UNITY_BUILD ${HPERF_UNITY_BUILD}
                                       UNITY_BUILD_BATCH_SIZE 0)
