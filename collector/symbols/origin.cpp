#include "collector/symbols/origin.h"
#include "collector/support/text.h"

#include <algorithm>
#include <initializer_list>

namespace hperf::symbols {
namespace {

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

bool is_in_rust_library(std::string_view name, std::string_view file) {
  if (!file.empty()) {
    return starts_with_any(file, {"/rustc/", "/rust/deps/", "/usr/src/rustc-"}) || contains(file, "/lib/rustlib/");
  }
  if (name.starts_with('<')) name.remove_prefix(1);  // `<alloc::vec::Vec<T> as Drop>::drop`
  return starts_with_any(name, {"core::", "alloc::", "std::", "__rustc::"});
}

}  // namespace

Origin origin_of_library(std::string_view path) {
  const std::string_view name = base_name(path);
  if (name.starts_with("libagent.so")) return Origin::kAgent;
  if (name.starts_with("ld-linux")) return Origin::kLoader;
  if (starts_with_any(name, {"libjemalloc", "libtcmalloc", "libmimalloc", "libtbbmalloc"})) return Origin::kAllocator;
  if (starts_with_any(name,
                      {"libc.so", "libm.so", "libdl.so", "libpthread.so", "libresolv.so", "libnss_", "libstdc++.so",
                       "libgcc_s.so", "libc++.so", "libc++abi.so", "libgomp.so", "libomp.so", "linux-vdso"})) {
    return Origin::kRuntime;
  }
  return starts_with_any(path, {"/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/"}) ? Origin::kSystem : Origin::kUser;
}

bool is_system_code(std::string_view name, std::string_view file, bool is_rust) {
  if (is_rust) return is_in_rust_library(name, file);
  return starts_with_any(file, {"/usr/include/", "/usr/lib/"}) || contains(file, "/include/c++/") || name == "_start" ||
         (file.empty() ? starts_with_any(name, {"std::", "__gnu_cxx::"}) : is_in_rust_library(name, file));
}

bool is_standard_library(std::string_view name, std::string_view file, std::string_view module) {
  return starts_with_any(name, {"std::", "_", "operator new", "operator delete"}) || contains(file, "/c++/") ||
         is_in_rust_library(name, file) ||
         starts_with_any(base_name(module), {"libc.so", "libstdc++", "libc++", "libgcc", "libm.so", "ld-linux"});
}

}  // namespace hperf::symbols
