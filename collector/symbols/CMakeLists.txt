find_package(PkgConfig REQUIRED)
find_package(LibLZMA REQUIRED)
pkg_check_modules(libdw REQUIRED IMPORTED_TARGET libdw libelf)
find_library(IBERTY_LIBRARY iberty REQUIRED)
# hperf starts at every profiled process's exit, and each shared library slows that.
find_library(DEFLATE_LIBRARY NAMES libdeflate.a deflate REQUIRED)
find_library(ZSTD_LIBRARY NAMES libzstd.a zstd REQUIRED)

# Names as text, for the commands that read reports too.
add_library(hperf_names STATIC names.cpp origin.cpp shown_name.cpp)
target_link_libraries(hperf_names PRIVATE hperf_support)

add_library(hperf_symbols STATIC
  binary.cpp binary_notes.cpp debug_files.cpp debug_info.cpp demangle.cpp dwarf_entry.cpp dwarf_file.cpp
  elf_file.cpp filter.cpp loaded_file.cpp source_names.cpp stubs.cpp suffixes.cpp symbol_table.cpp
  symbolizer.cpp unwind_table.cpp)
target_link_libraries(hperf_symbols PUBLIC hperf_names
  PRIVATE hperf_support fmt::fmt LibLZMA::LibLZMA PkgConfig::libdw Threads::Threads ${CMAKE_DL_LIBS}
          ${DEFLATE_LIBRARY} ${IBERTY_LIBRARY} ${ZSTD_LIBRARY})

# Of LLVM only the demangler is linked. Debian's llvm-N-dev and other distributions keep each release in a folder.
function(hperf_reads_clang_18 result library)
  cmake_path(GET library PARENT_PATH folder)
  set(nodes ${folder}/../include/llvm/Demangle/ItaniumNodes.def)
  if(EXISTS ${nodes})
    file(STRINGS ${nodes} constraints REGEX ConstrainedTypeTemplateParamDecl)
  endif()
  if(NOT constraints)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
file(GLOB llvm_folders /usr/lib/llvm-*/lib /usr/lib/llvm/*/lib* /usr/lib64/llvm*/lib*)
list(SORT llvm_folders COMPARE NATURAL ORDER DESCENDING)
find_library(HPERF_LLVM_DEMANGLER libLLVMDemangle.a HINTS ${llvm_folders} VALIDATOR hperf_reads_clang_18)
if(HPERF_LLVM_DEMANGLER)
  get_filename_component(llvm_headers ${HPERF_LLVM_DEMANGLER}/../../include ABSOLUTE)
  target_sources(hperf_symbols PRIVATE llvm_demangler.cpp)
  target_include_directories(hperf_symbols SYSTEM PRIVATE ${llvm_headers})
  target_link_libraries(hperf_symbols PRIVATE ${HPERF_LLVM_DEMANGLER})
else()
  message(WARNING "Without the static libraries of LLVM 18 or later, some templates that clang 18 or later compiled "
                  "will keep their mangled names")
  target_sources(hperf_symbols PRIVATE no_llvm_demangler.cpp)
endif()
