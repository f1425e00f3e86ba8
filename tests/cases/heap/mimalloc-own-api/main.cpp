// Mixes the standard calls with mimalloc's own, some of which are built on others.
#include <mimalloc.h>

#include <cstdlib>

void own_free() {
  mi_free(malloc(100));
  mi_free_size(malloc(200), 200);
  mi_free(operator new(300));
}

void own_alloc() {
  free(mi_zalloc_aligned(1000, 64));
  free(mi_reallocn(mi_calloc(10, 200), 40, 100));
  operator delete(mi_new(8000));
  free(mi_strdup("123456789"));
}

void replaced_libc_function() { free(reallocarray(malloc(10), 100, 100)); }

void destroyed_heap() {
  mi_heap_t* heap = mi_heap_new();
  if (mi_heap_malloc(heap, 500) == nullptr) abort();
  mi_heap_destroy(heap);
}

void* own_leak() { return mi_malloc(60); }

int main() {
  own_free();
  own_alloc();
  replaced_libc_function();
  destroyed_heap();
  return own_leak() == nullptr;
}
