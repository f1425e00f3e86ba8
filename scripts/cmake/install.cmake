# The installed tree names no absolute path, so it can be moved.
include(CMakePackageConfigHelpers)
set(scripts ${PROJECT_SOURCE_DIR}/scripts)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/hperf)

install(TARGETS hperf_agent hperf_measure hperf_probe EXPORT hperf INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/agent/include/hperf TYPE INCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/README.md TYPE DOC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples TYPE DOC)

if(TARGET hperf)
  install(TARGETS hperf EXPORT hperf)
  install(TARGETS hperf_http DESTINATION ${CMAKE_INSTALL_LIBDIR})
  install(PROGRAMS ${scripts}/hperf-view TYPE BIN)
endif()

if(TARGET hperf AND NOT CMAKE_CROSSCOMPILING)
  set(share ${PROJECT_BINARY_DIR}/share)
  file(MAKE_DIRECTORY ${share})
  add_custom_command(OUTPUT ${share}/hperf.1.gz ${share}/hperf
    COMMAND hperf describe man > ${share}/hperf.1
    COMMAND gzip -9nf ${share}/hperf.1
    COMMAND hperf describe bash > ${share}/hperf
    DEPENDS hperf COMMENT "Writing the man page and the bash completion" VERBATIM)
  add_custom_target(hperf_manual ALL DEPENDS ${share}/hperf.1.gz ${share}/hperf)
  foreach(name hperf hperf-view)
    install(FILES ${share}/hperf.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 RENAME ${name}.1.gz)
    install(FILES ${share}/hperf DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME ${name})
  endforeach()
endif()

install(EXPORT hperf NAMESPACE hperf:: FILE hperf-targets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(hperf-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${scripts}/cmake/hperf-config.cmake ${scripts}/cmake/hperf-instrument.cmake
              ${PROJECT_BINARY_DIR}/hperf-config-version.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH headers_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
foreach(name hperf hperf-measure)
  configure_file(${scripts}/cmake/${name}.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

install(CODE "set(hperf_libdir \"${CMAKE_INSTALL_LIBDIR}\")")
install(SCRIPT ${scripts}/cmake/register-agent.cmake)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The hperf developers")
set(CPACK_PACKAGE_DESCRIPTION "Records a program's CPU time, waits, heap and calls under LD_PRELOAD=libagent.so,
and shows them as tables, as an offline web page, or in other tools' formats.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The agent loads it at run time, where dpkg-shlibdeps cannot see it.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libcapstone4, libunwind8")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS xdg-utils)
include(CPack)
