#include <gtest/gtest.h>
#include <sys/mman.h>

#include <algorithm>
#include <optional>
#include <random>
#include <vector>

#include "agent/base/maps_file.h"
#include "agent/base/page_map.h"
#include "agent/heap/mapping_table.h"
#include "agent/leaks/block_index.h"

namespace hperf::agent {
namespace {

TEST(MappingTable, AgreesWithATableOfEveryAddress) {
  MappingTable table;
  std::vector<std::optional<MappingUse>> model(3000);
  std::mt19937_64 random(1);
  for (int step = 0; step < 5000; ++step) {
    const AddressRange range{random() % 2900, random() % (step % 50 == 0 ? 100 : 8)};
    std::optional<MappingUse> use;
    if (random() % 3 != 0) use = static_cast<MappingUse>(random() % 3);
    use ? table.add(range, *use, 0) : table.remove(range, table.newest_serial());
    std::fill_n(model.begin() + static_cast<ptrdiff_t>(range.start), range.size, use);
    if (step % 100 != 99) continue;
    std::vector<std::optional<MappingUse>> found(model.size());
    for (const MappingUse each : {MappingUse::kProgram, MappingUse::kReserved, MappingUse::kAllocator}) {
      table.for_each(each, [&](const Mapping& mapping) {
        std::fill_n(found.begin() + static_cast<ptrdiff_t>(mapping.range.start), mapping.range.size, each);
      });
    }
    ASSERT_EQ(found, model);
  }
}

TEST(MappingTable, ALateRemovalSparesWhatAnotherThreadHasMappedSince) {
  MappingTable table;
  table.add({100, 100}, MappingUse::kProgram, 0);
  const uint64_t before_the_call = table.newest_serial();
  table.add({120, 10}, MappingUse::kProgram, 0);
  table.remove({100, 100}, before_the_call);
  std::vector<std::pair<uintptr_t, uintptr_t>> left;
  table.for_each(MappingUse::kProgram,
                 [&](const Mapping& each) { left.emplace_back(each.range.start, each.range.size); });
  EXPECT_EQ(left, (decltype(left){{120, 10}}));
}

TEST(BlockIndex, FindsTheBlockOfEveryAddressInOrBesideOne) {
  std::mt19937_64 random(2);
  std::vector<AddressRange> blocks;
  const auto any_size = [&] { return random() % (random() % 100 == 0 ? uint64_t{1} << (10 + random() % 25) : 100); };
  for (uintptr_t start = 0x7000'0000'0000; blocks.size() < 20'000; start = blocks.back().end() + 2 + any_size())
    blocks.push_back({start, any_size()});
  std::ranges::shuffle(blocks, random);
  Scratch scratch;
  BlockIndex index;
  ASSERT_TRUE(index.build(scratch, [&](auto add) {
    for (const AddressRange block : blocks) add(IndexedBlock(block, 1));
  }));
  for (const AddressRange block : blocks) {
    const uintptr_t size = std::max<uintptr_t>(block.size, 1);
    for (const uintptr_t offset : {uintptr_t{0}, random() % size, size - 1}) {
      const IndexedBlock* const found = index.holder_of(block.start + offset);
      ASSERT_NE(found, nullptr);
      ASSERT_EQ(std::pair(found->start(), found->range().size), std::pair(block.start, block.size));
    }
    ASSERT_EQ(index.holder_of(block.start - 1), nullptr);
    ASSERT_EQ(index.holder_of(block.start + size), nullptr);
  }
}

TEST(PageMap, FindsTheFewTouchedPagesOfALargeMapping) {
  const size_t page = page_size(), size = 100'000 * page;
  auto* const start = static_cast<char*>(map_anonymous(size));
  ASSERT_NE(start, nullptr);
  madvise(start, size, MADV_NOHUGEPAGE);
  for (const size_t number : {0, 511, 512, 70'000, 99'999}) start[number * page] = 1;
  uint64_t entries[512];
  std::vector<std::pair<size_t, size_t>> runs;
  EXPECT_TRUE(
      PageMap(entries).for_each_run({reinterpret_cast<uintptr_t>(start), size}, [&](AddressRange run, PageState) {
        runs.emplace_back((run.start - reinterpret_cast<uintptr_t>(start)) / page, run.size / page);
      }));
  EXPECT_EQ(runs, (decltype(runs){{0, 1}, {511, 2}, {70'000, 1}, {99'999, 1}}));
  munmap(start, size);
}

TEST(MapsFile, ANameKeepsItsSpaces) {
  const MapsLine line = parse_maps_line("7f00a000-7f00c000 rw-s 00000000 00:01 1034      /dev/zero (deleted)");
  EXPECT_EQ(
      std::tuple(line.range.start, line.range.size, line.is_writable, line.is_executable, line.is_shared, line.name),
      std::tuple(0x7f00a000U, 0x2000U, true, false, true, "/dev/zero (deleted)"));
  EXPECT_EQ(parse_maps_line("1000-2000 ---p 00000000 00:00 0 ").name, "");
}

}  // namespace
}  // namespace hperf::agent
