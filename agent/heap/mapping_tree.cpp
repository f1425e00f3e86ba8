#include "agent/heap/mapping_tree.h"

#include <utility>

#include "agent/base/id_map.h"

namespace hperf::agent {
namespace {

uint64_t priority_of(const void* node) { return mix(mix(0, reinterpret_cast<uintptr_t>(node)), 1); }

}  // namespace

Mapping* MappingTree::first_ending_after(uintptr_t address) const {
  Mapping* found = nullptr;
  for (Node* node = root_; node != nullptr;) {
    const bool fits = node->mapping.range.end() > address;
    if (fits) found = &node->mapping;
    node = fits ? node->lower : node->higher;
  }
  return found;
}

MappingTree::Node* MappingTree::take_node() {
  if (free_ != nullptr) return std::exchange(free_, free_->higher);
  if (unused_.empty()) {
    const size_t count = std::max(made_, page_size() / sizeof(Node));
    Node* const nodes = allocate_array<Node>(count);
    if (nodes == nullptr) return nullptr;
    unused_ = {nodes, count};
    made_ += count;
  }
  return std::exchange(unused_, unused_.subspan(1)).data();
}

bool MappingTree::insert(const Mapping& mapping) {
  Node* const added = take_node();
  if (added == nullptr) return false;
  added->mapping = mapping;
  const auto is_lower = [&](const Node* node) { return node->mapping.range.start < mapping.range.start; };
  Node** link = &root_;
  while (*link != nullptr && priority_of(*link) > priority_of(added))
    link = is_lower(*link) ? &(*link)->higher : &(*link)->lower;

  Node **lower = &added->lower, **higher = &added->higher;
  for (Node* node = std::exchange(*link, added); node != nullptr;) {
    Node**& side = is_lower(node) ? lower : higher;
    *side = node;
    side = is_lower(node) ? &node->higher : &node->lower;
    node = *side;
  }
  *lower = *higher = nullptr;
  return true;
}

void MappingTree::erase(const Mapping& mapping) {
  Node** link = &root_;
  while (&(*link)->mapping != &mapping)
    link = (*link)->mapping.range.start < mapping.range.start ? &(*link)->higher : &(*link)->lower;
  Node* const erased = *link;
  Node *lower = erased->lower, *higher = erased->higher;
  while (lower != nullptr && higher != nullptr) {
    const bool lower_is_above = priority_of(lower) > priority_of(higher);
    Node*& top = lower_is_above ? lower : higher;
    *link = top;
    link = lower_is_above ? &top->higher : &top->lower;
    top = *link;
  }
  *link = lower != nullptr ? lower : higher;
  erased->higher = std::exchange(free_, erased);
}

}  // namespace hperf::agent
