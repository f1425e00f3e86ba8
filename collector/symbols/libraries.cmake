# What collector/symbols needs.
find_package(LibLZMA REQUIRED)
pkg_check_modules(libdw REQUIRED IMPORTED_TARGET libdw libelf)
find_library(IBERTY_LIBRARY iberty REQUIRED)
# hperf starts at every profiled process's exit, and each shared library slows that.
find_library(DEFLATE_LIBRARY NAMES libdeflate.a deflate REQUIRED)
find_library(ZSTD_LIBRARY NAMES libzstd.a zstd REQUIRED)

target_link_libraries(hperf_model
  PRIVATE LibLZMA::LibLZMA PkgConfig::libdw ${CMAKE_DL_LIBS} ${DEFLATE_LIBRARY} ${IBERTY_LIBRARY} ${ZSTD_LIBRARY})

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
  set(unused_demangler no_llvm_demangler.cpp)
  target_include_directories(hperf_model SYSTEM PRIVATE ${llvm_headers})
  target_link_libraries(hperf_model PRIVATE ${HPERF_LLVM_DEMANGLER})
else()
  message(WARNING "Without the static libraries of LLVM 18 or later, some templates that clang 18 or later compiled "
                  "will keep their mangled names")
  set(unused_demangler llvm_demangler.cpp)
endif()
set_source_files_properties(symbols/${unused_demangler} PROPERTIES HEADER_FILE_ONLY ON)
