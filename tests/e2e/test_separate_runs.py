"""Runs whose launcher gave them one id stay separate."""

import json
import re

from harness import AGENT, run
from reading import ReadingTest, by_name, hperf_json

SLURM_STEP = {"SLURM_JOB_ID": "4711", "SLURM_STEP_ID": "0", "SLURM_NTASKS": "2"}
SOLVER = """#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
void solve(void) {}
int main(int argc, char** argv) {
  if (argc > 2 && fork() > 0) return wait(NULL) < 0;
  for (int call = atoi(argv[1]); call > 0; --call) solve();
}"""


class SeparateRuns(ReadingTest):
    def setUp(self):
        super().setUp()
        (self.work / "solver.c").write_text(SOLVER)
        self.solver, self.out = self.compile(self.work / "solver.c", name="solver"), self.work / "out"

    def start(self, *argv, **variables):
        done = run(argv, self.work, {"LD_PRELOAD": AGENT, "HPERF_OUTPUT": self.out, **variables})
        self.assertEqual(done.returncode, 0, done.stderr)

    def in_step(self, rank, *argv):
        self.start(*argv, **SLURM_STEP, SLURM_PROCID=rank)

    def runs(self):
        """The ranks and the calls of solve, oldest first."""
        ids = re.search("its newest are (.*)", self.refused("report", self.out, "--run", "?"))[1].split(", ")
        summaries = [hperf_json("report", self.out, "--run", name) for name in reversed(ids)]
        self.assertEqual([summary["run-id"] for summary in summaries], ids[::-1])
        self.assertEqual(hperf_json("report", self.out), summaries[-1])
        return [(summary["ranks"], by_name(summary["functions"]).get("solve", {}).get("calls"))
                for summary in summaries]

    def test_two_in_one_slurm_step(self):
        for calls in 100, 7:
            for rank in 0, 1:
                self.in_step(rank, self.solver, calls)
        self.assertEqual(self.runs(), [(2, 200), (2, 14)])
        calls = hperf_json("diff", self.out)["overall"]["calls"]
        self.assertEqual((calls["before"], calls["after"]), (202, 16))
        files = sorted(self.out.glob("*.hperf.json"))
        self.assertIn("2 different runs", self.command("report", *files).stderr)
        self.assertEqual(hperf_json("report", self.out, "--run", json.loads(files[0].read_text())["run-id"]),
                         hperf_json("report", self.out))

    def test_jobs_of_different_sizes_whose_launcher_had_one_id(self):
        for calls, size in (100, 2), (7, 3), (5, 2):
            for rank in range(size):
                self.start(self.solver, calls, PMIX_NAMESPACE="prterun-node-1@1", OMPI_COMM_WORLD_SIZE=size,
                           OMPI_COMM_WORLD_RANK=rank)
        self.assertEqual(self.runs(), [(2, 200), (3, 21), (2, 10)])

    def test_a_rank_that_is_ahead_has_a_helper_and_forks(self):
        self.in_step(0, "true")
        for rank in 0, 1:
            for calls in 100, 7:
                self.in_step(rank, self.solver, calls + rank, "fork")
        self.assertEqual(self.runs(), [(1, None), (2, 201), (2, 15)])

    def test_a_rank_that_left_nothing(self):
        for calls, ranks in (100, [0]), (7, [0, 1]), (5, [1]):
            for rank in ranks:
                self.in_step(rank, self.solver, calls)
        self.assertEqual(self.runs(), [(1, 100), (2, 14), (1, 5)])
