set(viewer ${PROJECT_SOURCE_DIR}/collector/viewer)
file(GLOB_RECURSE assets CONFIGURE_DEPENDS ${viewer}/*.html ${viewer}/*.css ${viewer}/src/*.js)
add_custom_command(
  OUTPUT assets.cpp
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${viewer} "-DFILES=${assets}" -DOUTPUT=assets.cpp
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS ${assets} embed.cmake
  COMMENT "Embedding the page's sources"
  VERBATIM)

hperf_add_layer(page)
target_sources(hperf_page PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/assets.cpp)
# glibc keeps its base64 encoder in libresolv.
target_link_libraries(hperf_page PUBLIC hperf_analysis PRIVATE nlohmann_json::nlohmann_json ZLIB::ZLIB resolv)
