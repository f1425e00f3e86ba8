// Hot, tiny functions in the situation that the first argument names. Prints what they computed.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline))
#define UNTRACED __attribute__((no_instrument_function))

#ifndef REQUESTS
#define REQUESTS 200
#endif

enum { ROUNDS = 5000, THREADS = 4 };

static inline unsigned inlined(unsigned x) { return x ^ x >> 7; }
APART unsigned tiny(unsigned x) { return inlined(x) * 2654435761U + 1; }
APART void tiny_tail(unsigned* x) { *x += 3; }  // gcc jumps to its exit hook
APART unsigned descend(unsigned x, int depth) { return depth > 0 ? descend(tiny(x), depth - 1) ^ 5 : x; }
APART void cold(void) { __asm__ volatile(""); }

APART unsigned request(unsigned x) {
  for (int i = 0; i < ROUNDS; i++) {
    x = descend(inlined(x), i % 3);
    tiny_tail(&x);
  }
  cold();
  return x;
}

APART void* serve(void* result) {
  for (int i = 0; i < REQUESTS; i++) *(unsigned*)result = request(*(unsigned*)result);
  return NULL;
}

// One child is forked while the hooks are being taken out, and one after that.
APART unsigned with_threads_and_forks(void) {
  pthread_t threads[THREADS];
  unsigned results[THREADS] = {0, 1, 2, 3}, sum = 0;
  for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, serve, &results[i]);
  for (int turn = 0; turn < 2; turn++) {
    int status = 0;
    if (fork() == 0) {
      serve(&sum);
      _exit((int)(sum % 100));
    }
    for (int i = 0; i < THREADS && turn == 0; i++) pthread_join(threads[i], NULL);
    wait(&status);
    sum += status;
  }
  for (int i = 0; i < THREADS; i++) sum += results[i];
  return sum;
}

// Each is likely to get the address of the one before.
APART unsigned with_plugins(char** paths) {
  unsigned x = 1;
  for (; *paths != NULL; paths++) {
    void* plugin = dlopen(*paths, RTLD_NOW);
    unsigned (*work)(unsigned) = (unsigned (*)(unsigned))dlsym(plugin, "work");
    for (int i = 0; i < REQUESTS; i++) x = work(x);
    dlclose(plugin);
  }
  return x;
}

static jmp_buf back;
APART void maybe_jump(int i) {
  if (i % 100 == 99) longjmp(back, 1);
}
APART unsigned jumping(void) {
  static volatile unsigned turn;
  turn = 0;
  setjmp(back);
  while (turn < ROUNDS) maybe_jump((int)turn++);
  cold();
  return turn;
}

UNTRACED static long cpu_microseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

APART void lookup(long microseconds) {
  if (microseconds == 0) return;
  for (const long end = cpu_microseconds() + microseconds; cpu_microseconds() < end;) continue;
}
APART void receive(long microseconds) {
  if (microseconds != 0) usleep(microseconds);
}
APART void forward(long microseconds) { lookup(microseconds); }

APART void phase(void (*function)(long), long calls, long microseconds) {
  static volatile unsigned x;
  for (long i = 0; i < calls; i++) {
    function(microseconds);
    x = tiny(x);
  }
}

UNTRACED static int has_writable_code(void) {
  char line[512];
  int found = 0;
  FILE* maps = fopen("/proc/self/maps", "r");
  while (fgets(line, sizeof line, maps) != NULL) found |= strstr(line, " rwx") != NULL;
  fclose(maps);
  return found;
}

UNTRACED static unsigned checksum(const void* code) {
  unsigned sum = 0;
  for (int i = 0; i < 64; i++) sum = sum * 31 + ((const volatile unsigned char*)code)[i];
  return sum;
}

int main(int count, char** arguments) {
  const char* way = count > 1 ? arguments[1] : "serve";
  const unsigned code_at_start = checksum(tiny);
  unsigned result = 1;
  if (strcmp(way, "own-patches") == 0)
    mprotect((void*)((uintptr_t)tiny & -(uintptr_t)getpagesize()), 1, PROT_READ | PROT_WRITE | PROT_EXEC);

  if (strcmp(way, "threads") == 0) {
    result = with_threads_and_forks();
  } else if (strcmp(way, "plugins") == 0) {
    result = with_plugins(arguments + 2);
  } else if (strcmp(way, "jumps") == 0) {
    for (int i = 0; i < REQUESTS; i++) result += jumping();
  } else if (strcmp(way, "was-slow") == 0) {
    phase(forward, 3, 3000);
    phase(forward, 200000, 0);
  } else if (strcmp(way, "turns-slow") == 0 || strcmp(way, "starts-waiting") == 0) {
    void (*function)(long) = way[0] == 't' ? lookup : receive;
    phase(function, 200000, 0);
    phase(function, 60, 5000);
  } else {
    serve(&result);
  }
  printf("result %u, writable code %d\n", result, has_writable_code());
  if (checksum(tiny) != code_at_start) fputs("the code has changed\n", stderr);
}
