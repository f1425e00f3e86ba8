// Runs its arguments as systemd's MemoryDenyWriteExecute does: they may not change their code.
#include <sys/prctl.h>
#include <unistd.h>

enum { CANNOT = 77, SET_MDWE = 65, REFUSE_EXEC_GAIN = 1 };

int main(int count, char** arguments) {
  if (count < 2 || prctl(SET_MDWE, REFUSE_EXEC_GAIN, 0, 0, 0) != 0) return CANNOT;
  return execv(arguments[1], arguments + 1);
}
