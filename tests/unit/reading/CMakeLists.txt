hperf_add_test(reading_test LABEL collector
  SOURCES analysis_test.cpp input_test.cpp launches_test.cpp metric_test.cpp secrets_test.cpp text_test.cpp tree_test.cpp
  LIBRARIES hperf_reports hperf_views)
