# The layers, lowest first. Each is a folder, a namespace and a library, and includes only those before it.
set(HPERF_COLLECTOR_LAYERS
  support symbols model capture totals report importer input collect launch doctor analysis exports text page cli)

find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)

# A switch over kinds has no default, so that a new kind stops the build wherever it must be handled.
add_compile_options(-Werror=switch)
if(HPERF_SANITIZE)
  add_compile_options(-fsanitize=${HPERF_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${HPERF_SANITIZE})
endif()

# hperf_add_layer(LAYER [EXCEPT SOURCE...]): the library hperf_LAYER, of the folder's sources compiled as one file.
function(hperf_add_layer layer)
  cmake_parse_arguments(ARG "" "" EXCEPT ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  list(REMOVE_ITEM sources ${ARG_EXCEPT})
  add_library(hperf_${layer} STATIC ${sources})
  set_target_properties(hperf_${layer} PROPERTIES UNITY_BUILD ${HPERF_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)
endfunction()

foreach(layer IN LISTS HPERF_COLLECTOR_LAYERS)
  add_subdirectory(${layer})
endforeach()
