#include <stdlib.h>

void tick(void) {}

int main(void) {
  tick();
  const int status = system("rm -rf ../out");
  tick();
  return status;
}
