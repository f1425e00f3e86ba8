# The page in a real browser: one test for each file. `npm ci` in this folder installs what they need.
file(GLOB files CONFIGURE_DEPENDS *.test.js)
foreach(file ${files})
  cmake_path(GET file STEM name)
  add_test(NAME browser.${name} COMMAND node ${file})
  set_tests_properties(browser.${name} PROPERTIES LABELS browser TIMEOUT 900
                                                  ENVIRONMENT HPERF_BUILD=${PROJECT_BINARY_DIR})
endforeach()
