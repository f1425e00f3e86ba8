# Embeds the viewer's sources. They stay out of the unity file, so that a change to them is built in a second.
set(viewer ${PROJECT_SOURCE_DIR}/collector/viewer)
file(GLOB_RECURSE assets CONFIGURE_DEPENDS ${viewer}/*.html ${viewer}/*.css ${viewer}/src/*.js)
add_custom_command(
  OUTPUT assets.cpp
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${viewer} "-DFILES=${assets}" -DOUTPUT=assets.cpp
          -P ${CMAKE_CURRENT_LIST_DIR}/embed.cmake
  DEPENDS ${assets} ${CMAKE_CURRENT_LIST_DIR}/embed.cmake
  COMMENT "Embedding the page's sources"
  VERBATIM)

target_sources(hperf_views PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/assets.cpp)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/assets.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
