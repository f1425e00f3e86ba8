find_package(ZLIB REQUIRED)

set(page_folder ${PROJECT_SOURCE_DIR}/collector/viewer)
file(GLOB_RECURSE assets CONFIGURE_DEPENDS ${page_folder}/*.html ${page_folder}/*.css ${page_folder}/src/*.js)
add_custom_command(
  OUTPUT assets.cpp
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${page_folder} "-DFILES=${assets}" -DOUTPUT=assets.cpp
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS ${assets} embed.cmake
  COMMENT "Embedding the page's sources"
  VERBATIM)

add_library(hperf_page STATIC
  assets.cpp blocks_data.cpp budget.cpp diff_page.cpp document.cpp excerpts.cpp heap_data.cpp provenance.cpp publish.cpp
  run_page.cpp sources.cpp totals_data.cpp)
# glibc keeps its base64 encoder in libresolv.
target_link_libraries(hperf_page PUBLIC hperf_analysis PRIVATE hperf_symbols nlohmann_json::nlohmann_json ZLIB::ZLIB resolv)
