find_package(spdlog REQUIRED)

hperf_add_layer(support)
target_link_libraries(hperf_support PUBLIC fmt::fmt Threads::Threads PRIVATE spdlog::spdlog)
