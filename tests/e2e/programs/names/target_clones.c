volatile int scale;

__attribute__((target_clones("default", "avx2", "sse4.2"))) int dot(int n) { return scale * n; }
__attribute__((target_clones("default", "arch=haswell"))) static int norm(int n) { return scale + n; }

int main(void) { return dot(1) + dot(2) + norm(0); }
