// Mixes the standard calls with tcmalloc's own.
#include <gperftools/tcmalloc.h>

#include <cstdlib>
#include <new>

void own_free() {
  tc_free(malloc(100));
  tc_free_sized(malloc(200), 200);
  tc_delete(operator new(300));
}

void own_alloc() {
  void* aligned = nullptr;
  if (tc_posix_memalign(&aligned, 64, 1000) != 0) abort();
  free(aligned);
  free(tc_realloc(tc_calloc(10, 200), 4000));
  operator delete(tc_new(8000));
}

void* after_failure() {
  try {
    return tc_new(size_t{1} << 62);
  } catch (const std::bad_alloc&) {
    return tc_malloc(60);
  }
}

int main() {
  own_free();
  own_alloc();
  return after_failure() == nullptr;
}
