#include "collector/analysis/source_text.h"

#include <algorithm>
#include <cctype>
#include <tuple>
#include <utility>

#include "collector/support/text.h"
#include "collector/symbols/names.h"

namespace hperf::analysis {
namespace {

// No function's head is longer, and no nesting deeper; the limits keep a strange file cheap.
constexpr size_t kLongestHead = 4096;
constexpr size_t kLongestScopes = 1024;
constexpr size_t kLongestRawDelimiter = 16;
constexpr std::string_view kBlanks = " \t\n\f\v";

bool is_word_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || (letter & 0x80) != 0;
}

class SourceSplitter {
 public:
  explicit SourceSplitter(bool is_fortran) : is_fortran_(is_fortran) {}

  void add_line(std::string_view line) {
    ++line_;
    has_code_ = false;
    if (closer_.empty() && !in_directive_ && trim(line).starts_with('#')) read_directive(trim(trim(line).substr(1)));
    for (std::string_view rest = line; !rest.empty();)
      rest.remove_prefix(closer_.empty() ? take_code(rest) : take_enclosed(rest));
    in_directive_ &= line.ends_with('\\');
    source_.code += is_fortran_ && has_code_ ? "{}\n" : "\n";
  }

  SourceText take() { return std::move(source_); }

 private:
  void read_directive(std::string_view text) {
    in_directive_ = true;
    const bool is_guard = directives_++ == 0 && text.starts_with("ifndef");
    if (text.starts_with("if") && !is_guard) ++conditions_;
    if (text.starts_with("endif") && conditions_ > 0) --conditions_;
    const size_t open = text.find_first_of("\"<");
    if (!text.starts_with("include") || open == std::string_view::npos) return;
    const std::string_view name = text.substr(open + 1, text.find_first_of("\">", open + 1) - open - 1);
    source_.includes.push_back({std::string(name), text[open] == '"', conditions_ > 0});
  }

  void add_comment(std::string_view text) {
    source_.comments.push_back({line_, std::string(text), source_.code.size(), has_code_});
  }

  // These give the number of bytes that they have taken.
  size_t take_enclosed(std::string_view rest) {
    const size_t end = rest.find(closer_);
    if (closer_ == "*/") add_comment(rest.substr(0, end));
    return end == std::string_view::npos ? rest.size() : end + std::exchange(closer_, "").size();
  }

  size_t take_code(std::string_view rest) {
    if (const std::string_view opener = is_fortran_ ? "!" : "//"; rest.starts_with(opener)) {
      add_comment(rest.substr(opener.size()));
      return rest.size();
    }
    size_t length = 1;
    char kept = ' ';
    if (rest.starts_with("/*") && !is_fortran_) {
      closer_ = "*/";
      length = 2;
    } else if (rest.starts_with("R\"") &&
               rest.substr(0, kLongestRawDelimiter + 3).find('(') != std::string_view::npos) {
      length = rest.find('(');
      closer_ = ")" + std::string(rest.substr(2, length - 2)) + '"';
    } else if (rest[0] == '"' || is_character(rest)) {
      while (length < rest.size() && rest[length] != rest[0]) length += rest[length] == '\\' ? 2 : 1;
      length = std::min(length + 1, rest.size());
    } else {
      kept = rest[0];
    }
    if (!in_directive_) source_.code += kept;
    has_code_ |= !in_directive_ && kBlanks.find(kept) == std::string_view::npos;
    return length;
  }

  // An apostrophe may also separate digits, or start a lifetime in Rust.
  bool is_character(std::string_view rest) const {
    return rest[0] == '\'' && (is_fortran_ || (rest.size() > 2 && (rest[1] == '\\' || rest[2] == '\'')));
  }

  const bool is_fortran_;
  SourceText source_;
  int line_ = 0;
  bool has_code_ = false;
  std::string closer_;  // Of the block comment or raw string that is open.
  bool in_directive_ = false;
  int directives_ = 0;
  int conditions_ = 0;
};

std::string head_of(const SourceText& source, const Clause& clause) {
  std::string head = source.code.substr(clause.start, std::min(clause.end - clause.start, kLongestHead));
  std::ranges::replace_if(
      head, [](char letter) { return kBlanks.find(letter) != std::string_view::npos; }, ' ');
  return head;
}

// Names with their scopes, and single marks. What stands in round or square brackets is one token with them.
std::vector<std::string> tokens_of(std::string_view text) {
  std::vector<std::string> tokens;
  for (size_t at = 0, end = 1; at < text.size(); at = end++) {
    if (text[at] == ' ') continue;
    const auto in_name = [&](size_t place) { return is_word_letter(text[place]) || text[place] == '~'; };
    if (text[at] == '(' || text[at] == '[') {
      for (int depth = 1; end < text.size() && depth > 0; ++end)
        depth += (text[end] == '(' || text[end] == '[') - (text[end] == ')' || text[end] == ']');
    } else if (in_name(at) || text.substr(at).starts_with("::")) {
      for (end = at; end < text.size() && (in_name(end) || text.substr(end).starts_with("::"));)
        end += in_name(end) ? 1 : 2;
    }
    tokens.emplace_back(text.substr(at, end - at));
  }
  return tokens;
}

// The name of the namespace or class that a head opens. It is empty for one that has none, and for `extern "C"`.
std::optional<std::string> scope_opened_by(const std::string& head) {
  if (trim(head) == "extern") return "";
  std::optional<std::string> name;
  std::string previous;
  for (const std::string& token : tokens_of(symbols::without_template_arguments(head))) {
    if (token == "namespace" || token == "class" || token == "struct" || token == "union") {
      name = "";
    } else if (name && token == ":") {
      break;
    } else if (token == "=" || (name && token[0] == '(' && previous != "alignas" && previous != "__attribute__")) {
      return std::nullopt;
    } else if (name && is_word_letter(token[0]) && token != "final") {
      name = token;
    }
    previous = token;
  }
  return name;
}

std::optional<size_t> count_parameters(std::string_view bracketed) {
  const std::string_view list = trim(bracketed.substr(1, bracketed.size() - 2));
  if (!bracketed.ends_with(')') || list.find("...") != std::string_view::npos) return std::nullopt;
  return list.empty() || list == "void" ? 0 : symbols::split_names(list).size();
}

}  // namespace

SourceText split_source(const std::vector<std::string>& lines, bool is_fortran) {
  SourceSplitter splitter(is_fortran);
  for (const std::string& line : lines) splitter.add_line(line);
  return splitter.take();
}

std::vector<Clause> clauses_of(const SourceText& source) {
  std::vector<Clause> clauses;
  std::vector<Clause> blocks{{}};  // What the next clause in each open block starts as.
  Clause clause;
  int line = 1;
  for (size_t at = 0; at < source.code.size(); ++at) {
    const char letter = source.code[at];
    line += letter == '\n';
    if (kBlanks.find(letter) != std::string_view::npos) continue;
    if (clause.first_line == 0) std::tie(clause.start, clause.first_line) = std::pair(at, line);
    if (letter != '{' && letter != '}' && letter != ';') continue;
    clause.end = at;
    clause.last_line = line;
    clause.opens_block = letter == '{';
    if (clause.opens_block) {
      const std::optional<std::string> scope =
          clause.in_function ? std::nullopt : scope_opened_by(head_of(source, clause));
      clause.opens_scope = scope.has_value();
      const bool adds_name = scope && !scope->empty() && clause.scopes.size() + scope->size() < kLongestScopes;
      blocks.push_back({.in_function = !scope, .scopes = adds_name ? clause.scopes + *scope + "::" : clause.scopes});
    } else if (letter == '}' && blocks.size() > 1) {
      blocks.pop_back();
    }
    clauses.push_back(std::exchange(clause, blocks.back()));
  }
  return clauses;
}

const Clause* clause_for(const CommentLine& comment, const std::vector<Clause>& clauses) {
  const auto found = std::ranges::partition_point(clauses, [&](const Clause& clause) {
    return comment.follows_code ? clause.last_line < comment.line : clause.end < comment.offset;
  });
  return found != clauses.end() ? &*found : nullptr;
}

std::vector<DeclaredName> declared_names(const SourceText& source, const Clause& clause) {
  std::vector<DeclaredName> names;
  const std::vector<std::string> tokens = tokens_of(symbols::without_template_arguments(head_of(source, clause)));
  for (size_t at = 0; at + 1 < tokens.size(); ++at) {
    std::string name = tokens[at];
    if (name == "operator" || name.ends_with("::operator")) {
      do {
        ++at;
        name += (is_word_letter(tokens[at][0]) ? " " : "") + tokens[at];
      } while (at + 1 < tokens.size() && tokens[at + 1][0] != '(');
    } else if (name == "=" || (name == ":" && !names.empty() && tokens[at - 1].ends_with(')'))) {
      break;  // An initializer follows.
    }
    if (at + 1 < tokens.size() && tokens[at + 1][0] == '(' && (is_word_letter(name[0]) || name[0] == '~'))
      names.push_back({name, count_parameters(tokens[at + 1])});
  }
  return names;
}

std::optional<size_t> parameters_in(std::string_view signature) {
  const size_t end = signature.rfind(')');
  int depth = 0;
  for (size_t at = end; at != std::string_view::npos; --at) {
    depth += (signature[at] == ')') - (signature[at] == '(');
    if (depth == 0) return count_parameters(signature.substr(at, end + 1 - at));
  }
  return std::nullopt;
}

}  // namespace hperf::analysis
