// Threads walk at random through rooms that call each other, compute, allocate, lock and sleep. Usage: maze SEED
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

enum { kRooms = 6, kWalks = 30, kDeepest = 7, kHeld = 8, kMostThreads = 3 };

static pthread_mutex_t door_lock = PTHREAD_MUTEX_INITIALIZER;
static __thread unsigned seed;
static __thread void* held[kHeld];
static __thread volatile unsigned sink;
static void (*rooms[kRooms])(int);

// A macro, so that the work is each room's own.
#define ROOM(name)                                                                   \
  static void name(int depth) {                                                      \
    for (int turn = rand_r(&seed) % 900000; turn > 0; turn--) sink += turn;          \
    void** block = &held[rand_r(&seed) % kHeld];                                     \
    if (rand_r(&seed) % 8 != 0) free(*block);                                        \
    *block = malloc(1 + rand_r(&seed) % 3000);                                       \
    if (rand_r(&seed) % 10 == 0) {                                                   \
      pthread_mutex_lock(&door_lock);                                                \
      usleep(1500);                                                                  \
      pthread_mutex_unlock(&door_lock);                                              \
    }                                                                                \
    for (int doors = depth < kDeepest ? rand_r(&seed) % 3 : 0; doors > 0; doors--) { \
      rooms[rand_r(&seed) % kRooms](depth + 1);                                      \
    }                                                                                \
  }

ROOM(room_a)
ROOM(room_b)
ROOM(room_c)
ROOM(room_d)
ROOM(room_e)
ROOM(room_f)

static void (*rooms[kRooms])(int) = {room_a, room_b, room_c, room_d, room_e, room_f};

static void* wander(void* first_seed) {
  seed = (unsigned)(long)first_seed;
  for (int walk = 0; walk < kWalks; walk++) rooms[rand_r(&seed) % kRooms](0);
  return NULL;
}

int main(int argc, char** argv) {
  const long first_seed = atol(argv[argc - 1]);
  const long count = 1 + first_seed % kMostThreads;
  pthread_t threads[kMostThreads];
  for (long at = 0; at < count; at++) pthread_create(&threads[at], NULL, wander, (void*)(first_seed * 10 + at));
  for (long at = 0; at < count; at++) pthread_join(threads[at], NULL);
}
