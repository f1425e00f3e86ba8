#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void work(void) {
  volatile char buffer[6000];
  buffer[0] = 0;
  free(strdup("text"));
}
void* worker(void* last) {
  work();
  if (last != NULL) exit(3);
  return NULL;
}

int main(void) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN);
  for (int i = 0; i < 4; i++) {
    pthread_t thread;
    if (pthread_create(&thread, &attributes, worker, i == 3 ? &attributes : NULL) != 0) puts("no thread");
    pthread_join(thread, NULL);
  }
}
