add_library(hperf_model STATIC call_tree.cpp function.cpp profile.cpp)
target_link_libraries(hperf_model PUBLIC hperf_names)
