// Names that are hard to find or to tell apart, and functions whose end is hard to see.
#include <unistd.h>

namespace archive::storage::detail {

volatile int sink;

template <typename Key, typename Value>
struct LruCache {
  static void lookup(Key /*key*/) { sink = sizeof(Value); }
};

struct Options {
  int depth = 0;
};

void with_default(Options options = {},  //
                  int more = 0) {
  sink = options.depth + more;
  sink = 101;
}

void with_comment() {
  /* a stray
}
  */
  sink = '}';  // }
  sink = 102;
}

void pong(int left);

void ping(int left) {
  if (left > 0) pong(left - 1);
  if (left == 0) usleep(20'000);
}

void pong(int left) { ping(left); }

}  // namespace archive::storage::detail

int main() {
  using namespace archive::storage::detail;
  LruCache<int, long>::lookup(1);
  LruCache<int, char>::lookup(1);
  with_default();
  with_comment();
  ping(5);
}
