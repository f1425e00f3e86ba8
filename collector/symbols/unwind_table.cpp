#include "collector/symbols/unwind_table.h"

#include <dwarf.h>

namespace hperf::symbols {
namespace {

struct IndexHeader {
  uint8_t version;
  uint8_t frames_encoding;
  uint8_t count_encoding;
  uint8_t rows_encoding;
  int32_t frames;
  uint32_t count;

  // As every linker writes it, and as libgcc needs it for its own binary search.
  bool is_usual() const {
    return version == 1 && frames_encoding == (DW_EH_PE_pcrel | DW_EH_PE_sdata4) && count_encoding == DW_EH_PE_udata4 &&
           rows_encoding == (DW_EH_PE_datarel | DW_EH_PE_sdata4);
  }
};

}  // namespace

UnwindTable::UnwindTable(const ElfFile& file) : file_(&file) {
  for (const GElf_Phdr& segment : file.segments()) {
    if (segment.p_type != PT_GNU_EH_FRAME) continue;
    const std::string_view index = file.bytes_from(segment.p_vaddr);
    const std::optional<IndexHeader> header = value_at<IndexHeader>(index, 0);
    if (!header || !header->is_usual()) continue;
    address_ = segment.p_vaddr;
    rows_ = index.substr(sizeof *header, header->count * sizeof(Row));
  }
}

// A description has the function's start at offset 8, and then its length in as many bytes: four or eight. The start
// is known from the index, which tells the form without a look at the common entry.
uint64_t UnwindTable::length(size_t index) const {
  const uint64_t fields_address = address_ + row(index).description + 8;
  const std::string_view fields = file_->bytes_from(fields_address);
  const auto is_start = [&](std::optional<int64_t> value) {
    return value && (uint64_t(*value) == start(index) || fields_address + *value == start(index));
  };
  if (is_start(value_at<int64_t>(fields, 0))) return value_at<uint64_t>(fields, 8).value_or(0);
  return is_start(value_at<int32_t>(fields, 0)) ? value_at<uint32_t>(fields, 4).value_or(0) : 0;
}

std::optional<uint64_t> UnwindTable::start_of(uint64_t address) const {
  size_t after = 0;
  for (size_t end = size(); after < end;) {
    const size_t middle = after + (end - after) / 2;
    if (start(middle) <= address) {
      after = middle + 1;
    } else {
      end = middle;
    }
  }
  if (after == 0 || address - start(after - 1) >= length(after - 1)) return std::nullopt;
  return start(after - 1);
}

}  // namespace hperf::symbols
