# Runs at the end of an installation. LD_PRELOAD finds a bare name in /usr/local/lib only through the loader's cache.
if(NOT "$ENV{DESTDIR}" STREQUAL "")
  return()
endif()

cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_PREFIX NORMALIZE OUTPUT_VARIABLE prefix)
cmake_path(ABSOLUTE_PATH hperf_libdir BASE_DIRECTORY ${prefix})
if(prefix MATCHES "^/usr(/local)?/?$")
  execute_process(COMMAND /sbin/ldconfig ERROR_QUIET)
  execute_process(COMMAND /sbin/ldconfig -p OUTPUT_VARIABLE known_libraries)
endif()
if(NOT known_libraries MATCHES "libagent\\.so")
  message(STATUS "The loader does not search ${hperf_libdir}. Use hperf record, give LD_PRELOAD the full path of "
                 "libagent.so, or add that folder to LD_LIBRARY_PATH.")
endif()
