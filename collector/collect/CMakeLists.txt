add_library(hperf_collect STATIC
  abandoned.cpp call_extremes.cpp call_totals.cpp capture.cpp capture_thread.cpp collect.cpp event_writer.cpp
  folder.cpp heap_tables.cpp image.cpp live_process.cpp log.cpp node_times.cpp notes.cpp process_json.cpp
  recording_file.cpp report_file.cpp report_writer.cpp runtime_sites.cpp select.cpp snapshot.cpp thread_timeline.cpp)
target_link_libraries(hperf_collect
  PUBLIC hperf_support hperf_symbols
  PRIVATE nlohmann_json::nlohmann_json spdlog::spdlog Threads::Threads)
