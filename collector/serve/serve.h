// `hperf serve`: a running process's profiles over HTTP.
#pragma once

#include <cstdint>
#include <string>

namespace hperf::serve {

// `address` is HOST:PORT. It answers until a signal ends it. Throws InputError.
[[noreturn]] void run_serve(uint32_t pid, const std::string& address);

}  // namespace hperf::serve
