#include "agent/process/run.h"

#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>

#include "agent/base/id_map.h"
#include "agent/format/recording.h"
#include "agent/platform/clock.h"
#include "agent/process/parents_run.h"
#include "agent/settings/settings.h"

namespace hperf::agent {
namespace {

// Its value: numbers separated by spaces, in the order of `passed_numbers`, then the run's id and folder.
constexpr std::string_view kRunVariable = "HPERF_RUN";
constexpr std::string_view kDefaultFolder = "hperf-out";

uint64_t output_hash;  // a descendant that sets its own HPERF_OUTPUT begins a run of its own
uint64_t host_hash;
uint64_t first_pid;
uint64_t first_wall_offset_ns;  // on the first host
FixedText<PATH_MAX + 256> entry;

auto passed_numbers() {
  return std::array{&output_hash,
                    &host_hash,
                    &first_pid,
                    &g_run.start_wall_ns,
                    &first_wall_offset_ns,
                    &g_run.log_stream.device,
                    &g_run.log_stream.inode,
                    &g_user_umask,
                    &g_run.expected_user};
}

void write_entry() {
  entry.assign(kRunVariable, '=');
  for (const uint64_t* number : passed_numbers()) entry.add(*number, ' ');
  entry.add(g_run.id, ' ', g_run.folder);
}

std::string_view take_word(std::string_view& text) {
  const std::string_view word(text.data(), std::min(text.find(' '), text.size()));
  text.remove_prefix(std::min(word.size() + 1, text.size()));
  return word;
}

std::string_view value_of(std::string_view assignment) {
  assignment.remove_prefix(assignment.find('=') + 1);
  return assignment;
}

bool inherit_run(std::string_view text) {
  for (uint64_t* number : passed_numbers()) {
    if (!parse_number(take_word(text), *number)) return false;
  }
  g_run.id.assign(take_word(text));
  g_run.folder.assign(text);
  const std::string_view output = variable("HPERF_OUTPUT");
  return text.starts_with('/') && (output.empty() || output_hash == hash_text(output));
}

// A batch script has Slurm's variables too, but is no step of the job.
bool is_slurm_step() {
  constexpr uint64_t kFirstSpecialStep = 0xfffffff0;
  uint64_t step = 0;
  return parse_number(variable("SLURM_STEP_ID"), step) && step < kFirstSpecialStep;
}

int find_rank() {
  uint64_t rank = 0;
  const bool found = parse_number(variable("OMPI_COMM_WORLD_RANK"), rank) ||
                     parse_number(variable("PMIX_RANK"), rank) || parse_number(variable("PMI_RANK"), rank) ||
                     (is_slurm_step() && parse_number(variable("SLURM_PROCID"), rank));
  return found && rank <= INT32_MAX ? static_cast<int>(rank) : -1;
}

// From the launcher that gave the rank: a step of Slurm's may hold an MPI job of another size.
uint32_t find_job_ranks() {
  const auto has = [](const char* name) { return !variable(name).empty(); };
  const char* name = has("OMPI_COMM_WORLD_RANK") ? "OMPI_COMM_WORLD_SIZE"
                     : has("PMI_RANK")           ? "PMI_SIZE"
                                                 : "SLURM_NTASKS";
  uint64_t ranks = 0;
  return g_run.rank >= 0 && parse_number(variable(name), ranks) && ranks <= INT32_MAX ? ranks : 0;
}

// What all ranks of a job share, or 0.
uint64_t find_job() {
  const auto hash_of = [](std::initializer_list<const char*> names) {
    uint64_t hash = 0;
    for (const char* name : names) {
      if (!variable(name).empty()) hash = hash_text(variable(name), hash + 1);
    }
    return hash;
  };
  if (g_run.rank < 0) return 0;
  // Open MPI's job ids are short and recur, so its random key for the job goes in too. Jobs that still share an id are
  // told apart when they are read.
  const uint64_t mpi = hash_of({"PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid", "OMPI_MCA_orte_precondition_transports"});
  if (mpi != 0) return mix(mpi, hash_of({"OMPI_COMM_WORLD_SIZE"}));
  return is_slurm_step() ? hash_of({"SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_RESTART_COUNT"}) : 0;
}

FixedText<40> file_name_for(std::string_view program) {
  FixedText<40> name;
  for (const char letter : program) {
    const bool plain =
        (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || (letter >= '0' && letter <= '9');
    name.add(plain || (letter == '-' && !name.empty()) ? letter : '_');
  }
  return name;
}

FixedText<24> date_and_time(uint64_t wall_ns) {
  using namespace std::chrono;
  const sys_seconds moment{seconds(wall_ns / 1'000'000'000)};
  const year_month_day date(floor<days>(moment));
  const hh_mm_ss time(moment - floor<days>(moment));
  const auto two = [](auto number) { return Digits{static_cast<uint64_t>(number), 10, 2}; };
  return FixedText<24>().add(int{date.year()}, two(unsigned{date.month()}), two(unsigned{date.day()}), '-',
                             two(time.hours().count()), two(time.minutes().count()), two(time.seconds().count()));
}

uint64_t unique_number(long pid) { return mix(mix(hash_text(host_name()), pid), read_clock_ns(CLOCK_REALTIME)); }

uint64_t measure_wall_offset() { return read_clock_ns(CLOCK_REALTIME) - read_clock_ns(CLOCK_MONOTONIC); }

// It can be read only by changing it.
uint64_t read_umask() {
  const long mask = sys(SYS_umask, 077);
  sys(SYS_umask, mask);
  return mask;
}

void begin_run(std::string_view program) {
  const std::string_view output = variable("HPERF_OUTPUT");
  const uint64_t job = find_job();
  output_hash = hash_text(output);
  host_hash = hash_text(host_name());
  first_pid = sys(SYS_getpid);
  g_user_umask = read_umask();
  g_run.expected_user = 0;
  g_run.start_wall_ns = read_clock_ns(CLOCK_REALTIME);
  first_wall_offset_ns = measure_wall_offset();
  g_run.log_stream = id_of_descriptor(STDERR_FILENO);
  g_run.id.assign(Digits{job != 0 ? job : unique_number(sys(SYS_getpid)), 16, 16});
  g_run.has_default_folder = output.empty();
  make_absolute(output.empty() ? kDefaultFolder : output, g_run.folder);
  if (output.empty() && job != 0) {
    g_run.folder.add("/job-", g_run.id);
  } else if (output.empty()) {
    g_run.folder.add('/', file_name_for(program), '-', date_and_time(g_run.start_wall_ns), '-', first_pid);
  }
}

}  // namespace

void join_run(std::string_view program) {
  g_run.rank = find_rank();
  g_run.job_ranks = find_job_ranks();
  const std::string_view passed = variable(kRunVariable);
  // `hperf record` asks its own child for a new run, and a raw exec passes that request on.
  const bool is_stale = passed.starts_with("new-") && passed != FixedText<32>().add("new-", sys(SYS_getppid)).view();
  if (!inherit_run(passed.empty() || is_stale ? value_of(run_variable_of_parent()) : passed)) begin_run(program);
  const bool same_host = host_hash == hash_text(host_name());
  g_run.wall_offset_ns = same_host ? first_wall_offset_ns : measure_wall_offset();
  g_run.is_first_process = same_host && first_pid == static_cast<uint64_t>(sys(SYS_getpid));
  write_entry();
}

void hide_run_folder() {
  static Path path;  // too large for a signal handler's stack
  if (g_run.has_default_folder) write_new_file(path.assign(g_run.folder, "/../.gitignore").c_str(), 0666, "*\n");
}

void mark_run_unrecorded() {
  if (!has_entries(g_run.folder.c_str())) return;
  write_new_file(Path().add(g_run.folder, '/', g_run.start_wall_ns, format::kUnrecordedSuffix).c_str(), 0666, "");
}

void expect_recordings_of(uint64_t user) {
  g_run.expected_user = user;
  write_entry();
}

std::string_view run_variable() { return entry.view(); }

std::string_view host_name() {
  static utsname system;
  if (system.nodename[0] == '\0') sys(SYS_uname, &system);
  return system.nodename;
}

FixedText<96> make_image_id(std::string_view program, long pid) {
  FixedText<96> id;
  id.add(file_name_for(program));
  if (g_run.rank >= 0) id.add("-rank", g_run.rank);
  return id.add('-', pid, '-', Digits{unique_number(pid) >> 32, 16, 8});
}

}  // namespace hperf::agent
