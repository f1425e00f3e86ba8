// Builds a list of 61 MiB under a soft limit of 100 MiB on its address space.
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

void** head;

int add_node(void) {
  void** node = malloc(24);
  if (node == NULL) return 0;
  *node = head;
  head = node;
  return 1;
}

int main(void) {
  struct rlimit limit;
  getrlimit(RLIMIT_AS, &limit);
  limit.rlim_cur = 100 << 20;
  if (setrlimit(RLIMIT_AS, &limit)) return 2;
  int nodes = 0;
  while (nodes < 2000000 && add_node()) nodes++;
  while (head != NULL) {
    void** next = *head;
    free(head);
    head = next;
  }
  printf("%d nodes\n", nodes);
}
