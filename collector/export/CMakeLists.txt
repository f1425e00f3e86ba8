find_package(ZLIB REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_builder.hpp REQUIRED)

add_library(hperf_export STATIC
  callgrind.cpp chrome.cpp csv.cpp exports.cpp folded.cpp json_output.cpp pprof.cpp speedscope.cpp)
target_include_directories(hperf_export SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
target_link_libraries(hperf_export PUBLIC hperf_analysis PRIVATE nlohmann_json::nlohmann_json ZLIB::ZLIB)
