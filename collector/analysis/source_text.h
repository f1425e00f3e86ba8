// Just enough of a source file's syntax to find its comments, its includes and what each comment stands above.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hperf::analysis {

// Lines count from 1.
struct CommentLine {
  int line = 0;
  std::string text;
  size_t offset = 0;          // In SourceText::code.
  bool follows_code = false;  // On its line.
};

struct Include {
  std::string name;
  bool is_quoted = false;
  bool is_conditional = false;
};

// The code between two of `{`, `}` and `;`: the head of a definition, a declaration or a statement.
struct Clause {
  size_t start = 0;  // In SourceText::code.
  size_t end = 0;
  int first_line = 0;
  int last_line = 0;
  bool opens_block = false;
  bool opens_scope = false;  // A namespace or a class.
  bool in_function = false;
  std::string scopes;  // As "ns::Class::".
};

struct SourceText {
  std::string code;  // Without comments, literals and the preprocessor's lines.
  std::vector<CommentLine> comments;
  std::vector<Include> includes;
};

// In Fortran a comment starts with `!`, and each line is a clause.
SourceText split_source(const std::vector<std::string>& lines, bool is_fortran);

std::vector<Clause> clauses_of(const SourceText& source);

// That on the comment's own line, or else the next. Null at the end of the file.
const Clause* clause_for(const CommentLine& comment, const std::vector<Clause>& clauses);

struct DeclaredName {
  std::string name;                  // With the scopes that it is written with, but no template arguments.
  std::optional<size_t> parameters;  // Unknown for a pack.
};

// What a clause may declare, likeliest first: a macro or a return type can look like a function too.
std::vector<DeclaredName> declared_names(const SourceText& source, const Clause& clause);

// The number that a demangled signature has. One of C does not tell.
std::optional<size_t> parameters_in(std::string_view signature);

}  // namespace hperf::analysis
