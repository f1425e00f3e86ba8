#include <pthread.h>

void fail() { throw 1; }
void* worker(void*) {
  fail();
  return nullptr;
}

int main() {
  pthread_t thread;
  pthread_create(&thread, nullptr, worker, nullptr);
  pthread_join(thread, nullptr);
}
