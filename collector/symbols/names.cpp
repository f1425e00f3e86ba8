#include "collector/symbols/names.h"
#include "collector/support/text.h"

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <initializer_list>

namespace hperf::symbols {
namespace {

constexpr std::string_view kAnonymous = "(anonymous namespace)";
constexpr size_t kLongestLambdaParameters = 40;  // in a name that is too long

enum class TokenKind : uint8_t {
  kText,
  kSeparator,  // `::`
  kArguments,  // a template's, with their brackets and all that is in them
  kOpen,       // `(`
  kClose,      // `)`
};

struct Token {
  TokenKind kind;
  std::string_view text;
  int depth;  // the parentheses around it, not counting its own
};

bool is_word_letter(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_'; }

// libiberty writes `{lambda(int)#1}` and LLVM `'lambda0'(int)`; clang itself names some `$_0`.
bool starts_a_lambda(std::string_view text) { return starts_with_any(text, {"{lambda", "'lambda", "<lambda", "$_"}); }

// The length of the word at the start of a text. The brackets of `operator<<` and its kin are part of theirs.
size_t word_length(std::string_view text) {
  const size_t length = std::find_if_not(text.begin(), text.end(), is_word_letter) - text.begin();
  if (text.substr(0, length) != "operator") return length;
  const std::string_view rest = text.substr(length);
  if (rest.starts_with("<<") && rest.size() > 2 && is_word_letter(rest[2])) return length + 1;  // `<` with `<int>`
  for (const std::string_view sign : {"<=>", "<<", ">>", "->", "()", "<", ">"}) {
    if (rest.starts_with(sign)) return length + sign.size();
  }
  return length;
}

// The length of the `<...>` at the start of a text, or 0 if it never closes.
size_t angled_length(std::string_view text) {
  int angles = 0;
  int rounds = 0;  // within these, `<` and `>` may be comparisons
  for (size_t at = 0; at < text.size();) {
    if (is_word_letter(text[at]) || text.substr(at, 2) == "->") {
      at += text[at] == '-' ? 2 : word_length(text.substr(at));
      continue;
    }
    const char letter = text[at++];
    rounds += (letter == '(') - (letter == ')');
    if (rounds != 0) continue;
    if (letter == '<' && (at == 1 || text[at - 2] != ')')) ++angles;
    if (letter == '>' && --angles == 0) return at;
  }
  return 0;
}

class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  std::vector<Token> scan() && {
    while (!rest_.empty()) scan_token();
    return std::move(tokens_);
  }

 private:
  void take(TokenKind kind, size_t length) {
    tokens_.push_back({kind, rest_.substr(0, length), depth_});
    rest_.remove_prefix(length);
  }

  // Rust writes a template's arguments as `::<T>`, and has `<T as Trait>` and `<impl T>` for a scope.
  void scan_angles(size_t before) {
    const size_t length = angles_pair_up_ ? angled_length(rest_.substr(before)) : 0;
    angles_pair_up_ = length > 0;  // searching on from each further `<` would take quadratic time
    const bool is_scope = tokens_.empty() || tokens_.back().kind == TokenKind::kSeparator;
    take(length == 0 || is_scope ? TokenKind::kText : TokenKind::kArguments, before + std::max<size_t>(length, 1));
  }

  void scan_token() {
    if (is_word_letter(rest_[0])) {
      take(TokenKind::kText, word_length(rest_));
    } else if (rest_[0] == '<') {
      scan_angles(0);
    } else if (rest_.starts_with("::<") && !starts_with_any(rest_.substr(2), {"<impl ", "<lambda"})) {
      scan_angles(2);
    } else if (rest_.starts_with("::")) {
      take(TokenKind::kSeparator, 2);
    } else if (rest_.starts_with(kAnonymous)) {
      take(TokenKind::kText, kAnonymous.size());
    } else if (rest_[0] == '(') {
      take(TokenKind::kOpen, 1);
      ++depth_;
    } else if (rest_[0] == ')' && depth_ > 0) {
      --depth_;
      take(TokenKind::kClose, 1);
    } else {
      take(TokenKind::kText, 1);
    }
  }

  std::string_view rest_;
  std::vector<Token> tokens_;
  int depth_ = 0;
  bool angles_pair_up_ = true;
};

std::vector<Token> tokens_of(std::string_view text) { return Scanner(text).scan(); }

size_t start_of(const Token& token, std::string_view whole) { return token.text.data() - whole.data(); }
size_t end_of(const Token& token, std::string_view whole) { return start_of(token, whole) + token.text.size(); }

std::string replace_arguments(std::string_view name, std::string_view instead) {
  if (name.find('<') == std::string_view::npos) return std::string(name);
  std::string result;
  for (const Token& token : tokens_of(name)) {
    const bool replaced = token.kind == TokenKind::kArguments;
    if (replaced && instead.empty() && result.ends_with("< ")) result.pop_back();  // `operator<< <int>`
    result += replaced ? instead : token.text;
  }
  return result;
}

void erase_abi_tags(std::string& text) {
  for (size_t at = 0; (at = text.find("[abi:", at)) != std::string::npos;) {
    text.erase(at, std::min(text.find(']', at), text.size()) + 1 - at);
  }
}

// A local entity's name holds the parameters and qualifiers of the function around it. A lambda's own stay.
std::string outline(std::string_view qualified, const std::vector<Token>& tokens, bool elide) {
  std::string name;
  size_t open = 0;
  bool after_parameters = false;
  for (const Token& token : tokens) {
    if (token.depth > 0) continue;
    if (token.kind == TokenKind::kOpen) {
      open = start_of(token, qualified);
    } else if (token.kind == TokenKind::kClose) {
      const std::string_view parameters = qualified.substr(open, end_of(token, qualified) - open);
      after_parameters = !name.ends_with("{lambda") && !name.ends_with('\'') &&
                         !qualified.substr(end_of(token, qualified)).starts_with('#');
      if (!after_parameters) name += elide && parameters.size() > kLongestLambdaParameters ? "(...)" : parameters;
    } else if (token.kind == TokenKind::kSeparator || !after_parameters) {
      after_parameters = false;
      name += elide && token.kind == TokenKind::kArguments ? "<...>" : token.text;
    }
  }
  erase_abi_tags(name);
  return name;
}

}  // namespace

std::string short_name(std::string_view qualified) {
  const std::vector<Token> tokens = tokens_of(qualified);
  std::string name = outline(qualified, tokens, false);
  return name.size() <= kMaxNameBytes ? name : outline(qualified, tokens, true);
}

std::string without_template_arguments(std::string_view name) { return replace_arguments(name, ""); }

std::string with_elided_template_arguments(std::string_view name) { return replace_arguments(name, "<...>"); }

std::string_view without_last_template_arguments(std::string_view name) {
  const std::vector<Token> tokens = tokens_of(name);
  if (tokens.empty() || tokens.back().kind != TokenKind::kArguments) return name;
  return name.substr(0, start_of(tokens.back(), name));
}

std::string without_anonymous_namespaces(std::string_view name) {
  std::string result;
  for (size_t at = 0; (at = name.find("(anonymous namespace)::")) != std::string_view::npos;) {
    result += name.substr(0, at);
    name.remove_prefix(at + kAnonymous.size() + 2);
  }
  return result += name;
}

std::vector<std::string_view> scopes_of(std::string_view name) {
  std::vector<std::string_view> scopes;
  size_t start = 0;
  for (const Token& token : tokens_of(name)) {
    if (token.kind != TokenKind::kSeparator || token.depth > 0) continue;
    const std::string_view scope = name.substr(start, start_of(token, name) - start);
    const std::string_view rest = name.substr(end_of(token, name));
    if (scope.empty() || scope.ends_with(' ') || rest.empty()) return {name};  // free text
    if (scope.starts_with("operator ") && !starts_a_lambda(rest)) continue;    // `operator std::string`
    scopes.push_back(scope);
    start = end_of(token, name);
  }
  scopes.push_back(name.substr(start));
  return scopes;
}

bool is_lambda(std::string_view name) {
  if (name.find("::operator()") == std::string_view::npos) return false;
  const std::vector<std::string_view> scopes = scopes_of(without_last_template_arguments(name));
  return scopes.size() > 1 && scopes.back() == "operator()" && starts_a_lambda(scopes.end()[-2]);
}

std::string without_lambda_numbers(std::string_view signature) {
  std::string bare;
  for (const char letter : signature) {
    const bool numbers = bare.ends_with('#') || bare.ends_with("$_") || bare.ends_with("'lambda");
    if (!numbers || letter < '0' || letter > '9') bare += letter;
  }
  return bare;
}

std::vector<std::string_view> split_names(std::string_view list) {
  std::vector<std::string_view> names;
  const size_t last_close = list.rfind(')') + 1;  // a `(` after it, as in `parse(*,main`, holds no comma
  size_t start = 0;
  for (const Token& token : tokens_of(list)) {
    if (token.text != "," || (token.depth > 0 && start_of(token, list) < last_close)) continue;
    names.push_back(list.substr(start, start_of(token, list) - start));
    start = end_of(token, list);
  }
  names.push_back(list.substr(start));
  return names;
}

}  // namespace hperf::symbols
