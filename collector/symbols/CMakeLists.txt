find_package(PkgConfig REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(libdw REQUIRED IMPORTED_TARGET libdw libelf)
find_library(IBERTY_LIBRARY iberty REQUIRED)

add_library(hperf_symbols STATIC binary.cpp debug_info.cpp elf_file.cpp filter.cpp names.cpp symbolizer.cpp)
target_link_libraries(hperf_symbols PRIVATE fmt::fmt PkgConfig::libdw Threads::Threads ZLIB::ZLIB ${IBERTY_LIBRARY})
