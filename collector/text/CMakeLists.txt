add_library(hperf_text STATIC
  check_view.cpp diff_view.cpp functions_view.cpp heap_view.cpp overview_view.cpp slow_view.cpp suggest_view.cpp
  table.cpp terminal.cpp tree_view.cpp wording.cpp)
target_link_libraries(hperf_text PUBLIC hperf_analysis)
