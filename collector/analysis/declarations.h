// Which of a program's functions a clause of its source declares or defines.
#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "collector/analysis/program_code.h"
#include "collector/analysis/source_text.h"

namespace hperf::analysis {

// A template has one for each instance.
struct Declared {
  std::vector<Index> functions;       // Of the profile.
  std::vector<Index> idle_functions;  // Of the ProgramCode.
};

struct SourcePlace {
  const std::string& file;  // As the debug information names it.
  bool is_newer_than_run;   // If so, its lines may have moved.
  const SourceText& source;
  const Clause& clause;
};

class Declarations {
 public:
  // Both must outlive it.
  Declarations(const Profile& profile, ProgramCode& code);

  // Throws InputError if there is none, or if it may be one of several.
  Declared find(const SourcePlace& place);

 private:
  struct Candidate {
    const Function* function;
    Index index;
    bool ran;
  };

  std::vector<Index> defined_at(const SourcePlace& place) const;
  std::vector<Index> idle_at(const SourcePlace& place);
  std::vector<Candidate> named(const DeclaredName& declared, const SourcePlace& place);

  const Profile& profile_;
  ProgramCode& code_;
  std::multimap<std::pair<std::string_view, int>, Index> by_line_;
  std::unordered_multimap<std::string, Candidate> by_last_name_;  // Filled at first use.
};

}  // namespace hperf::analysis
