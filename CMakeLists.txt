cmake_minimum_required(VERSION 3.25)
project(hperf VERSION 1.0.0 DESCRIPTION "Call and heap profiler for C and C++" LANGUAGES C CXX)

if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests" ON)
endif()
option(HPERF_AGENT_ONLY "Build the agent without the hperf program, as for a cross build" OFF)
set(HPERF_SANITIZE "" CACHE STRING "Sanitizers for the hperf program and its tests, such as address,undefined")

if(NOT PROJECT_IS_TOP_LEVEL)
  # hperf is a tool to the project that fetches it, and should be fast in that project's debug builds too.
  # Nor may it get that project's hooks or sanitizers.
  set_directory_properties(PROPERTIES COMPILE_OPTIONS -O2 LINK_OPTIONS "")
  string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
  foreach(flags CXX_FLAGS CXX_FLAGS_${build_type} EXE_LINKER_FLAGS SHARED_LINKER_FLAGS)
    string(REGEX REPLACE "-f(instrument-function|sanitize)[^ ]*" "" CMAKE_${flags} "${CMAKE_${flags}}")
  endforeach()
elseif(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ${PROJECT_IS_TOP_LEVEL})
include(GNUInstallDirs)

add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)
# Newer clangs warn that libstdc++ 12's own stable_sort uses a function that libstdc++ has deprecated.
add_compile_options($<$<CXX_COMPILER_ID:Clang>:-U__DEPRECATED>)
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/agent/include)

# The public headers. Probes link nothing.
add_library(hperf_probe INTERFACE)
add_library(hperf::probe ALIAS hperf_probe)
target_include_directories(hperf_probe INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/agent/include>)
set_target_properties(hperf_probe PROPERTIES EXPORT_NAME probe)
include(scripts/cmake/hperf-instrument.cmake)

add_subdirectory(agent)
add_subdirectory(shim)
if(NOT HPERF_AGENT_ONLY)
  add_subdirectory(collector)
  add_executable(hperf::hperf ALIAS hperf)
endif()

if(PROJECT_IS_TOP_LEVEL)
  add_custom_target(agent DEPENDS hperf_agent)
  include(scripts/cmake/install.cmake)
  if(NOT HPERF_AGENT_ONLY)
    add_subdirectory(examples)
    if(BUILD_TESTING)
      enable_testing()
      add_subdirectory(tests)
    endif()
  endif()
elseif(NOT HPERF_AGENT_ONLY)
  # Whoever asks for the agent needs the program that writes its reports.
  add_dependencies(hperf_agent hperf)
endif()
