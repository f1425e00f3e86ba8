#include <coroutine>
#include <cstdio>

struct Numbers {
  struct promise_type {
    int value = 0;
    Numbers get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(int next) {
      value = next;
      return {};
    }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<promise_type> handle;
};

int square(int number) { return number * number; }
Numbers squares() {
  for (int i = 0; i < 30; i++) co_yield square(i);
}
void consume(int value) { std::printf("%d\n", value); }
void summarise() {}
void drain(Numbers numbers) {
  for (numbers.handle.resume(); !numbers.handle.done(); numbers.handle.resume())
    consume(numbers.handle.promise().value);
  numbers.handle.destroy();
}

int main() {
  drain(squares());
  summarise();
}
