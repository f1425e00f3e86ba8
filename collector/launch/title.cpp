#include "collector/launch/title.h"

#include <cstring>

namespace hperf::launch {

void set_title(std::span<char* const> arguments, const std::vector<std::string>& words) {
  std::string title;
  for (const std::string& word : words) title += word + '\0';
  // The kernel lays the arguments out one after another. The last one's length is known only at the first call.
  static const size_t room = arguments.back() + std::strlen(arguments.back()) - arguments.front();
  title.resize(room);
  title.copy(arguments.front(), room);
}

}  // namespace hperf::launch
