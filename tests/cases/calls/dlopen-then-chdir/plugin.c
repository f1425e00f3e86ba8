static int half(void) { return 21; }
int answer(void) { return half() + half(); }
