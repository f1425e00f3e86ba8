#include <pthread.h>
#include <stdlib.h>

void use_library(void);

void* worker(void* unused) { return unused; }

int main(void) {
  pthread_t thread;
  use_library();
  pthread_create(&thread, NULL, worker, NULL);
  pthread_join(thread, NULL);
  quick_exit(2);
}
