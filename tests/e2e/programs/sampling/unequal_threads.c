// Four threads run side by side, each with its own amount of work. One is a C11 thread, and one mostly sleeps.
#include <threads.h>

#include "../truth.h"

APART void encode(void) { SPIN(530); }
APART void resize(void) { SPIN(260); }
APART void upload(void) { SPIN(160); }
APART void heartbeat(void) { SPIN(25); }

void* encoder(void* unused) {
  pthread_setname_np(pthread_self(), "encoder");
  TELL_CPU("encode", encode());
  return unused;
}

void* resizer(void* unused) {
  TELL_CPU("resize", resize());
  return unused;
}

int uploader(void* unused) {
  TELL_CPU("upload", upload());
  return unused != NULL;
}

int main(void) {
  pthread_t first, second;
  thrd_t third;
  CHECK(pthread_create(&first, NULL, encoder, NULL) == 0 && pthread_create(&second, NULL, resizer, NULL) == 0);
  CHECK(thrd_create(&third, uploader, NULL) == thrd_success);
  for (int beat = 0; beat < 12; beat++) {
    TELL_CPU("heartbeat", heartbeat());
    usleep(100000);
  }
  CHECK(pthread_join(first, NULL) == 0 && pthread_join(second, NULL) == 0 && thrd_join(third, NULL) == thrd_success);
}
