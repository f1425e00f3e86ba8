hperf_add_test(symbols_test LABEL collector SOURCES filter_test.cpp names_test.cpp LIBRARIES hperf_symbols)
