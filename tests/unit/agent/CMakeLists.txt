# The agent again, with its debug checks. It finds its collector through the link beside it.
hperf_add_agent_core(hperf_checked_agent_core)
target_compile_definitions(hperf_checked_agent_core PUBLIC HPERF_DEBUG_CHECKS)
hperf_add_agent(hperf_checked_agent hperf_checked_agent_core ${PROJECT_BINARY_DIR}/checked)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/checked)
file(CREATE_LINK ../hperf ${PROJECT_BINARY_DIR}/checked/hperf SYMBOLIC)

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
hperf_add_test(agent_test LABEL agent SOURCES ${sources} LIBRARIES hperf_checked_agent_core hperf_counters)
