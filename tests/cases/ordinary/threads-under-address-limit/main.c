// Keeps a million small blocks, and then lowers its limit to just above what it needs for a thread and a large block.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

void* newest;

void keep(void) {
  void** block = malloc(24);
  *block = newest;
  newest = block;
}

void* work(void* unused) { return unused; }

int main(void) {
  for (int count = 0; count < 1000000; count++) keep();
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 16 << 20);
  if (setrlimit(RLIMIT_AS, &(struct rlimit){80 << 20, 80 << 20}) != 0) return 1;
  pthread_t thread;
  const int has_block = malloc(8 << 20) != NULL, error = pthread_create(&thread, &attributes, work, NULL);
  printf("%d %d\n", has_block, error != 0 ? error : pthread_join(thread, NULL));
}
