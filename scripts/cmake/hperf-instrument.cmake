# hperf_instrument(TARGET [EXCLUDE_FILES text...] [EXCLUDE_FUNCTIONS text...])
#
# Compiles TARGET with debug information and the function hooks, and gives it <hperf/probe.h>. gcc leaves out system
# headers, and any file or function whose name holds one of the texts. clang has no such lists; there the hooks go in
# after inlining, which leaves out nearly the same functions.
function(hperf_instrument target)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "EXCLUDE_FILES;EXCLUDE_FUNCTIONS")
  if(ARG_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "hperf_instrument takes one target, then EXCLUDE_FILES or EXCLUDE_FUNCTIONS; "
                        "it was also given: ${ARG_UNPARSED_ARGUMENTS}")
  endif()

  set(files /usr/include /usr/lib/gcc ${CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES} ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
  list(REMOVE_DUPLICATES files)
  list(APPEND files ${ARG_EXCLUDE_FILES})
  set(functions ${ARG_EXCLUDE_FUNCTIONS})

  set(gcc "$<OR:$<COMPILE_LANG_AND_ID:C,GNU>,$<COMPILE_LANG_AND_ID:CXX,GNU>>")
  set(clang "$<OR:$<COMPILE_LANG_AND_ID:C,Clang>,$<COMPILE_LANG_AND_ID:CXX,Clang>>")
  target_compile_options(${target} PRIVATE
    "$<$<OR:${gcc},${clang}>:-g>" "$<${gcc}:-finstrument-functions>" "$<${clang}:-finstrument-functions-after-inlining>")
  foreach(kind file function)
    if(NOT "${${kind}s}" STREQUAL "")
      list(TRANSFORM ${kind}s REPLACE "," "\\\\,")
      list(JOIN ${kind}s "," joined)
      string(REPLACE ">" "$<ANGLE-R>" joined "${joined}")
      target_compile_options(${target} PRIVATE "$<${gcc}:-finstrument-functions-exclude-${kind}-list=${joined}>")
    endif()
  endforeach()
  # As a property, because target_link_libraries would clash with a project that calls it without keywords.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES "$<BUILD_INTERFACE:hperf::probe>")
endfunction()
