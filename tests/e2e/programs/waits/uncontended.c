// Two threads lock, post, write and read very often, each on objects of its own, so that none of it has to wait.
#include <semaphore.h>

#include "../turns.h"

APART void lock_often(void) {
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
  sem_t tokens;
  sem_init(&tokens, 0, 0);
  for (int i = 0; i < 3000000; i++) {
    CHECK(pthread_mutex_lock(&mutex) == 0 && pthread_mutex_unlock(&mutex) == 0);
    CHECK(pthread_rwlock_rdlock(&rwlock) == 0 && pthread_rwlock_unlock(&rwlock) == 0);
    CHECK(sem_post(&tokens) == 0 && sem_wait(&tokens) == 0);
  }
}

APART void pass_bytes(void) {
  int ends[2];
  char byte = 0;
  CHECK(pipe(ends) == 0);
  for (int i = 0; i < 300000; i++) CHECK(write(ends[1], &byte, 1) == 1 && read(ends[0], &byte, 1) == 1);
}

APART void rest(void) { CHECK(usleep(200000) == 0); }

void* worker(void* unused) {
  lock_often();
  TELL_WALL("pass_bytes", pass_bytes());
  TELL_WALL("rest", rest());
  return unused;
}

int main(void) {
  pthread_t other = start(worker);
  worker(NULL);
  pthread_join(other, NULL);
}
