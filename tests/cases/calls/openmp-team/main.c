#include <stdio.h>

long square(long number) { return number * number; }

int main(void) {
  long sum = 0;
#pragma omp parallel for reduction(+ : sum) num_threads(4)
  for (long i = 0; i < 4000; i++) sum += square(i);
  printf("%ld\n", sum);
}
