hperf_add_test(counters_test LABEL agent
  SOURCES core_pmus_test.cpp counter_group_test.cpp user_page_test.cpp
  LIBRARIES hperf_counters)
