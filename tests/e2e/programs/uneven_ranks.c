// An MPI job in which the rank named by the argument has twice the work.
#include <mpi.h>
#include <stdlib.h>
#include <unistd.h>

// It sleeps, so that four ranks keep their proportions on a busy machine with fewer cores.
static void solve_cell(void) { usleep(20000); }

static void wait_for_others(void) { MPI_Barrier(MPI_COMM_WORLD); }

int main(int argc, char** argv) {
  int rank = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const int cells = rank == atoi(argv[1]) ? 60 : 30;
  for (int cell = 0; cell < cells; ++cell) solve_cell();
  wait_for_others();
  MPI_Finalize();
}
