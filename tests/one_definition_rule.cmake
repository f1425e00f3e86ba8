# gcc compares the definitions of each type when it links for LTO. These objects hold their LTO form beside the usual
# code, and the link stops before it would generate any, so the check is nearly free and the programs stay as they are.
function(hperf_add_odr_test name)
  foreach(target IN LISTS ARGN)
    target_compile_options(${target} PRIVATE -flto -ffat-lto-objects)
    target_link_options(${target} PUBLIC -fno-lto)
    list(APPEND objects $<TARGET_OBJECTS:${target}>)
  endforeach()
  add_test(NAME ${name} COMMAND_EXPAND_LISTS
           COMMAND ${CMAKE_CXX_COMPILER} -flto -Werror=odr -r -flinker-output=rel ${objects} -o ${name}.o)
endfunction()

function(hperf_list_compiled_targets result folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(NOT type MATCHES "INTERFACE|UTILITY")
      list(APPEND ${result} ${target})
    endif()
  endforeach()
  get_directory_property(subfolders DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(subfolder IN LISTS subfolders)
    hperf_list_compiled_targets(${result} ${subfolder})
  endforeach()
  return(PROPAGATE ${result})
endfunction()

hperf_list_compiled_targets(collector_targets ${PROJECT_SOURCE_DIR}/collector)
hperf_add_odr_test(odr.collector ${collector_targets})

# The check must be able to fail.
add_library(hperf_defined_twice OBJECT)
set_target_properties(hperf_defined_twice PROPERTIES UNITY_BUILD OFF)
foreach(type int long)
  file(CONFIGURE OUTPUT twice_${type}.cpp
       CONTENT "struct Twice { @type@ value; };\nlong read_@type@(Twice* twice) { return twice->value; }\n")
  target_sources(hperf_defined_twice PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/twice_${type}.cpp)
endforeach()
hperf_add_odr_test(odr.finds_a_type_defined_twice hperf_defined_twice)
set_tests_properties(odr.finds_a_type_defined_twice PROPERTIES PASS_REGULAR_EXPRESSION "Twice.*-Werror=odr")
