find_package(nlohmann_json REQUIRED)

add_library(hperf_test_recordings STATIC recording_builder.cpp report_check.cpp)
target_link_libraries(hperf_test_recordings PUBLIC hperf_reports nlohmann_json::nlohmann_json)

hperf_add_test(collect_test LABEL collector SOURCES damage_test.cpp model_test.cpp report_test.cpp LIBRARIES hperf_views hperf_test_recordings)

if(HPERF_SANITIZE MATCHES "fuzzer-no-link")
  add_executable(recording_fuzzer recording_fuzzer.cpp)
  target_link_libraries(recording_fuzzer PRIVATE hperf_test_recordings)
  target_link_options(recording_fuzzer PRIVATE -fsanitize=${HPERF_SANITIZE},fuzzer)
endif()
