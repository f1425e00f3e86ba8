find_package(simdjson REQUIRED)

hperf_add_layer(report)
target_link_libraries(hperf_report PUBLIC hperf_model PRIVATE nlohmann_json::nlohmann_json simdjson::simdjson ZLIB::ZLIB)
