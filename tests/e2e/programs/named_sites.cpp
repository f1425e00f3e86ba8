// Each allocation has a size of its own, and a comment marks each line that a test looks for.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>

extern "C" int in_library(int value);

void* volatile kept;

namespace store {

[[gnu::always_inline, gnu::no_instrument_function]] static inline void inlined_helper() {
  kept = std::malloc(1001);  // malloc
  kept = nullptr;
}

[[gnu::noinline, gnu::no_instrument_function]] static void plain_helper() {
  inlined_helper();  // inlined call
  kept = nullptr;
}

[[gnu::always_inline]] inline void inlined_everywhere() {  // definition
  plain_helper();                                          // plain call
  kept = new char[1002];                                   // new
}

}  // namespace store

int main() {
  store::inlined_everywhere();
  const auto copy = [](size_t length) {  // lambda
    kept = strdup(std::string(length, 'x').c_str());
  };
  copy(1100);
  std::printf("%d\n", in_library(1));
}
