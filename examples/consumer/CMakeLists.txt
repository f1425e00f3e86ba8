# A project of its own that profiles itself with hperf: installed, or fetched if HPERF_GIT_URL is set.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES C CXX)

if(HPERF_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(hperf GIT_REPOSITORY ${HPERF_GIT_URL} GIT_TAG HEAD)
  FetchContent_MakeAvailable(hperf)
else()
  find_package(hperf 1.0 REQUIRED)
endif()

add_executable(app ../demo/word_index.cpp)
target_compile_features(app PRIVATE cxx_std_20)
hperf_instrument(app EXCLUDE_FUNCTIONS score_word)

add_executable(measure ../measure/measure.c)
target_link_libraries(measure PRIVATE hperf::measure)

add_custom_target(profile
  COMMAND ${CMAKE_COMMAND} -E env LD_PRELOAD=$<TARGET_FILE:hperf::agent> $<TARGET_FILE:app>
  VERBATIM)
