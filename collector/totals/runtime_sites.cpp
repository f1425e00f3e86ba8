#include "collector/totals/runtime_sites.h"
#include "collector/support/text.h"

#include <algorithm>
#include <string_view>

namespace hperf::totals {
namespace {

// How the names start of the runtime's functions that keep what they allocate. Leading underscores do not count.
// Exported names are listed beside internal ones, for a libc that has no debug file.
const std::initializer_list<std::string_view> kKeepers = {
    // The loader, threads and exit handlers
    "dlopen", "dlmopen", "dlerror", "dlsym", "libc_dlopen", "pthread_create", "pthread_setspecific", "cxa_atexit",
    "cxa_thread_atexit", "cxa_get_globals", "new_exitfn", "on_exit", "register_atfork", "GOMP_", "kmpc_fork",
    "kmpc_global_thread_num",
    // Locales, messages and time zones
    "setlocale", "nl_", "gconv_load", "gconv_find", "gconv_read", "gconv_get", "wcsmbs_load", "dcigettext", "dcgettext",
    "bindtextdomain", "textdomain", "bind_textdomain", "strerror", "strsignal", "tz", "localtime", "gmtime", "mktime",
    "timelocal", "ctime", "std::ios_base::Init", "std::ios_base::sync_with_stdio", "std::locale::_S_initialize",
    "std::locale::locale", "std::num_put", "std::num_get",
    // Users, hosts and the environment
    "nss_", "getpw", "getgr", "gethostby", "getservby", "getprotoby", "res_", "resolv_", "setenv", "putenv",
    "add_to_environ", "getmntent"};
// More than this is a leak after all, as of threads that are never joined or libraries that are never closed.
constexpr int64_t kMostKeptBlocks = 1000;

// A standard stream gets its buffer once. Buffers that a site keeps making belong to files that the program opened.
const std::initializer_list<std::string_view> kStreamBuffers = {"IO_file_doallocate", "IO_wfile_doallocate",
                                                                "IO_doallocbuf"};
constexpr int64_t kStandardStreams = 3;

constexpr std::string_view kAllocators[] = {"malloc",   "calloc", "realloc", "reallocarray",  "posix_memalign",
                                            "memalign", "valloc", "pvalloc", "aligned_alloc", "libc_reallocarray"};

std::string_view without_underscores(std::string_view name) {
  return name.substr(std::min(name.size(), name.find_first_not_of('_')));
}

}  // namespace

bool is_allocator(const symbols::NamedFunction& function) {
  if (function.origin == symbols::Origin::kAllocator || function.name.starts_with("operator new")) return true;
  const std::string_view name = without_underscores(function.name);
  return function.origin != symbols::Origin::kUser &&
         std::find(std::begin(kAllocators), std::end(kAllocators), name) != std::end(kAllocators);
}

bool is_runtime_site(const symbols::Symbols& symbols, std::span<const symbols::SourceFrame> frames, int64_t allocs,
                     int64_t leaks) {
  if (leaks > kMostKeptBlocks) return false;
  for (const symbols::SourceFrame& frame : frames) {
    const symbols::NamedFunction& function = symbols.functions[frame.function];
    // The loader's own data, or that of a runtime library's constructor, such as libstdc++'s emergency pool.
    if (function.origin == symbols::Origin::kLoader) return true;
    if (function.origin != symbols::Origin::kRuntime) return false;
    const std::string_view name = without_underscores(function.name);
    if (starts_with_any(name, kKeepers)) return true;
    if (starts_with_any(name, kStreamBuffers)) return allocs <= kStandardStreams;
  }
  return false;
}

}  // namespace hperf::totals
