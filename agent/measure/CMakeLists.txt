# One archive that a C program can link alone.
add_library(hperf_measure STATIC estimates.cpp measure.cpp meter.cpp statistics.cpp summary.cpp
            $<TARGET_OBJECTS:hperf_counters>)
add_library(hperf::measure ALIAS hperf_measure)
target_link_libraries(hperf_measure PUBLIC hperf_probe PRIVATE $<BUILD_INTERFACE:hperf_guest_code>)
set_target_properties(hperf_measure PROPERTIES
  OUTPUT_NAME hperf-measure EXPORT_NAME measure ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
