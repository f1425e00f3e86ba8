#include "agent/launch/confinement.h"

#include <sys/prctl.h>

#include "agent/base/files.h"
#include "agent/platform/syscall.h"

namespace hperf::agent {
namespace {

struct Surroundings {
  long seccomp_mode;
  long user;
  long effective_user;
  FileId root;
  bool operator==(const Surroundings&) const = default;
};

constinit Surroundings at_start{};

Surroundings look_around() {
  return {sys(SYS_prctl, PR_GET_SECCOMP), sys(SYS_getuid), sys(SYS_geteuid), id_of_path("/")};
}

// The first child in a new PID namespace is its init, and takes the namespace with it when it ends.
bool children_get_new_namespace() {
  return id_of_path("/proc/thread-self/ns/pid") != id_of_path("/proc/thread-self/ns/pid_for_children");
}

}  // namespace

void note_surroundings() { at_start = look_around(); }

bool has_new_seccomp_filter() { return sys(SYS_prctl, PR_GET_SECCOMP) != at_start.seccomp_mode; }

bool is_confined() { return look_around() != at_start || children_get_new_namespace(); }

bool can_start_helper() { return !has_new_seccomp_filter() && !children_get_new_namespace(); }

}  // namespace hperf::agent
