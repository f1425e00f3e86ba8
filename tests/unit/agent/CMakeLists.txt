set(agent ${PROJECT_SOURCE_DIR}/agent)
hperf_add_test(agent_test LABEL agent SOURCES clock_test.cpp heap_test.cpp
  ${agent}/base/brief_lock.cpp ${agent}/base/memory.cpp ${agent}/base/own_mappings.cpp
  ${agent}/heap/block_table.cpp ${agent}/heap/site_cache.cpp)
