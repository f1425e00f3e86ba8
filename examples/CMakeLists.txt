set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(word-index demo/word_index.cpp)
target_compile_options(word-index PRIVATE -g)

add_executable(word-index-traced demo/word_index.cpp)
hperf_instrument(word-index-traced)

add_executable(measure-example measure/measure.c)
target_link_libraries(measure-example PRIVATE hperf::measure)

add_executable(service service/service.cpp)
hperf_instrument(service)

add_executable(probes-example probes/probes.c)
target_link_libraries(probes-example PRIVATE hperf::probe)
