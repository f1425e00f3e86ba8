#include "collector/cli/check_action.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "collector/analysis/gaps.h"
#include "collector/analysis/overview.h"
#include "collector/exports/json_output.h"
#include "collector/importer/summary_reader.h"
#include "collector/report/report_reader.h"
#include "collector/support/error.h"
#include "collector/support/log.h"
#include "collector/support/text.h"
#include "collector/support/units.h"

namespace hperf::cli {
namespace {

constexpr size_t kMostDoubtsShown = 5;

struct Baselines {
  SeparateRuns loaded;
  std::vector<Summary> summaries;
};

bool is_summary(const std::string& path) {
  std::error_code ignored;
  return !std::filesystem::is_directory(path, ignored) &&
         !(std::filesystem::is_regular_file(path, ignored) && report::identify_report(path));
}

Baselines load_baselines(const CheckRequest& request, const std::vector<std::string>& patterns) {
  Baselines baselines;
  std::vector<std::string> runs;
  const std::vector<std::string> options = shaping_options(request.load, patterns);
  const auto spelt = [](const std::vector<std::string>& words) { return words.empty() ? "none" : shell_join(words); };
  for (const std::string& path : request.baselines) {
    if (!is_summary(path)) {
      runs.push_back(path);
    } else if (const Summary& summary = baselines.summaries.emplace_back(importer::read_summary(path));
               summary.options != options) {
      throw InputError(
          fmt::format("{} was written with other options ({}) than this check has ({}); give "
                      "`hperf report --json` the same",
                      path, spelt(summary.options), spelt(options)));
    }
  }
  input::LoadOptions load = request.load;
  load.run.clear();
  if (!runs.empty()) baselines.loaded = load_separate_runs(runs, request.all_runs, load);
  return baselines;
}

using Gauges = std::vector<std::unique_ptr<analysis::Gauge>>;

std::vector<Rule> given_rules(const CheckRequest& request) {
  std::vector<Rule> rules;
  rules.reserve(request.budgets.size());
  for (const std::string& text : request.budgets) rules.push_back({text, "--budget"});
  for (const std::string& file : request.budget_files) {
    const std::vector<Rule> lines = read_rules(file);
    if (lines.empty()) throw InputError(file + " holds no budget");
    rules.insert(rules.end(), lines.begin(), lines.end());
  }
  return rules;
}

// A figure that only one side has must be an error, not a budget fewer.
void add_growth_rules(const std::string& percent, const analysis::Gauge& run, const Gauges& baselines,
                      std::vector<Rule>& rules) {
  const std::string limit = (percent.starts_with('+') ? "=" : "=+") + percent;
  const auto any_has = [&](const char* key) {
    const analysis::Quantity quantity{*find_definition(key)};
    return run.of_run(quantity).known() ||
           std::ranges::any_of(baselines, [&](const auto& gauge) { return gauge->of_run(quantity).known(); });
  };
  if (any_has("self-ns") || !any_has("allocs")) rules.push_back({"calls" + limit, "--max-growth"});
  for (const char* metric : {"allocs", "alloc-bytes", "leaked-bytes", "peak-bytes"}) {
    if (any_has("allocs")) rules.push_back({metric + limit, "--max-growth"});
  }
}

// What stands between budgets that were kept and a pass.
class Doubts {
 public:
  explicit Doubts(const CheckRequest& request) : request_(request) {}

  void add(const std::string& sentence, const std::string& cure) {
    const std::string whole = sentence + "; " + cure;
    if (seen_.insert(whole).second) sentences_.push_back(whole);
  }

  void add_gap(const std::string& lead, const std::string& sentence, const std::string& signal = "") {
    const auto names_it = [&](const std::string& name) {
      return lower_case(name) == lower_case(signal) || "sig" + lower_case(name) == lower_case(signal);
    };
    if (request_.allow_incomplete || (!signal.empty() && std::ranges::any_of(request_.allowed_signals, names_it)))
      return;
    add(lead + sentence, (signal.empty() ? "--allow-incomplete" : "--allow-signal " + signal) + " accepts that");
  }

  void add_runs(const std::string& lead, const SeparateRuns& loaded,
                const std::vector<analysis::CheckResult>& results) {
    for (const std::string& sentence : loaded.unread) add_gap(lead, sentence);
    for (const Profile& run : loaded.runs) {
      for (const analysis::Gap& gap : analysis::find_gaps(run)) {
        if (std::ranges::any_of(results, [&](const auto& result) { return spoils(gap, result.budget); }))
          add_gap(lead, gap.sentence, gap.signal);
      }
    }
  }

  void add_lower_bounds(const std::vector<analysis::CheckResult>& results) {
    for (const analysis::CheckResult& result : results) {
      if (result.value.standing != Standing::kAtLeast || result.breached()) continue;
      add_gap("", fmt::format("{} of {} may be higher, because fast or lean timing, or a folded recursion, hid calls",
                              result.budget.metric_name(), result.subject.empty() ? "the run" : result.subject));
    }
  }

  // A breach stands, whatever is missing.
  void raise(bool breached) const {
    if (sentences_.empty()) return;
    for (size_t at = breached ? 0 : 1; at < std::min(sentences_.size(), kMostDoubtsShown); ++at)
      print_notice(sentences_[at]);
    if (!breached) throw InputError("the check cannot pass: " + sentences_[0]);
  }

 private:
  static bool spoils(const analysis::Gap& gap, const analysis::Budget& budget) {
    if (gap.source && *gap.source != budget.metric.source) return false;
    return gap.extent == analysis::Extent::kEverything ||
           (!budget.subject.empty() && (gap.extent == analysis::Extent::kFunctions || budget.with_callees));
  }

  const CheckRequest& request_;
  std::set<std::string> seen_;
  std::vector<std::string> sentences_;
};

std::vector<analysis::Budget> budgets_in_source(const Profile& profile, analysis::ProgramCode& code,
                                                const CheckRequest& request, Doubts& doubts) {
  if (request.no_source_budgets) return {};
  analysis::SourceBudgets source = analysis::find_source_budgets(profile, code, request.sources);
  for (const std::string& remark : source.remarks) print_notice(remark);
  if (const std::vector<std::string>& files = source.unreadable_files; !files.empty()) {
    doubts.add("cannot look for budgets in " + files[0] +
                   (files.size() > 1 ? " and " + count_of(std::ssize(files) - 1, "other file") : ""),
               "give --source FOLDER, --ignore-source PATTERN or --no-source-budgets");
  }
  return std::move(source.budgets);
}

void require_budgets(const std::vector<analysis::Budget>& budgets, const CheckRequest& request, const Doubts& doubts) {
  if (!request.baselines.empty() && std::ranges::none_of(budgets, &analysis::Budget::growth))
    throw InputError("no budget uses --baseline; add --max-growth 10%, or a budget such as \"parse calls=+10%\"");
  if (!budgets.empty()) return;
  doubts.raise(false);
  throw InputError(
      "there is nothing to check; give --budget or --budgets, or put \"// hperf: budget_ns=50000\" above a function");
}

void tell_of_failure(const Profile& profile) {
  const Process& first = first_process(profile);
  if (first.ending.kind == EndingKind::kExit && first.ending.status.value_or(0) != 0)
    print_notice(analysis::process_title(first) + " " + analysis::describe_ending(first.ending));
}

}  // namespace

std::vector<std::string> shaping_options(const input::LoadOptions& load, std::vector<std::string> suppressions) {
  std::vector<std::string> words;
  if (load.raw) words.emplace_back("--raw");
  if (!load.since.empty()) words.emplace_back("--since");
  if (!load.thread.empty()) words.push_back("--thread=" + load.thread);
  if (!load.process.empty()) words.push_back("--process=" + load.process);
  if (load.rank) words.push_back(fmt::format("--rank={}", *load.rank));
  std::ranges::sort(suppressions);
  for (const std::string& pattern : suppressions) words.push_back("--suppress=" + pattern);
  return words;
}

bool run_check(const CheckRequest& request) {
  const std::vector<std::string> patterns = patterns_of(request.suppressions);
  const SeparateRuns loaded = load_separate_runs(request.paths, request.all_runs, request.load);
  const Baselines baselines = load_baselines(request, patterns);
  Gauges earlier;
  for (const Profile& run : baselines.loaded.runs)
    earlier.push_back(std::make_unique<analysis::RunGauge>(run, patterns));
  for (const Summary& summary : baselines.summaries)
    earlier.push_back(std::make_unique<analysis::SummaryGauge>(summary));

  const std::vector<Rule> given = given_rules(request);
  Doubts doubts(request);
  std::vector<analysis::CheckedRun> runs(loaded.runs.size());
  for (size_t at = 0; at < runs.size(); ++at) {
    const Profile& profile = loaded.runs[at];
    analysis::CheckedRun& run = runs[at];
    run.gauge = std::make_unique<analysis::RunGauge>(profile, patterns);
    run.code = std::make_unique<analysis::ProgramCode>(profile);
    run.budgets = budgets_in_source(profile, *run.code, request, doubts);
    std::vector<Rule> rules = given;
    if (!request.max_growth.empty()) add_growth_rules(request.max_growth, *run.gauge, earlier, rules);
    for (const Rule& rule : rules)
      std::ranges::move(analysis::parse_budgets(rule, profile), std::back_inserter(run.budgets));
    require_budgets(run.budgets, request, doubts);
    tell_of_failure(profile);
  }
  const std::vector<analysis::CheckResult> results = analysis::check_budgets(runs, earlier);

  doubts.add_runs("", loaded, results);
  doubts.add_runs("in the baseline, ", baselines.loaded, results);
  for (const Summary& summary : baselines.summaries) {
    for (const Summary::Gap& gap : summary.gaps) doubts.add_gap("in the baseline, ", gap.sentence, gap.signal);
  }
  doubts.add_lower_bounds(results);
  const bool breached = analysis::count_breaches(results) > 0;
  doubts.raise(breached);

  text::Terminal out = text::Terminal::for_stdout();
  if (runs.size() > 1) out.paragraph(fmt::format("Of {} runs, the worst count and the median time:", runs.size()));
  text::print_check(results, out);
  write_file("-", request.json ? exports::check_json(results) : out.text());
  return !breached;
}

}  // namespace hperf::cli
