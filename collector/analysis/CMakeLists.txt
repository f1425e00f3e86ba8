add_library(hperf_analysis STATIC
  budgets.cpp call_graph.cpp check.cpp diff.cpp gauge.cpp heap_sites.cpp leaks.cpp metrics.cpp names.cpp overhead.cpp
  overview.cpp plumbing.cpp ranks.cpp selection.cpp slow_calls.cpp suggest.cpp)
target_link_libraries(hperf_analysis PUBLIC hperf_model hperf_support)
