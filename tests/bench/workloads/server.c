// Calls and allocations beside a standing heap. Each request replaces a random entry of a cache.
// Usage: server [megabytes [requests]]
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ENTRY_BYTES = 500, FIELDS = 20 };

__attribute__((noinline)) uint64_t mix(uint64_t state) { return state * 6364136223846793005U + 1; }
__attribute__((noinline)) uint64_t parse_field(uint64_t state) { return mix(state) ^ 1; }

__attribute__((noinline)) char* make_entry(uint64_t state) {
  return memset(malloc(ENTRY_BYTES), (int)state, ENTRY_BYTES);
}

__attribute__((noinline)) uint64_t serve(char** cache, long entries, uint64_t state) {
  for (int field = 0; field < FIELDS; field++) state = parse_field(state) + field;
  char** slot = &cache[(state >> 20) % entries];
  free(*slot);
  *slot = make_entry(state);
  return state;
}

int main(int argc, char** argv) {
  const long entries = (argc > 1 ? atol(argv[1]) : 20) * 1000000 / ENTRY_BYTES;
  char** cache = calloc(entries, sizeof *cache);
  for (long entry = 0; entry < entries; entry++) cache[entry] = make_entry(entry);
  uint64_t state = 1;
  for (long request = argc > 2 ? atol(argv[2]) : 1000000; request > 0; request--) state = serve(cache, entries, state);
  printf("%d\n", (int)state);
}
