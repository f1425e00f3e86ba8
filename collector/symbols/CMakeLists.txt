find_package(PkgConfig REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(libdw REQUIRED IMPORTED_TARGET libdw libelf)
find_library(IBERTY_LIBRARY iberty REQUIRED)

# Names as text, for the commands that read reports too.
add_library(hperf_names STATIC names.cpp shown_name.cpp)
target_link_libraries(hperf_names PRIVATE hperf_support)

add_library(hperf_symbols STATIC binary.cpp debug_info.cpp demangle.cpp elf_file.cpp filter.cpp symbolizer.cpp)
target_link_libraries(hperf_symbols PUBLIC hperf_names
  PRIVATE hperf_support fmt::fmt PkgConfig::libdw Threads::Threads ZLIB::ZLIB ${IBERTY_LIBRARY})
