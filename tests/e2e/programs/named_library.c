static int doubled(int value) { return 2 * value; }

int in_library(int value) { return doubled(value); }
