find_package(simdjson REQUIRED)
find_package(ZLIB REQUIRED)

add_library(hperf_input STATIC
  allowance.cpp json_scanner.cpp json_stream.cpp launches.cpp load.cpp merger.cpp plain_threads.cpp
  plain_totals.cpp report_reader.cpp report_tables.cpp runs.cpp timeline_builder.cpp)
target_link_libraries(hperf_input PUBLIC hperf_model hperf_support PRIVATE simdjson::simdjson ZLIB::ZLIB)
