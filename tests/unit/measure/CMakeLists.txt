find_package(nlohmann_json REQUIRED)
hperf_add_test(measure_test LABEL agent SOURCES measure_test.cpp LIBRARIES hperf::measure nlohmann_json::nlohmann_json)
