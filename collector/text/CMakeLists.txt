hperf_add_layer(text)
target_link_libraries(hperf_text PUBLIC hperf_analysis)
