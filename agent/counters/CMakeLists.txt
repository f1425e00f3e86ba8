add_library(hperf_counters STATIC core_pmus.cpp counter_group.cpp perf_event.cpp perf_group.cpp switch_watch.cpp)
target_link_libraries(hperf_counters PRIVATE hperf_guest_code)
