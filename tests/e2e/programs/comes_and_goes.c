// A server with a thread for each connection. Usage: comes_and_goes THREADS, where 0 is for ever.
// Each thread takes the same 16 paths, leaks one block in ten, and hands another on to be freed by the main thread.
#define _GNU_SOURCE
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void* leaked;

void parse_map(int depth);
void parse_list(int depth) {
  if (depth > 0) parse_list(depth - 1), parse_map(depth - 1);
}
void parse_map(int depth) {
  if (depth > 0) parse_list(depth - 1), parse_map(depth - 1);
}

void* serve(void* argument) {
  const long number = (long)argument;
  pthread_setname_np(pthread_self(), number % 2 == 0 ? "even" : "odd");
  parse_list(3);
  if (number % 10 == 0) leaked = malloc(7);
  return malloc(100 + number % 3 * 100);
}

int main(int count, char** arguments) {
  enum { kHeld = 500 };
  static void* replies[kHeld];
  const long threads = atol(arguments[1]);
  for (long number = 0; threads == 0 || number < threads; number++) {
    pthread_t thread;
    free(replies[number % kHeld]);
    if (pthread_create(&thread, NULL, serve, (void*)number) != 0) return 1;
    pthread_join(thread, &replies[number % kHeld]);
    if (threads == 0 && number == 11000 && write(STDOUT_FILENO, "\n", 1) != 1) return 1;
  }
  for (int index = 0; index < kHeld; index++) free(replies[index]);
}
