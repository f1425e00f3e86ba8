// Stands before the installed libunwind as one of another version would, under the same name.
// LOAD_OFFSET says whether its unw_dyn_info_t has that field. With BROKEN it loads, but finds nothing.
#include <dlfcn.h>
#include <libunwind.h>
#include <stdlib.h>
#include <string.h>

#ifndef REAL_LIBRARY
#define REAL_LIBRARY ""
#define LOAD_OFFSET 1
#define BROKEN 0
#endif

#define TEXT(name) #name
#define SYMBOL(name) TEXT(name)
#define REAL(name) ((__typeof__(&(name)))dlsym(real, SYMBOL(name)))
#define search_table UNW_OBJ(dwarf_search_unwind_table)

enum { kCallbacksOfOldVersions = 8, kCallbacksOfNewVersions = 11, kWordsBeforeLoadOffset = 6 };

static void* real;

unw_addr_space_t unw_create_addr_space(unw_accessors_t* accessors, int byte_order) {
  for (int callback = kCallbacksOfOldVersions; callback < kCallbacksOfNewVersions; ++callback) {
    if (((void**)accessors)[callback] != NULL) abort();
  }
  real = dlopen(REAL_LIBRARY, RTLD_NOW);
  return REAL(unw_create_addr_space)(accessors, byte_order);
}

int unw_init_remote(unw_cursor_t* cursor, unw_addr_space_t space, void* argument) {
  return REAL(unw_init_remote)(cursor, space, argument);
}

int unw_step(unw_cursor_t* cursor) { return REAL(unw_step)(cursor); }

int unw_get_reg(unw_cursor_t* cursor, int number, unw_word_t* value) {
  return REAL(unw_get_reg)(cursor, number, value);
}

int search_table(unw_addr_space_t space, unw_word_t ip, unw_word_t* theirs, unw_proc_info_t* info, int rules,
                 void* argument) {
  unw_dyn_info_t ours = {0};
  memcpy(&ours, theirs, kWordsBeforeLoadOffset * sizeof *theirs);
  memcpy(&ours.u.rti, theirs + kWordsBeforeLoadOffset + LOAD_OFFSET, sizeof ours.u.rti);
  return BROKEN ? -UNW_ENOINFO : REAL(search_table)(space, ip, (unw_word_t*)&ours, info, rules, argument);
}
