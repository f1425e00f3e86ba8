include(${CMAKE_CURRENT_LIST_DIR}/hperf-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/hperf-instrument.cmake)
