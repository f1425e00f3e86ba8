// Whose code a function is.
#pragma once

#include <cstdint>
#include <string_view>

namespace hperf::symbols {

enum class Origin : uint8_t {
  kUser,
  kSystem,   // any other library of the distribution
  kRuntime,  // of C, C++ or OpenMP
  kLoader,
  kAllocator,  // jemalloc and the like
  kAgent,
};

Origin origin_of_library(std::string_view path);

// Whether a function is part of a standard library, a system header or the start-up code, wherever it was linked.
// `file` is where it is defined, if that is known.
bool is_system_code(std::string_view name, std::string_view file, bool is_rust);

// Whether a function that belongs to the system is part of the standard library or runtime of C, C++ or Rust.
bool is_standard_library(std::string_view name, std::string_view file, std::string_view module);

}  // namespace hperf::symbols
