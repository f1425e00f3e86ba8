// Where functions start and end by .eh_frame, which stripping leaves in place.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "collector/symbols/elf_file.h"

namespace hperf::symbols {

class UnwindTable {
 public:
  UnwindTable() = default;
  explicit UnwindTable(const ElfFile& file);

  size_t size() const { return rows_.size() / sizeof(Row); }
  uint64_t start(size_t index) const { return address_ + row(index).function; }

  uint64_t length(size_t index) const;
  // The start of the function that holds an address.
  std::optional<uint64_t> start_of(uint64_t address) const;

 private:
  // Of the sorted index in .eh_frame_hdr. Both are relative to that section.
  struct Row {
    int32_t function;
    int32_t description;
  };

  Row row(size_t index) const { return *value_at<Row>(rows_, index * sizeof(Row)); }

  const ElfFile* file_ = nullptr;
  uint64_t address_ = 0;
  std::string_view rows_;
};

}  // namespace hperf::symbols
