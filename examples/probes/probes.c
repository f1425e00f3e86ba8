// Every probe once. It runs with and without the agent, and needs no -finstrument-functions.
#include <hperf/probe.h>
#include <stdio.h>
#include <unistd.h>

static char pool[4096];

static void serve(int request) {
  char id[32];
  snprintf(id, sizeof id, "request %d", request);
  HPERF_LABELLED_SCOPE("serve", id);

  const hperf_tick query = hperf_tick_start("query");
  usleep(request == 2 ? 20000 : 1000);
  hperf_tick_end(query);

  // As an interpreter and its pool would report themselves.
  hperf_report_func_enter("script:render");
  hperf_report_mem_alloc(pool, 100);
  hperf_report_mem_free(pool);
  hperf_report_func_leave("script:render");
}

int main(void) {
  hperf_disable();
  serve(0);  // a warm-up, which is not recorded
  hperf_enable();
  for (int request = 1; request <= 3; request++) serve(request);

  hperf_tick_record records[8];
  printf("recording: %d, ticks: %zu\n", hperf_is_active(), hperf_tick_count());
  const size_t count = hperf_tick_drain(records, 8);
  for (size_t i = 0; i < count; i++) {
    printf("%s took %.1f ms\n", records[i].tag, (double)(records[i].end_ns - records[i].start_ns) / 1e6);
  }
  hperf_write_report("after-three");
}
