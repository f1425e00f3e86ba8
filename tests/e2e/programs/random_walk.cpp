// Usage: random_walk SEED WALKS. Calls, allocates, throws and jumps at random, and keeps its own count of each path.
// It prints `path calls allocations` lines.
#include <csetjmp>
#include <cstdio>
#include <cstdlib>

#define APART __attribute__((noinline))
#define INLINED inline __attribute__((always_inline))
#define UNSEEN static __attribute__((no_instrument_function))

struct Path {
  const char* name;
  Path* parent;
  Path* children;
  Path* sibling;
  int depth;
  long calls, allocations;
};

// What a call may do to leave early: jump to the innermost place saved, or throw if a try block lies within that.
struct Exits {
  std::jmp_buf* place;
  bool may_throw;
};

static Path paths[200000];
static int path_count = 1;
static unsigned long noise;

UNSEEN unsigned pick(unsigned count) {
  noise = noise * 6364136223846793005 + 1442695040888963407;
  return (noise >> 33) % count;
}

UNSEEN Path* count_call(Path* parent, const char* name) {
  Path* path = parent->children;
  while (path != nullptr && path->name != name) path = path->sibling;
  if (path == nullptr) {
    path = &paths[path_count++];
    *path = {name, parent, nullptr, parent->children, parent->depth + 1, 0, 0};
    parent->children = path;
  }
  ++path->calls;
  return path;
}

void plain(Path* caller, Exits exits);
void roomy(Path* caller, Exits exits);
void growing(Path* caller, Exits exits);
void catching(Path* caller, Exits exits);
void jumping(Path* caller, Exits exits);

// Not instrumented, and not always on the machine's stack either.
UNSEEN void act(Path* path, Exits exits) {
  constexpr int kDeepest = 7;
  void (*const callees[])(Path*, Exits) = {plain, roomy, growing, catching, jumping};
  for (unsigned turns = path->depth < kDeepest ? 1 + pick(3) : 0; turns > 0; --turns) callees[pick(5)](path, exits);
  const unsigned choice = pick(12);
  if (choice == 0 && exits.may_throw) {
    ++path->allocations;  // the exception
    throw 1;
  }
  if (choice == 1 && exits.place != nullptr) std::longjmp(*exits.place, 1);
  if (choice < 6) {
    ++path->allocations;
    std::free(std::malloc(10));
  }
}

INLINED void inlined(Path* caller, Exits exits) { act(count_call(caller, "inlined"), exits); }

APART void plain(Path* caller, Exits exits) {
  Path* path = count_call(caller, "plain");
  pick(2) == 0 ? inlined(path, exits) : act(path, exits);
}

APART void roomy(Path* caller, Exits exits) {
  alignas(64) volatile char buffer[3000];
  buffer[0] = 0;
  act(count_call(caller, "roomy"), exits);
  buffer[1] = buffer[0];
}

APART void growing(Path* caller, Exits exits) {
  *static_cast<volatile char*>(__builtin_alloca(1 + pick(2000))) = 0;
  inlined(count_call(caller, "growing"), exits);
}

APART void catching(Path* caller, Exits exits) {
  Path* path = count_call(caller, "catching");
  try {
    inlined(path, {exits.place, true});
  } catch (int) {
  }
  act(path, exits);
}

APART void jumping(Path* caller, Exits exits) {
  Path* const volatile path = count_call(caller, "jumping");
  std::jmp_buf place;
  if (setjmp(place) == 0) inlined(path, {&place, false});
  act(path, exits);
}

UNSEEN void print_names(const Path* path) {
  if (path->parent != paths) print_names(path->parent);
  std::printf("%s%s", path->parent != paths ? ";" : "", path->name);
}

__attribute__((no_instrument_function)) int main(int, char** arguments) {
  noise = std::strtoul(arguments[1], nullptr, 10);
  for (long walks = std::strtol(arguments[2], nullptr, 10); walks > 0; --walks) plain(paths, {});
  for (int index = 1; index < path_count; ++index) {
    print_names(&paths[index]);
    std::printf(" %ld %ld\n", paths[index].calls, paths[index].allocations);
  }
}
