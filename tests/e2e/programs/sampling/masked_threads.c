// Every thread blocks every signal, each in another way, and finds its mask as it set it and nothing pending.
#include "../truth.h"

static sigset_t all;

APART void masked_itself(void) { SPIN(200); }
APART void masked_by_attribute(void) { SPIN(200); }
APART void masked_by_birth(void) { SPIN(200); }
APART void masked_main(void) { SPIN(200); }

void check_mask(void) {
  sigset_t mask, pending;
  CHECK(pthread_sigmask(SIG_BLOCK, NULL, &mask) == 0 && sigpending(&pending) == 0);
  for (int number = 1; number <= SIGRTMAX; number++) {
    if (number != SIGKILL && number != SIGSTOP) CHECK(sigismember(&mask, number) == sigismember(&all, number));
    CHECK(sigismember(&pending, number) != 1);
  }
}

void* first(void* unused) {
  CHECK(pthread_sigmask(SIG_SETMASK, &all, NULL) == 0);
  TELL_CPU("masked_itself", masked_itself());
  check_mask();
  return unused;
}

void* second(void* unused) {
  TELL_CPU("masked_by_attribute", masked_by_attribute());
  check_mask();
  return unused;
}

void* third(void* unused) {
  TELL_CPU("masked_by_birth", masked_by_birth());
  check_mask();
  return unused;
}

int main(void) {
  pthread_t threads[3];
  pthread_attr_t masked;
  sigfillset(&all);
  CHECK(pthread_attr_init(&masked) == 0 && pthread_attr_setsigmask_np(&masked, &all) == 0);
  CHECK(pthread_create(&threads[0], NULL, first, NULL) == 0);
  CHECK(pthread_create(&threads[1], &masked, second, NULL) == 0);
  CHECK(sigprocmask(SIG_BLOCK, &all, NULL) == 0);
  CHECK(pthread_create(&threads[2], NULL, third, NULL) == 0);
  TELL_CPU("masked_main", masked_main());
  check_mask();
  for (int i = 0; i < 3; i++) CHECK(pthread_join(threads[i], NULL) == 0);
}
