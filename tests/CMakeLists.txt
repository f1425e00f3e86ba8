find_package(GTest REQUIRED)
include(GoogleTest)

option(HPERF_CHECK_ODR "Test the collector for types that are defined twice; needs gcc" OFF)
if(HPERF_CHECK_ODR)
  include(one_definition_rule.cmake)
endif()

# hperf_add_test(NAME LABEL label SOURCES ... [LIBRARIES ...]): one GoogleTest program.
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

add_subdirectory(unit/collect)
add_subdirectory(unit/reading)
add_subdirectory(unit/symbols)
# The sanitizers see nothing of the agent or of the page.
if(NOT HPERF_SANITIZE)
  add_subdirectory(browser)
  add_subdirectory(unit/agent)
  add_subdirectory(unit/counters)
  add_subdirectory(unit/measure)
endif()

# Real programs under the real preload: one test for each file.
# The first python3 on PATH may be a private one, which is slower or lacks the distribution's modules.
function(hperf_has_jsonschema result python)
  execute_process(COMMAND ${python} -c "import jsonschema" RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(HPERF_PYTHON python3 HINTS /usr/bin VALIDATOR hperf_has_jsonschema)
if(HPERF_PYTHON)
  set(Python3_EXECUTABLE ${HPERF_PYTHON})
endif()
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

# hperf_add_e2e_test(MODULE [UNITTEST_OPTION...])
function(hperf_add_e2e_test module)
  add_test(NAME e2e.${module} COMMAND Python3::Interpreter -B -m unittest -v ${module} ${ARGN}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/e2e)
  set_tests_properties(e2e.${module} PROPERTIES LABELS e2e TIMEOUT 1800 ENVIRONMENT HPERF_BUILD=${PROJECT_BINARY_DIR})
endfunction()

if(HPERF_SANITIZE)
  # Those that take hperf through the most code, and set no limit that a sanitizer would break.
  foreach(name answers exports input instruction_names killed names privacy report saved_reports)
    hperf_add_e2e_test(test_${name})
  endforeach()
  hperf_add_e2e_test(test_cases -k *basics*gcc_O1)
  # The plain agent stands in for the one with debug checks, which this build leaves out.
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/checked)
  file(CREATE_LINK ../libagent.so ${PROJECT_BINARY_DIR}/checked/libagent.so SYMBOLIC)
else()
  file(GLOB e2e_files CONFIGURE_DEPENDS e2e/test_*.py)
  foreach(file ${e2e_files})
    cmake_path(GET file STEM module)
    hperf_add_e2e_test(${module})
  endforeach()
endif()
# The longest starts first, or it would end alone.
set_tests_properties(e2e.test_cases PROPERTIES COST 1000)
