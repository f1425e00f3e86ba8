find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_builder.hpp REQUIRED)

hperf_add_layer(exports)
target_include_directories(hperf_exports SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
target_link_libraries(hperf_exports PUBLIC hperf_analysis PRIVATE nlohmann_json::nlohmann_json ZLIB::ZLIB)
