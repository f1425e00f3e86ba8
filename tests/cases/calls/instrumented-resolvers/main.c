#include <stdio.h>

int library_sum(int a, int b);

static int plain_product(int a, int b) { return a * b; }
static void* choose_product(void) { return plain_product; }
int product(int a, int b) __attribute__((ifunc("choose_product")));

int main(void) { printf("%d %d\n", product(3, 4), library_sum(3, 4)); }
