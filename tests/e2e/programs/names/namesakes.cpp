// Names that tables and pages must shorten, or lengthen to tell them apart.
#include <map>
#include <string>

namespace a_library_with_a_long_name::version_3 {
namespace {

template <class Key>
struct Dictionary {
  int look_up_the_spelling_of_a_word() { return 0; }
  int operator<<(int) { return 0; }
  operator std::string() { return {}; }
};

}  // namespace
}  // namespace a_library_with_a_long_name::version_3

int scale(int) { return 0; }
int scale(double) { return 0; }

int main() {
  a_library_with_a_long_name::version_3::Dictionary<std::map<int, const char*>> words;
  const auto pass = [](auto value) { return scale(value); };
  const std::string text = words;
  return words.look_up_the_spelling_of_a_word() + (words << 1) + pass(1) + pass(1.0) + int(text.size());
}
