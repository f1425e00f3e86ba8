find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(spdlog REQUIRED)
find_package(Threads REQUIRED)

if(HPERF_SANITIZE)
  add_compile_options(-fsanitize=${HPERF_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${HPERF_SANITIZE})
endif()

# The layers, lowest first. Each is a folder, and includes only those before it.
set(HPERF_COLLECTOR_LAYERS support symbols collect launch doctor model input analysis export text page cli)
foreach(layer IN LISTS HPERF_COLLECTOR_LAYERS)
  add_subdirectory(${layer})
endforeach()
