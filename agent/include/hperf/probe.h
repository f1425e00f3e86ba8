// Probes for C and C++: ticks, named scopes, an on/off switch, and reports from interpreters and pools.
//
// There is nothing to link. Without the agent every probe does nothing and returns 0. With -DHPERF_DISABLE the probes
// leave no code, and their arguments are not evaluated. See docs/probes.md.
#ifndef HPERF_PROBE_H
#define HPERF_PROBE_H

#include <stddef.h>
#include <stdint.h>

// The ring holds this many of the newest ticks, open or ended.
#define HPERF_TICK_CAPACITY 65536

// NOLINTBEGIN(modernize-*, readability-identifier-naming): this header is C too.
typedef uint64_t hperf_tick;

typedef struct hperf_tick_record {
  const char* tag;    // the pointer that hperf_tick_start got
  uint64_t start_ns;  // wall-clock time, as in the reports
  uint64_t end_ns;
  uint64_t sequence;  // from 1, in the order of the starts
} hperf_tick_record;

// What the agent exports as `hperf_probe_table`. Later versions only add members at the end.
struct hperf_probes {
  size_t size;
  void (*set_enabled)(int enabled);
  int (*is_active)(void);
  hperf_tick (*tick_start)(const char* tag);
  int (*tick_end)(hperf_tick tick);
  size_t (*tick_count)(void);
  size_t (*tick_drain)(hperf_tick_record* records, size_t room);
  void (*scope_enter)(const char* name, const char* label);
  void (*scope_leave)(const char* name);
  void (*mem_alloc)(const void* block, size_t size);
  void (*mem_free)(const void* block);
  int (*write_report)(const char* prefix);
};

#if defined(HPERF_DISABLE)

// The arguments still count as used. A statement expression draws no warning when its value is dropped.
#define HPERF_IGNORE_(argument) ((void)(0 && ((void)(argument), 0)))
#define HPERF_ZERO_(type, ignored) \
  __extension__({                  \
    (ignored);                     \
    (type)0;                       \
  })

#define hperf_enable() ((void)0)
#define hperf_disable() ((void)0)
#define hperf_is_active() HPERF_ZERO_(int, (void)0)
#define hperf_tick_start(tag) HPERF_ZERO_(hperf_tick, HPERF_IGNORE_(tag))
#define hperf_tick_end(tick) HPERF_ZERO_(int, HPERF_IGNORE_(tick))
#define hperf_tick_count() HPERF_ZERO_(size_t, (void)0)
#define hperf_tick_drain(records, room) HPERF_ZERO_(size_t, HPERF_IGNORE_(((void)(records), room)))
#define hperf_scope_enter(name, label) HPERF_IGNORE_(((void)(name), label))
#define hperf_scope_leave(name) (HPERF_IGNORE_(name))
#define hperf_report_func_enter(name) (HPERF_IGNORE_(name))
#define hperf_report_func_leave(name) (HPERF_IGNORE_(name))
#define hperf_report_mem_alloc(block, size) HPERF_IGNORE_(((void)(block), size))
#define hperf_report_mem_free(block) (HPERF_IGNORE_(block))
#define hperf_write_report(prefix) HPERF_ZERO_(int, HPERF_IGNORE_(prefix))
#define HPERF_LABELLED_SCOPE(name, label) hperf_scope_enter(name, label)

#elif !defined(HPERF_BUILDING_AGENT)

#include <dlfcn.h>

#ifdef __cplusplus
#define HPERF_NULL_ nullptr
#define HPERF_TABLE_(pointer) static_cast<const hperf_probes*>(pointer)
#else
#define HPERF_NULL_ NULL
#define HPERF_TABLE_(pointer) ((const struct hperf_probes*)(pointer))
#endif

// Always inlined, so that the agent sees the caller's own frame and the probes never show as calls.
#define HPERF_PROBE_ static __inline__ __attribute__((always_inline, no_instrument_function, unused))
// Keeps the call before it from becoming a jump, which would hide the caller's frame.
#define HPERF_NO_TAIL_CALL_() __asm__ __volatile__("")

static __attribute__((noinline, no_instrument_function)) const struct hperf_probes* hperf_agent_(void) {
  static const struct hperf_probes* agent;
  static int searched;
  if (__atomic_load_n(&searched, __ATOMIC_ACQUIRE) == 0) {
    const void* found = dlsym(HPERF_NULL_, "hperf_probe_table");  // RTLD_DEFAULT, which plain C does not declare
    if (found == HPERF_NULL_) dlerror();
    __atomic_store_n(&agent, HPERF_TABLE_(found), __ATOMIC_RELAXED);
    __atomic_store_n(&searched, 1, __ATOMIC_RELEASE);
  }
  return __atomic_load_n(&agent, __ATOMIC_RELAXED);
}

// Searching at load makes the probes safe in signal handlers, and leaves a later dlerror() alone.
static __attribute__((constructor, no_instrument_function)) void hperf_find_agent_(void) { hperf_agent_(); }

// Switches all recording on or off, for every thread.
HPERF_PROBE_ void hperf_enable(void) {
  if (hperf_agent_()) hperf_agent_()->set_enabled(1);
}
HPERF_PROBE_ void hperf_disable(void) {
  if (hperf_agent_()) hperf_agent_()->set_enabled(0);
}
// 1 if the agent is there and recording.
HPERF_PROBE_ int hperf_is_active(void) { return hperf_agent_() ? hperf_agent_()->is_active() : 0; }

// Returns a handle, or 0 while nothing is recorded. `tag` must stay valid until its record has been drained.
HPERF_PROBE_ hperf_tick hperf_tick_start(const char* tag) {
  return hperf_agent_() ? hperf_agent_()->tick_start(tag) : 0;
}
// Any thread may end a tick. Returns 0 for a handle that is ended, overwritten or made up, and else 1.
HPERF_PROBE_ int hperf_tick_end(hperf_tick tick) { return hperf_agent_() ? hperf_agent_()->tick_end(tick) : 0; }
// The ended ticks that wait to be drained.
HPERF_PROBE_ size_t hperf_tick_count(void) { return hperf_agent_() ? hperf_agent_()->tick_count() : 0; }
// Moves up to `room` ended ticks into `records`, oldest first, and returns their number.
HPERF_PROBE_ size_t hperf_tick_drain(hperf_tick_record* records, size_t room) {
  return hperf_agent_() ? hperf_agent_()->tick_drain(records, room) : 0;
}

// Opens and closes a scope, which reports show like a function. Both texts are copied, and `label` may be null.
HPERF_PROBE_ void hperf_scope_enter(const char* name, const char* label) {
  if (hperf_agent_()) hperf_agent_()->scope_enter(name, label);
  HPERF_NO_TAIL_CALL_();
}
HPERF_PROBE_ void hperf_scope_leave(const char* name) {
  if (hperf_agent_()) hperf_agent_()->scope_leave(name);
  HPERF_NO_TAIL_CALL_();
}

// For an interpreter's own functions.
HPERF_PROBE_ void hperf_report_func_enter(const char* name) { hperf_scope_enter(name, HPERF_NULL_); }
HPERF_PROBE_ void hperf_report_func_leave(const char* name) { hperf_scope_leave(name); }

// For a pool's own blocks.
HPERF_PROBE_ void hperf_report_mem_alloc(const void* block, size_t size) {
  if (hperf_agent_()) hperf_agent_()->mem_alloc(block, size);
  HPERF_NO_TAIL_CALL_();
}
HPERF_PROBE_ void hperf_report_mem_free(const void* block) {
  if (hperf_agent_()) hperf_agent_()->mem_free(block);
}

// Writes a snapshot now, into a new subfolder of the run's folder whose name starts with `prefix`. Returns 1 if it did.
HPERF_PROBE_ int hperf_write_report(const char* prefix) {
  return hperf_agent_() ? hperf_agent_()->write_report(prefix) : 0;
}

HPERF_PROBE_ const char* hperf_open_scope_(const char* name, const char* label) {
  hperf_scope_enter(name, label);
  return name;
}
HPERF_PROBE_ void hperf_close_scope_(const char* const* name) { hperf_scope_leave(*name); }

#define HPERF_JOIN_(a, b) a##b
#define HPERF_UNIQUE_(count) HPERF_JOIN_(hperf_scope_, count)
// A scope up to the end of the enclosing block, however that is left. `name` must stay valid for as long.
#define HPERF_LABELLED_SCOPE(name, label)                                                             \
  const char* const HPERF_UNIQUE_(__COUNTER__) __attribute__((cleanup(hperf_close_scope_), unused)) = \
      hperf_open_scope_(name, label)

#endif

#define HPERF_SCOPE(name) HPERF_LABELLED_SCOPE(name, NULL)
// NOLINTEND(modernize-*, readability-identifier-naming)

#endif
