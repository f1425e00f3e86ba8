find_path(BOOST_MATH_INCLUDE_DIR boost/math/distributions/students_t.hpp REQUIRED)

hperf_add_layer(analysis)
target_include_directories(hperf_analysis SYSTEM PRIVATE ${BOOST_MATH_INCLUDE_DIR})
target_link_libraries(hperf_analysis PUBLIC hperf_model)
