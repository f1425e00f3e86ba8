// Stands in for hperf, which is not built for the guest. Asked for hook sites, it gives the answer that the host has
// left in the file ANSWER, or else prints the question.
#include <stdio.h>
#include <string.h>

#ifndef ANSWER
#define ANSWER "answer"
#endif

int main(int count, char** arguments) {
  enum { kNotStarted = 127 };
  if (count != 5 || strcmp(arguments[1], "sites") != 0) return kNotStarted;
  FILE* answer = fopen(ANSWER, "r");
  if (answer == NULL) {
    fprintf(stderr, "@sites %s %s\n", arguments[3], arguments[4]);
    return kNotStarted;
  }
  for (int byte = 0; (byte = getc(answer)) != EOF;) putchar(byte);
}
