#include <cstdlib>

void* volatile kept;

namespace grid {

void smooth(int size) {
  const auto before = [&] { kept = nullptr; };
  before();
#pragma omp parallel num_threads(3)  // first region
  kept = std::malloc(size);
#pragma omp parallel num_threads(2)  // second region
  kept = std::malloc(size + 1);
}

}  // namespace grid

int main() { grid::smooth(1000); }
