find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(spdlog REQUIRED)
find_package(Threads REQUIRED)

if(HPERF_SANITIZE)
  add_compile_options(-fsanitize=${HPERF_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${HPERF_SANITIZE})
endif()

# One static library a folder. A folder includes only those listed before it.
add_subdirectory(support)
add_subdirectory(symbols)
add_subdirectory(collect)
add_subdirectory(launch)
add_subdirectory(doctor)
add_subdirectory(model)
add_subdirectory(cli)
