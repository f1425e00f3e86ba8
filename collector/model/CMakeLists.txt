add_library(hperf_model STATIC call_tree.cpp function.cpp profile.cpp)
