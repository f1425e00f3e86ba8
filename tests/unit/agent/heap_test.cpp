#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <numeric>
#include <random>
#include <thread>
#include <unordered_map>
#include <vector>

#include "agent/heap/block_table.h"
#include "agent/stacks/stack_cache.h"

namespace hperf::agent {
namespace {

TEST(BlockTable, AgreesWithAMapWhileItGrowsAndShrinks) {
  const auto table = std::make_unique<BlockTable>();
  std::unordered_map<BlockKey, Block> model;
  std::mt19937_64 random(1);
  for (const unsigned inserts_in_ten : {9, 1, 6, 0}) {
    for (int step = 0; step < 200'000; ++step) {
      const BlockKey key = block_key(reinterpret_cast<void*>(random() % 60'000 * 48), random() % 2 == 0);
      const Block before = model[key];
      Block found;
      if (random() % 10 < inserts_in_ten) {
        model[key] = {random() >> (18 + random() % 46), static_cast<format::Ref>(step + 1)};
        ASSERT_TRUE(table->insert(key, model[key], found));
      } else {
        model.erase(key);
        found = table->take(key);
      }
      ASSERT_EQ(found.site, before.site);
      ASSERT_EQ(found.size, before.size);
    }
  }
}

// Keys that share a shard, so many that its groups fill up, pass entries on, and are given back.
TEST(BlockTable, FindsEveryBlockOfACrowdedShard) {
  const auto table = std::make_unique<BlockTable>();
  std::vector<BlockKey> keys(1 << 20);
  std::iota(keys.begin(), keys.end(), BlockKey{7} << 20);
  std::mt19937_64 random(3);
  std::ranges::shuffle(keys, random);
  keys.resize(keys.size() / 2);
  Block replaced;
  for (const BlockKey key : keys) ASSERT_TRUE(table->insert(key, {key, 1}, replaced) && replaced.site == 0);
  std::ranges::shuffle(keys, random);
  for (const BlockKey key : keys) {
    ASSERT_EQ(table->take(key).size, key);
    ASSERT_EQ(table->take(key).site, 0);
  }
}

// Their addresses interleave, so the region becomes busy while both have blocks in it and are changing them.
TEST(BlockTable, LosesNoBlockOfTwoThreadsWhenTheirRegionBecomesBusy) {
  const auto table = std::make_unique<BlockTable>();
  constexpr BlockKey kRegion = BlockKey{9} << 20, kBlocks = 500, kStride = 16 * 3;
  const auto churn = [&](BlockKey first) {
    for (format::Ref round = 1; round <= 200; ++round) {
      for (BlockKey key = first; key < first + kBlocks * kStride; key += kStride) {
        Block replaced;
        ASSERT_EQ(table->take(key).site, round - 1);
        ASSERT_TRUE(table->insert(key, {key, round}, replaced) && replaced.site == 0);
      }
    }
  };
  std::thread other(churn, kRegion + 16);
  churn(kRegion);
  other.join();
  churn(kRegion + 8);  // these have no slots
  size_t count = 0;
  EXPECT_TRUE(
      table->for_each([&](BlockKey key, Block block) { count += block.size == key && table->find(key).site == 200; }));
  EXPECT_EQ(count, 3 * kBlocks);
}

// Each word says which word the walk reads next, as a return address does.
std::vector<StackWord> walk(const std::array<uintptr_t, 24>& stack) {
  std::vector<StackWord> words;
  for (size_t at = 0; at < stack.size(); at += 1 + stack[at]) words.push_back({&stack[at], stack[at]});
  return words;
}

TEST(StackCache, KnowsEachStackAfterOneWalk) {
  StackCache cache{};
  std::map<std::vector<uintptr_t>, format::Ref> sites;
  std::array<uintptr_t, 24> stack{};
  std::mt19937_64 random(2);
  for (int step = 0; step < 20'000; ++step) {
    stack[random() % stack.size()] = 2 + random() % 3;
    std::vector<uintptr_t> values = {random() % 2};
    for (const StackWord& word : walk(stack)) values.push_back(word.value);
    const auto [known, is_new] = sites.try_emplace(values, sites.size() + 1);
    const StackCache::Search search = cache.find(mix(7, values[0]));
    ASSERT_EQ(search.record, is_new ? 0 : known->second);
    if (is_new) cache.add(search, walk(stack), known->second);
  }
  EXPECT_GT(sites.size(), 500);
}

TEST(StackCache, StartsAgainWhenFull) {
  StackCache cache{};
  const std::array<uintptr_t, 24> stack{};
  constexpr format::Ref kStarts = 25'000;
  for (format::Ref start = 1; start <= kStarts; ++start) cache.add(cache.find(mix(0, start)), walk(stack), start);
  EXPECT_EQ(cache.find(mix(0, 1)).record, 0);
  EXPECT_EQ(cache.find(mix(0, kStarts)).record, kStarts);
}

}  // namespace
}  // namespace hperf::agent
