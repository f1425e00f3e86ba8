#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static void (*volatile release)(void*) = free;
void* kept;

void* copy_twice(void* text) {
  release(strdup(text));
  return kept = strdup(text);
}

// Whether a new key has no value, as POSIX promises.
int plugin_run(void) {
  pthread_key_t key;
  pthread_t thread;
  pthread_key_create(&key, NULL);
  pthread_create(&thread, NULL, copy_twice, "four");
  pthread_join(thread, NULL);
  return pthread_getspecific(key) == NULL;
}
