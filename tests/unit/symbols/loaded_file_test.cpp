#include "collector/symbols/loaded_file.h"

#include <dlfcn.h>
#include <gtest/gtest.h>

#include "collector/symbols/symbol_table.h"

namespace hperf::symbols {
namespace {

// This is what names them where libc has no debug file.
TEST(LoadedFile, TheCodeThatLibcPicksForThisProcessorIsKnownByItsRoutine) {
  void* libc = dlopen("libc.so.6", RTLD_LAZY | RTLD_NOLOAD);
  Dl_info info;
  ASSERT_NE(dladdr(dlsym(libc, "strlen"), &info), 0);
  const std::unique_ptr<ElfFile> file = ElfFile::open(info.dli_fname);
  const SymbolTable picked(resolve_indirect_functions(*file, info.dli_fname));
  for (const char* name : {"strlen", "memset", "memchr"}) {
    const Symbol* symbol = picked.at(static_cast<char*>(dlsym(libc, name)) - static_cast<char*>(info.dli_fbase));
    EXPECT_STREQ(symbol != nullptr ? symbol->name : "", name);
  }
  EXPECT_TRUE(resolve_indirect_functions(*ElfFile::open("/proc/self/exe"), info.dli_fname).empty());
}

}  // namespace
}  // namespace hperf::symbols
