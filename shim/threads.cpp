// Starting and naming threads.
#include "agent/base/next.h"
#include "agent/hooks/lifetime.h"
#include "agent/hooks/thread_start.h"
#include "shim/export.h"

extern "C" {

HPERF_EXPORT int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*function)(void*),
                                void* argument) noexcept {
  return hperf::agent::start_thread(thread, attributes, function, argument);
}

HPERF_EXPORT int thrd_create(thrd_t* thread, thrd_start_t function, void* argument) {
  return hperf::agent::start_c11_thread(thread, function, argument);
}

HPERF_EXPORT int pthread_setname_np(pthread_t thread, const char* name) noexcept {
  const int error = hperf::agent::next().pthread_setname_np(thread, name);
  if (error == 0) hperf::agent::note_thread_name(thread, name);
  return error;
}
}
