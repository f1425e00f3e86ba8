// A server sets its title as many do: it moves the environment away and writes over the space that it and argv took.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern char** environ;

void set_title(char** argv, const char* title) {
  char** last = environ;
  while (last[1]) last++;
  size_t room = *last + strlen(*last) - argv[0];
  for (char** variable = environ; *variable; variable++) *variable = strdup(*variable);
  memset(argv[0], 0, room);
  snprintf(argv[0], room, "%s", title);
}

int main(int argc, char** argv) {
  set_title(argv, "server: idle");
  puts(argv[0]);
}
