#include "agent/hooks/thread_start.h"

#include <cerrno>
#include <utility>

#include "agent/base/next.h"
#include "agent/hooks/heap_hooks.h"
#include "agent/leaks/thread_roots.h"
#include "agent/process/fork.h"
#include "agent/process/threads.h"
#include "agent/recording/recording_clock.h"
#include "agent/signals/alternate_stack.h"
#include "agent/signals/fault_mask.h"

namespace hperf::agent {
namespace {

// What a new thread is to do.
struct StartRequest {
  bool taken;
  void* function;
  size_t stack_size;
  bool brings_stack;
  format::Ticks made;
};

// A thread that finds none free is attached at its first hook.
StartRequest requests[1024];
void* arguments[std::size(requests)];  // apart, for the search for leaks

void*& argument_of(const StartRequest& request) { return arguments[&request - requests]; }

StartRequest* take_request() {
  for (StartRequest& request : requests) {
    if (!load_relaxed(request.taken) && atomic_replace(request.taken, false, true)) return &request;
  }
  return nullptr;
}

size_t stack_size_of(const pthread_attr_t* attributes) {
  pthread_attr_t defaults;
  pthread_attr_init(&defaults);
  size_t size = 0;
  pthread_attr_getstacksize(attributes != nullptr ? attributes : &defaults, &size);
  return size;
}

// Where none was given, the address comes out as 0 less the size.
bool brings_stack(const pthread_attr_t* attributes) {
  void* start = nullptr;
  size_t size = 0;
  return attributes != nullptr && pthread_attr_getstack(attributes, &start, &size) == 0 &&
         reinterpret_cast<uintptr_t>(start) + size != 0;
}

[[gnu::noinline]] std::pair<void*, void*> begin(StartRequest& request) {
  const std::pair work(request.function, std::exchange(argument_of(request), nullptr));
  note_thread_stack({pthread_self() - request.stack_size, request.stack_size});
  if (!request.brings_stack) note_stack_is_libcs();
  note_own_birth(request.made);
  store_release(request.taken, false);
  unblock_faults();
  const InsideAgent inside;
  current_thread();
  return work;
}

// It ends in a jump, so the thread's stack holds no frame of ours.
template <class Result>
Result run_request(void* request) {
  const auto [function, argument] = begin(*static_cast<StartRequest*>(request));
  return reinterpret_cast<Result (*)(void*)>(function)(argument);
}

// `create(function, argument)` returns 0 on success.
template <class Result, class Create>
int start(Result (*function)(void*), void* argument, const pthread_attr_t* attributes, Create create) {
  notice_fork();
  const size_t stack_size = stack_size_of(attributes);
  StartRequest* request = is_recording() ? take_request() : nullptr;
  if (request != nullptr) {
    request->function = reinterpret_cast<void*>(function);
    argument_of(*request) = argument;
    g_start_arguments = range_of_object(arguments);
    request->brings_stack = brings_stack(attributes);
    request->stack_size = stack_size;
    request->made = g_clock.now();
  }
  const auto attempt = [&] {
    return request != nullptr ? create(run_request<Result>, request) : create(function, argument);
  };
  const InheritableMask mask;
  int error = attempt();
  if (error != 0 && give_way_to(stack_size)) error = attempt();
  if (error != 0 && request != nullptr) {
    argument_of(*request) = nullptr;
    store_release(request->taken, false);
  }
  return error;
}

}  // namespace

int start_thread(pthread_t* thread, const pthread_attr_t* attributes, void* (*function)(void*), void* argument) {
  return start(function, argument, attributes,
               [&](auto first, void* given) { return next().pthread_create(thread, attributes, first, given); });
}

int start_c11_thread(thrd_t* thread, thrd_start_t function, void* argument) {
  return start(function, argument, nullptr,
               [&](auto first, void* given) { return next().thrd_create(thread, first, given); });
}

}  // namespace hperf::agent
