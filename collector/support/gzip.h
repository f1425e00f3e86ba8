#pragma once

#include <functional>
#include <memory>
#include <string_view>

namespace hperf {
inline namespace support {

inline constexpr std::string_view kGzipSuffix = ".gz";

// Compresses a stream, for speed rather than size, and passes it on in parts.
class Gzip {
 public:
  explicit Gzip(std::function<void(std::string_view)> pass_on);
  Gzip(const Gzip&) = delete;
  Gzip& operator=(const Gzip&) = delete;
  ~Gzip();

  void write(std::string_view bytes);
  void finish();

 private:
  struct Stream;
  void compress(std::string_view bytes, int flush);

  std::function<void(std::string_view)> pass_on_;
  std::unique_ptr<Stream> stream_;
};

}  // namespace support
}  // namespace hperf
