#include "collector/analysis/wrappers.h"

#include <algorithm>
#include <map>
#include <set>

#include "collector/analysis/names.h"
#include "collector/support/text.h"

namespace hperf::analysis {
namespace {

// clang-format off
constexpr std::string_view kWrapperNames[] = {
    // gnulib, libiberty, git, bash and their kin
    "xmalloc", "xcalloc", "xrealloc", "xzalloc", "xreallocarray", "xstrdup", "xstrndup", "xmemdup", "xmemdupz",
    "xmallocz", "xnmalloc", "xnrealloc", "x2realloc", "x2nrealloc", "xpalloc", "ximalloc", "xicalloc", "xirealloc",
    "xcharalloc", "xmmap", "xmmap_gently", "do_xmalloc", "do_xmallocz", "sh_xmalloc", "sh_xrealloc", "emalloc",
    "ecalloc", "erealloc", "estrdup",
    // Lua, Redis, nginx and libuv
    "l_alloc", "luaL_alloc", "zmalloc", "zcalloc", "zrealloc", "zstrdup", "zmalloc_usable", "zcalloc_usable",
    "zrealloc_usable", "ngx_alloc", "ngx_calloc", "ngx_memalign", "uv__malloc", "uv__calloc", "uv__realloc",
    // GLib, FFmpeg and OpenSSL
    "g_strdup", "g_strndup", "g_memdup", "g_memdup2", "av_malloc", "av_mallocz", "av_calloc", "av_realloc",
    "av_malloc_array", "av_realloc_array", "CRYPTO_malloc", "CRYPTO_zalloc", "CRYPTO_realloc", "CRYPTO_strdup",
    "CRYPTO_strndup", "CRYPTO_memdup",
    // C++ libraries
    "llvm::safe_malloc", "llvm::safe_calloc", "llvm::safe_realloc", "llvm::allocate_buffer", "folly::checkedMalloc",
    "folly::checkedCalloc", "folly::checkedRealloc", "QArrayData::allocate", "cv::fastMalloc",
    "Eigen::internal::aligned_malloc", "Eigen::internal::handmade_aligned_malloc"};

const std::initializer_list<std::string_view> kWrapperPrefixes = {
    "luaM_", "ztrymalloc", "ztrycalloc", "ztryrealloc", "g_malloc", "g_realloc", "g_try_malloc", "g_try_realloc",
    "g_slice_alloc", "Eigen::internal::conditional_aligned_",
    // Python, Perl and Ruby
    "PyMem_", "_PyMem_Raw", "PyObject_Malloc", "PyObject_Calloc", "PyObject_Realloc", "_PyObject_Malloc",
    "_PyObject_Calloc", "_PyObject_Realloc", "_PyObject_ArenaMmap", "Perl_safesys", "ruby_xmalloc", "ruby_xcalloc",
    "ruby_xrealloc", "objspace_xmalloc", "objspace_xcalloc", "objspace_xrealloc",
    // SQLite
    "sqlite3MemMalloc", "sqlite3MemRealloc", "sqlite3Malloc", "sqlite3Realloc", "sqlite3_malloc", "sqlite3_realloc",
    "sqlite3DbMalloc", "sqlite3DbRealloc", "mallocWithAlarm", "dbMallocRawFinish", "dbReallocFinish",
    // V8's mappings
    "v8::base::OS::", "v8::base::PageAllocator::", "v8::base::BoundedPageAllocator::", "v8::internal::VirtualMemory::",
    // Rust
    "__rust_alloc", "__rust_realloc", "__rdl_", "alloc::alloc::", "alloc::raw_vec::"};
// clang-format on

constexpr double kNearlyAll = 0.8;
constexpr int64_t kManyCallers = 3, kFewestAllocations = 10;
constexpr size_t kLongestChain = 3, kMostNameless = 4;

bool is_wrapper(const Function& function) {
  return function.allocator_wrapper || std::ranges::count(kWrapperNames, function.name) != 0 ||
         starts_with_any(function.name, kWrapperPrefixes);
}

bool is_users(const Function& function) { return !function.system && function.name != "_start"; }

// The function of a site's row, and then its nearest callers.
std::vector<Index> nearest_functions(const Profile& profile, const Site& site) {
  const std::vector<StackEntry> stack = stack_entries(profile, site);
  std::vector<Index> functions;
  for (size_t at = allocating_entry(profile, stack); at < stack.size() && functions.size() <= kLongestChain; ++at) {
    const Function& function = profile.functions[stack[at].function];
    if (!is_runtime_frame(function) && std::ranges::count(functions, stack[at].function) == 0)
      functions.push_back(stack[at].function);
  }
  return functions;
}

using AllocsByPath = std::map<std::vector<Index>, int64_t>;

bool is_nearly_all(int64_t part, int64_t all) {
  return static_cast<double>(part) >= kNearlyAll * static_cast<double>(all);
}

LikelyWrapper find_chain(const AllocsByPath& allocs_by_path, int64_t all) {
  for (LikelyWrapper wrapper;;) {
    const size_t depth = wrapper.functions.size();
    std::map<Index, int64_t> callers;
    for (const auto& [path, allocs] : allocs_by_path) {
      if (path.size() > depth && std::equal(wrapper.functions.begin(), wrapper.functions.end(), path.begin()))
        callers[path[depth]] += allocs;
    }
    wrapper.callers = std::ssize(callers);
    if (depth > 0 && wrapper.callers >= kManyCallers) return wrapper;
    const auto most = std::ranges::max_element(callers, {}, [](const auto& caller) { return caller.second; });
    if (depth == kLongestChain || most == callers.end() || !is_nearly_all(most->second, all)) return {};
    wrapper.functions.push_back(most->first);
    wrapper.allocs = most->second;
  }
}

LikelyWrapper find_nameless(const Profile& profile, const AllocsByPath& allocs_by_path, int64_t all) {
  std::map<Index, int64_t> allocs;
  std::map<Index, std::set<Index>> callers;
  for (const auto& [path, count] : allocs_by_path) {
    if (path.size() < 2 || profile.functions[path[0]].name.find("+0x") == std::string::npos) continue;
    allocs[path[0]] += count;
    callers[path[0]].insert(path[1]);
  }
  std::erase_if(allocs, [&](const auto& one) { return std::ssize(callers[one.first]) < kManyCallers; });
  LikelyWrapper wrapper{.is_chain = false};
  std::set<Index> all_callers;
  while (!allocs.empty() && wrapper.functions.size() < kMostNameless) {
    const auto most = allocs.extract(std::ranges::max_element(allocs, {}, [](const auto& one) { return one.second; }));
    wrapper.functions.push_back(most.key());
    wrapper.allocs += most.mapped();
    all_callers.merge(callers[most.key()]);
    wrapper.callers = std::ssize(all_callers);
    if (is_nearly_all(wrapper.allocs, all)) return wrapper;
  }
  return {};
}

}  // namespace

std::vector<std::string> mark_wrappers(Profile& profile, const std::vector<std::string>& patterns) {
  std::vector<std::string> unused;
  for (const std::string& pattern : patterns) {
    const std::vector<Index> functions = find_functions(profile, pattern);
    if (functions.empty()) unused.push_back(pattern);
    for (const Index function : functions) profile.functions[function].allocator_wrapper = true;
  }
  return unused;
}

size_t allocating_entry(const Profile& profile, const std::vector<StackEntry>& stack) {
  const size_t nearest = nearest_user_entry(profile, stack);
  const bool has_users = is_users(profile.functions[stack[nearest].function]);
  for (size_t at = nearest; at < stack.size(); ++at) {
    const Function& function = profile.functions[stack[at].function];
    if ((has_users ? is_users(function) : !is_runtime_frame(function)) && !is_wrapper(function)) return at;
  }
  return nearest;
}

LikelyWrapper find_likely_wrapper(const Profile& profile) {
  if (!profile.heap || profile.heap->totals.allocs < kFewestAllocations) return {};
  AllocsByPath allocs_by_path;
  for (const Site& site : profile.heap->sites) {
    if (site.costs.allocs != 0) allocs_by_path[nearest_functions(profile, site)] += site.costs.allocs;
  }
  const LikelyWrapper chain = find_chain(allocs_by_path, profile.heap->totals.allocs);
  return chain.functions.empty() ? find_nameless(profile, allocs_by_path, profile.heap->totals.allocs) : chain;
}

}  // namespace hperf::analysis
