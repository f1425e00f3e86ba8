find_package(GTest REQUIRED)
include(GoogleTest)

# hperf_add_test(NAME LABEL label SOURCES ... [LIBRARIES ...]): one GoogleTest program. The label "collector" marks
# those that also run under the sanitizers.
function(hperf_add_test name)
  cmake_parse_arguments(ARG "" LABEL "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name} ${ARG_SOURCES})
  target_link_libraries(${name} PRIVATE ${ARG_LIBRARIES} GTest::gmock_main)
  target_compile_definitions(${name} PRIVATE HPERF_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_compile_options(${name} PRIVATE -O0)
  if(HPERF_SANITIZE)
    target_compile_options(${name} PRIVATE -fsanitize=${HPERF_SANITIZE} -fno-sanitize-recover=all)
    target_link_options(${name} PRIVATE -fsanitize=${HPERF_SANITIZE})
  endif()
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST PROPERTIES LABELS ${ARG_LABEL})
endfunction()

add_subdirectory(browser)
add_subdirectory(unit/collect)
add_subdirectory(unit/counters)
add_subdirectory(unit/measure)
add_subdirectory(unit/symbols)

# Real programs under the real preload: one test for each file.
# The first python3 on PATH may be a private one that lacks the distribution's modules.
function(hperf_has_jsonschema result python)
  execute_process(COMMAND ${python} -c "import jsonschema" RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(HPERF_PYTHON python3 VALIDATOR hperf_has_jsonschema)
if(HPERF_PYTHON)
  set(Python3_EXECUTABLE ${HPERF_PYTHON})
endif()
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
file(GLOB e2e_files CONFIGURE_DEPENDS e2e/test_*.py)
foreach(file ${e2e_files})
  cmake_path(GET file STEM module)
  add_test(NAME e2e.${module} COMMAND Python3::Interpreter -B -m unittest -v ${module}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/e2e)
  set_tests_properties(e2e.${module} PROPERTIES LABELS e2e TIMEOUT 1800 ENVIRONMENT HPERF_BUILD=${PROJECT_BINARY_DIR})
endforeach()
