// Locks through classes of its own, as most large programs do.
#include "../turns.h"

struct Mutex {
  pthread_mutex_t raw = PTHREAD_MUTEX_INITIALIZER;
  void Lock() { pthread_mutex_lock(&raw); }
  void Unlock() { pthread_mutex_unlock(&raw); }
} table_mutex;

struct MutexLock {
  MutexLock() { table_mutex.Lock(); }
  ~MutexLock() { table_mutex.Unlock(); }
};

APART void* compact(void* result) {
  const MutexLock held;
  reach(1);
  await(2);
  nap(100);
  return result;
}

APART int look_up(int key) {
  await(1);
  reach(2);
  const MutexLock held;
  return key;
}

int main() {
  pthread_t holder;
  pthread_create(&holder, nullptr, compact, nullptr);
  return look_up(0) + pthread_join(holder, nullptr);
}
