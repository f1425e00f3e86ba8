hperf_add_test(symbols_test LABEL collector SOURCES demangle_test.cpp filter_test.cpp names_test.cpp
               LIBRARIES hperf_symbols)
