static int plain_sum(int a, int b) { return a + b; }
static void* choose_sum(void) { return plain_sum; }
static int sum(int a, int b) __attribute__((ifunc("choose_sum")));

int library_sum(int a, int b) { return sum(a, b); }
