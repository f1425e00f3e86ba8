#include "collector/support/gzip.h"

#include <zlib.h>

#include <array>
#include <new>
#include <utility>

namespace hperf {
inline namespace support {

struct Gzip::Stream : z_stream {
  std::array<char, 1 << 16> buffer;
};

Gzip::Gzip(std::function<void(std::string_view)> pass_on)
    : pass_on_(std::move(pass_on)), stream_(std::make_unique<Stream>()) {
  constexpr int kLevel = 3, kWithGzipHeader = 16, kMemoryLevel = 8;
  if (deflateInit2(stream_.get(), kLevel, Z_DEFLATED, MAX_WBITS + kWithGzipHeader, kMemoryLevel, Z_DEFAULT_STRATEGY) !=
      Z_OK)
    throw std::bad_alloc();
}

Gzip::~Gzip() { deflateEnd(stream_.get()); }

void Gzip::write(std::string_view bytes) { compress(bytes, Z_NO_FLUSH); }

void Gzip::finish() { compress({}, Z_FINISH); }

void Gzip::compress(std::string_view bytes, int flush) {
  Stream& stream = *stream_;
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
  stream.avail_in = static_cast<uInt>(bytes.size());
  do {
    stream.next_out = reinterpret_cast<Bytef*>(stream.buffer.data());
    stream.avail_out = static_cast<uInt>(stream.buffer.size());
    deflate(&stream, flush);
    pass_on_({stream.buffer.data(), stream.buffer.size() - stream.avail_out});
  } while (stream.avail_out == 0);
}

}  // namespace support
}  // namespace hperf
