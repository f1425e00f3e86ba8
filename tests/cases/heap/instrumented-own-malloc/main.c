#include <stdio.h>
#include <string.h>

static _Alignas(16) char pool[1 << 22];
static size_t used;

void* malloc(size_t size) {
  size_t* block = (size_t*)(pool + used);
  used += 16 + (size + 15) / 16 * 16;
  *block = size;
  return block + 2;
}
void free(void* block) {}
void* calloc(size_t count, size_t size) { return malloc(count * size); }
void* realloc(void* block, size_t size) {
  const size_t old_size = block != NULL ? ((size_t*)block)[-2] : 0;
  return memcpy(malloc(size), block != NULL ? block : "", old_size < size ? old_size : size);
}

void work(void) { puts(strcpy(malloc(8), "text")); }

int main(void) { work(); }
