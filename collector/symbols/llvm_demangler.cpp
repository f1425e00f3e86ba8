#include "collector/symbols/llvm_demangler.h"

#include <llvm/Demangle/ItaniumDemangle.h>

#include <cstdlib>
#include <memory>
#include <memory_resource>
#include <type_traits>
#include <unordered_map>
#include <utility>

namespace hperf::symbols {
namespace {

namespace itanium = llvm::itanium_demangle;

// LLVM's parser fixes the names of these functions.
class NodeArena {
 public:
  void reset() { memory_.release(); }
  template <class Node, class... Arguments>
  Node* makeNode(Arguments&&... arguments) {
    return new (memory_.allocate(sizeof(Node))) Node(std::forward<Arguments>(arguments)...);
  }
  void* allocateNodeArray(size_t count) { return memory_.allocate(count * sizeof(void*)); }

 private:
  std::pmr::monotonic_buffer_resource memory_;
};

// Roughly how long a node's text is. Nodes are shared, so it can be exponential, and LLVM's printer cannot be stopped.
class TextLength {
 public:
  double of(const itanium::Node* node) {
    if (node == nullptr) return 0;
    const auto [known, is_new] = lengths_.try_emplace(node, 0);  // the 0 ends a cycle
    double& length = known->second;
    if (is_new) node->visit([this, &length](const auto* exact) { length = 1 + this->of_parts(*exact); });
    return length;
  }

 private:
  double of_parts(const itanium::ForwardTemplateReference& node) { return of(node.Ref); }

  template <class Node>
  double of_parts(const Node& node) {
    double length = 0;
    node.match([this, &length](const auto&... parts) { length = (this->of_part(parts) + ... + 0); });
    return length;
  }

  template <class Part>
  double of_part(const Part& part) {
    double length = 0;
    if constexpr (std::is_convertible_v<Part, const itanium::Node*>) {
      length = of(part);
    } else if constexpr (std::is_same_v<Part, itanium::NodeArray>) {
      for (const itanium::Node* element : part) length += of(element);
    } else if constexpr (std::is_same_v<Part, std::string_view>) {
      length = double(part.size());
    }
    return length;
  }

  std::unordered_map<const itanium::Node*, double> lengths_;
};

std::string text_of(const itanium::Node& node) {
  itanium::OutputBuffer output;
  node.print(output);
  const std::unique_ptr<char, void (*)(void*)> bytes(output.getBuffer(), std::free);
  return std::string(std::string_view(output));
}

// Without the return type, also that of a function around it.
std::string name_of(const itanium::Node& node) {
  if (node.getKind() == itanium::Node::KFunctionEncoding) {
    return name_of(*static_cast<const itanium::FunctionEncoding&>(node).getName());
  }
  if (node.getKind() != itanium::Node::KLocalName) return text_of(node);
  const auto& local = static_cast<const itanium::LocalName&>(node);
  return name_of(*local.Encoding) + "::" + name_of(*local.Entity);
}

}  // namespace

bool has_llvm_demangler() { return true; }

std::optional<FunctionName> demangle_with_llvm(std::string_view symbol, size_t max_bytes) {
  itanium::ManglingParser<NodeArena> parser(symbol.data(), symbol.data() + symbol.size());
  const itanium::Node* root = parser.parse();
  if (root == nullptr || TextLength().of(root) > double(max_bytes)) return std::nullopt;
  return FunctionName{name_of(*root), text_of(*root)};
}

}  // namespace hperf::symbols
