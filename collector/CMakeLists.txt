# The layers, lowest first. Each is a folder and a namespace, and includes only those before it.
set(HPERF_COLLECTOR_LAYERS
  support symbols disassembly model capture totals report importer input collect live analysis exports text page
  http launch doctor top serve cli)

find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(simdjson REQUIRED)
find_package(spdlog REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_path(BOOST_MATH_INCLUDE_DIR boost/math/distributions/students_t.hpp REQUIRED)
find_path(CAPSTONE_INCLUDE_DIR capstone/capstone.h REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_builder.hpp REQUIRED)

# A switch over kinds has no default, so that a new kind stops the build wherever it must be handled.
add_compile_options(-Werror=switch)
if(HPERF_SANITIZE)
  add_compile_options(-fsanitize=${HPERF_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${HPERF_SANITIZE})
endif()

# Gives a target the layers from `first` to `last`, compiled as one file: most of the compiler's time goes on templates
# that they share. A source with options of its own stays apart.
function(hperf_add_layers target first last)
  list(FIND HPERF_COLLECTOR_LAYERS ${first} from)
  list(FIND HPERF_COLLECTOR_LAYERS ${last} to)
  foreach(position RANGE ${from} ${to})
    list(GET HPERF_COLLECTOR_LAYERS ${position} layer)
    file(GLOB sources CONFIGURE_DEPENDS ${layer}/*.cpp)
    target_sources(${target} PRIVATE ${sources})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${HPERF_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)
endfunction()

add_library(hperf_model STATIC)
hperf_add_layers(hperf_model support totals)
target_link_libraries(hperf_model PUBLIC fmt::fmt Threads::Threads PRIVATE spdlog::spdlog ZLIB::ZLIB ${CMAKE_DL_LIBS})
# Capstone is loaded only when hooks are to be patched out: its tables would slow every start of hperf.
target_include_directories(hperf_model SYSTEM PRIVATE ${CAPSTONE_INCLUDE_DIR})
include(symbols/libraries.cmake)

add_library(hperf_reports STATIC)
hperf_add_layers(hperf_reports report live)
target_link_libraries(hperf_reports
  PUBLIC hperf_model PRIVATE nlohmann_json::nlohmann_json simdjson::simdjson ZLIB::ZLIB)

add_library(hperf_views STATIC)
hperf_add_layers(hperf_views analysis page)
target_include_directories(hperf_views SYSTEM PRIVATE ${BOOST_MATH_INCLUDE_DIR} ${PROTOZERO_INCLUDE_DIR})
# glibc keeps its base64 encoder in libresolv.
target_link_libraries(hperf_views PUBLIC hperf_model PRIVATE nlohmann_json::nlohmann_json ZLIB::ZLIB resolv)
# It runs once in a diff, and optimising it would double the time that Boost takes to compile.
set_source_files_properties(analysis/student_t.cpp PROPERTIES COMPILE_OPTIONS -O0)
include(page/viewer.cmake)

# Only `hperf serve` loads it: see http/http_server.h.
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
add_library(hperf_http MODULE http/http_server.cpp)
target_link_libraries(hperf_http PRIVATE PkgConfig::httplib)
target_compile_options(hperf_http PRIVATE -O0)
set_target_properties(hperf_http PROPERTIES OUTPUT_NAME hperf-http LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_executable(hperf)
add_dependencies(hperf hperf_http)
hperf_add_layers(hperf launch cli)
file(RELATIVE_PATH libdir_from_bindir ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(hperf
  PRIVATE HPERF_VERSION="${PROJECT_VERSION}" HPERF_LIBDIR_FROM_BINDIR="${libdir_from_bindir}")
target_link_libraries(hperf PRIVATE CLI11::CLI11 hperf_measure hperf_reports hperf_views PkgConfig::libdw)
# hperf starts at every profiled process's exit, so ncurses is linked in. Its names stay out of the other sources.
find_library(NCURSES_LIBRARY NAMES libncursesw.a ncursesw REQUIRED)
find_library(TERMINFO_LIBRARY NAMES libtinfo.a tinfo REQUIRED)
target_link_libraries(hperf PRIVATE ${NCURSES_LIBRARY} ${TERMINFO_LIBRARY})
set_source_files_properties(top/screen.cpp PROPERTIES COMPILE_DEFINITIONS NCURSES_NOMACROS)
set_source_files_properties(doctor/instrumented_loop.cpp PROPERTIES COMPILE_OPTIONS -finstrument-functions)
set_target_properties(hperf PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# These wait for memory and for libraries. They run as fast at -O1, and compile in a fifth less time.
foreach(target hperf_views hperf)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
endforeach()
