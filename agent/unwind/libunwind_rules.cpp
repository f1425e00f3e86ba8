// libunwind steps a made-up frame whose registers hold tokens instead of addresses. What the tokens have become after
// the step is the rule, and no real stack is read.
#include "agent/unwind/libunwind_rules.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <libunwind.h>
#include <link.h>
#include <sys/stat.h>

#include <cstring>

#include "agent/base/atomic.h"
#include "agent/base/files.h"
#include "agent/base/signal_mask.h"
#include "agent/platform/syscall.h"
#include "agent/unwind/signing_steps.h"

#define HPERF_TEXT(name) #name
#define HPERF_SYMBOL(name) HPERF_TEXT(name)

namespace hperf::agent {
namespace {

// Far above any address, and far apart. Reading memory at a token gives that token plus kLoaded.
constexpr unw_word_t kStackToken = unw_word_t{0x10} << 56;
constexpr unw_word_t kFrameToken = unw_word_t{0x20} << 56;
constexpr unw_word_t kOtherToken = unw_word_t{0x30} << 56;
constexpr unw_word_t kLinkToken = unw_word_t{0x40} << 56;
constexpr unw_word_t kLoaded = unw_word_t{0x02} << 56;

// Two structures differ between the versions that go by one name, so the header that we were built with cannot be
// trusted for them. The first is unw_dyn_info_t, which has `load_offset` before its table only from 1.6 to 1.8.
struct TableInfo {
  unw_word_t next, previous, start_ip, end_ip, global_pointer;
  int32_t format, padding;
  unw_word_t rest[5];

  void set_table(bool has_load_offset, unw_word_t base, unw_word_t entries, unw_word_t address) {
    unw_word_t* const name = rest + (has_load_offset ? 1 : 0);
    name[1] = base;
    name[2] = entries;
    name[3] = address;
  }
};

// The second grew in 1.7 and in 1.8, by optional callbacks. The library copies as many as it knows.
struct Accessors {
  unw_accessors_t known;
  void* later[16];
};

struct Library {
  decltype(&unw_init_remote) init_remote;
  decltype(&unw_step) step;
  decltype(&unw_get_reg) get_reg;
  int (*search_table)(unw_addr_space_t, unw_word_t, TableInfo*, unw_proc_info_t*, int, void*);
  unw_addr_space_t space;
  bool has_load_offset;
  bool works;
  bool is_programs_too;
} library;

thread_local constinit bool blocked_signals = false;

struct Query {
  uintptr_t instruction;
  uintptr_t function_start;
  FrameRule rule;
};

// `frame_info` is libunwind's dwarf_cie_info, which starts with the bounds of the two programs that it will run.
void hide_signing(void* frame_info) {
  struct Bounds {
    unw_word_t common_start, common_end, start, end;
  };
  alignas(unw_word_t) static uint8_t copy[8 << 10];
  auto& program = *static_cast<Bounds*>(frame_info);
  const size_t size = program.end - program.start;
  if (size > sizeof copy) return;
  std::memcpy(copy, reinterpret_cast<const void*>(program.start), size);
  erase_signing_steps({copy, size});
  program.start = reinterpret_cast<unw_word_t>(copy);
  program.end = program.start + size;
}

int find_procedure(unw_addr_space_t space, unw_word_t ip, unw_proc_info_t* info, int need_rules, void* query) {
  // The usual .eh_frame_hdr: version 1, a 4-byte pointer and count, and pairs of 4-byte offsets.
  struct SearchTable {
    uint8_t version, pointer_encoding, count_encoding, entry_encoding;
    int32_t frames;
    uint32_t count;
  };
  dl_find_object object;
  if (_dl_find_object(reinterpret_cast<void*>(ip), &object) != 0 || object.dlfo_eh_frame == nullptr)
    return -UNW_ESTOPUNWIND;
  const auto* table = static_cast<const SearchTable*>(object.dlfo_eh_frame);
  if (std::memcmp(table, "\x01\x1b\x03\x3b", 4) != 0) return -UNW_ESTOPUNWIND;

  TableInfo where{};
  where.start_ip = reinterpret_cast<unw_word_t>(object.dlfo_map_start);
  where.end_ip = reinterpret_cast<unw_word_t>(object.dlfo_map_end);
  where.format = UNW_INFO_FORMAT_REMOTE_TABLE;
  where.set_table(library.has_load_offset, reinterpret_cast<unw_word_t>(table), table->count,
                  reinterpret_cast<unw_word_t>(table + 1));
  // Any other error would make libunwind guess.
  if (library.search_table(space, ip, &where, info, need_rules, query) < 0) return -UNW_ESTOPUNWIND;
  if (kMaySignReturnAddresses && need_rules != 0 && info->unwind_info != nullptr) hide_signing(info->unwind_info);
  static_cast<Query*>(query)->function_start = info->start_ip;
  return 0;
}

int access_memory(unw_addr_space_t, unw_word_t address, unw_word_t* value, int write, void*) {
  if (write != 0 || address == 0) return -UNW_EINVAL;
  if (address > kLoaded) {
    *value = address + kLoaded;
  } else {
    std::memcpy(value, reinterpret_cast<const void*>(address), sizeof *value);
  }
  return 0;
}

int access_register(unw_addr_space_t, unw_regnum_t number, unw_word_t* value, int write, void* query) {
  if (write != 0) return -UNW_EREADONLYREG;
  *value = number == kInstructionRegister    ? static_cast<Query*>(query)->instruction
           : number == kStackPointerRegister ? kStackToken
           : number == kFramePointerRegister ? kFrameToken
           : number == kLinkRegister         ? kLinkToken
                                             : kOtherToken;
  return 0;
}

// Whether `value` is `origin` plus an offset.
bool offset_from(unw_word_t origin, unw_word_t value, int32_t& offset) {
  offset = static_cast<int32_t>(value - origin);
  return origin + static_cast<unw_word_t>(int64_t{offset}) == value;
}

void step_tokens(void* argument) {
  auto& query = *static_cast<Query*>(argument);
  unw_cursor_t cursor;
  unw_word_t base = 0, return_address = 0, frame_pointer = 0;
  if (library.init_remote(&cursor, library.space, &query) < 0) return;
  const int stepped = library.step(&cursor);
  if (query.function_start == 0) return;
  FrameRule& rule = query.rule;
  rule.function_offset = query.instruction - query.function_start;
  if (stepped == 0) rule.base = FrameRule::Base::kOutermost;
  if (stepped <= 0 || library.get_reg(&cursor, UNW_REG_SP, &base) < 0 ||
      library.get_reg(&cursor, UNW_REG_IP, &return_address) < 0 ||
      library.get_reg(&cursor, kFramePointerRegister, &frame_pointer) < 0) {
    return;
  }
  rule.returns_by_register = return_address == kLinkToken;
  if (!rule.returns_by_register && !offset_from(base + kLoaded, return_address, rule.return_offset)) return;

  if (frame_pointer == kFrameToken) {
    rule.frame_pointer = FrameRule::FramePointer::kUnchanged;
  } else if (offset_from(base + kLoaded, frame_pointer, rule.frame_pointer_offset)) {
    rule.frame_pointer = FrameRule::FramePointer::kSavedAtBase;
  } else if (offset_from(kFrameToken + kLoaded, frame_pointer, rule.frame_pointer_offset)) {
    rule.frame_pointer = FrameRule::FramePointer::kSavedAtFramePointer;
  } else {
    return;
  }

  if (offset_from(kStackToken, base, rule.base_offset)) {
    rule.base = FrameRule::Base::kFromStackPointer;
  } else if (offset_from(kFrameToken, base, rule.base_offset)) {
    rule.base = FrameRule::Base::kFromFramePointer;
  } else if (offset_from(kFrameToken + kLoaded, base, rule.base_offset)) {
    rule.base = FrameRule::Base::kSavedAtFramePointer;
  }
}

// Before 1.8, libunwind opens a pipe as it starts, for a check that only its own address space makes. This finds the
// numbers that the pipe will get, and closes it afterwards.
class UnusedPipe {
 public:
  UnusedPipe() {
    if (sys(SYS_pipe2, ends_, O_CLOEXEC) == 0) close_ends();
  }
  UnusedPipe(const UnusedPipe&) = delete;
  UnusedPipe& operator=(const UnusedPipe&) = delete;
  ~UnusedPipe() {
    const FileId pipe = id_of_descriptor(ends_[0]);
    if (pipe != FileId{} && pipe == id_of_descriptor(ends_[1])) close_ends();
  }

 private:
  void close_ends() {
    for (const int end : ends_) sys(SYS_close, end);
  }
  int ends_[2] = {-1, -1};
};

// A fiber's or a signal handler's stack may be too small for libunwind.
alignas(16) char library_stack[128 << 10];

void run_in_library(void (*function)(void*), void* argument) {
  const SignalsBlocked blocked;  // in place of libunwind's own blocking
  call_on_stack(function, argument, library_stack + sizeof library_stack);
}

void start_library(void*) {
  Query first_use{reinterpret_cast<uintptr_t>(&load_libunwind)};
  unw_cursor_t cursor;
  library.init_remote(&cursor, library.space, &first_use);
}

// To a library without `load_offset` this is a table of one entry at address 0, which we refuse to read. To one with
// it, the table is empty.
bool finds_empty_table() {
  TableInfo where{.end_ip = 1, .format = UNW_INFO_FORMAT_REMOTE_TABLE};
  where.set_table(false, 0, 1, 0);
  unw_proc_info_t info{};
  return library.search_table(library.space, 0, &where, &info, 0, nullptr) == -UNW_ENOINFO;
}

void try_library(void*) {
  library.has_load_offset = finds_empty_table();
  Query own{reinterpret_cast<uintptr_t>(&load_libunwind)};
  unw_proc_info_t info{};
  store_release(library.works, find_procedure(library.space, own.instruction, &info, 0, &own) == 0);
}

template <class Function>
bool find(void* handle, const char* name, Function& function) {
  function = reinterpret_cast<Function>(dlsym(handle, name));
  return function != nullptr;
}

// The first call allocates the message and the second frees it, which the program would otherwise be seen to do.
void forget_loader_error() {
  dlerror();
  dlerror();
}

}  // namespace

bool load_libunwind() {
  decltype(&unw_create_addr_space) create_space = nullptr;
  for (const link_map* module = _r_debug.r_map; module != nullptr; module = module->l_next)
    library.is_programs_too |= std::string_view(module->l_name).ends_with(kUnwindLibrary);
  void* handle = dlopen(kUnwindLibrary, RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr || !find(handle, HPERF_SYMBOL(unw_create_addr_space), create_space) ||
      !find(handle, HPERF_SYMBOL(unw_init_remote), library.init_remote) ||
      !find(handle, HPERF_SYMBOL(unw_step), library.step) ||
      !find(handle, HPERF_SYMBOL(unw_get_reg), library.get_reg) ||
      !find(handle, HPERF_SYMBOL(UNW_OBJ(dwarf_search_unwind_table)), library.search_table)) {
    forget_loader_error();
    return false;
  }
  Accessors accessors{};
  accessors.known.find_proc_info = find_procedure;
  accessors.known.put_unwind_info = [](unw_addr_space_t, unw_proc_info_t*, void*) {};
  accessors.known.get_dyn_info_list_addr = [](unw_addr_space_t, unw_word_t*, void*) -> int { return -UNW_ENOINFO; };
  accessors.known.access_mem = access_memory;
  accessors.known.access_reg = access_register;
  library.space = create_space(&accessors.known, 0);
  if (library.space == nullptr) return false;

  if (dlsym(handle, HPERF_SYMBOL(UNW_OBJ(get_elf_filename))) != nullptr) {  // new in 1.8
    run_in_library(start_library, nullptr);
  } else {
    forget_loader_error();
    const UnusedPipe pipe;
    run_in_library(start_library, nullptr);
  }
  run_in_library(try_library, nullptr);
  return library.works;
}

bool is_libunwind_loaded() { return load_acquire(library.works); }

bool is_within_libunwind() {
  const auto here = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  return here - reinterpret_cast<uintptr_t>(library_stack) < sizeof library_stack;
}

void note_interrupted_mask(uint64_t mask) { blocked_signals = (mask & signal_bit(SIGTERM)) != 0; }
bool may_have_interrupted_libunwind() { return library.is_programs_too && blocked_signals; }

FrameRule derive_frame_rule(uintptr_t instruction) {
  Query query{instruction};
  run_in_library(step_tokens, &query);
  return query.rule;
}

}  // namespace hperf::agent
