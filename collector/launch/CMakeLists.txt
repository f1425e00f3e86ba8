file(RELATIVE_PATH libdir_from_bindir ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
hperf_add_layer(launch)
target_compile_definitions(hperf_launch PRIVATE HPERF_LIBDIR_FROM_BINDIR="${libdir_from_bindir}")
target_link_libraries(hperf_launch PUBLIC hperf_collect)
