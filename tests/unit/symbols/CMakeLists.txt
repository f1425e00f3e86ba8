hperf_add_test(symbols_test LABEL collector SOURCES demangle_test.cpp filter_test.cpp loaded_file_test.cpp names_test.cpp
               LIBRARIES hperf_model)

# For tests/e2e/test_instruction_names.py.
find_package(nlohmann_json REQUIRED)
add_executable(name_instructions name_instructions.cpp)
target_link_libraries(name_instructions PRIVATE hperf_model nlohmann_json::nlohmann_json)
target_compile_options(name_instructions PRIVATE -O0)
if(HPERF_SANITIZE)
  target_link_options(name_instructions PRIVATE -fsanitize=${HPERF_SANITIZE})
endif()
