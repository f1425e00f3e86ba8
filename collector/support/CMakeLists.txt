add_library(hperf_support STATIC line_file.cpp output_file.cpp secret_signs.cpp secrets.cpp text.cpp units.cpp)
target_link_libraries(hperf_support PUBLIC fmt::fmt)
