// A thread is attached before its first instruction, so that it is seen even if it never reaches a hook.
#pragma once

#include <pthread.h>
#include <threads.h>

namespace hperf::agent {

int start_thread(pthread_t* thread, const pthread_attr_t* attributes, void* (*function)(void*), void* argument);
int start_c11_thread(thrd_t* thread, thrd_start_t function, void* argument);

}  // namespace hperf::agent
