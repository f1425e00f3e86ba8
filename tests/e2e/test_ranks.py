"""A real four-rank MPI job."""

import json
import os
import shutil

from harness import AGENT, INSTRUMENT, PROGRAMS, hperf, run
from reading import ReadingTest, by_name, hperf_json, require_program


class Ranks(ReadingTest):
    def job(self, busy_rank):
        folder = self.work / f"job-{busy_rank}"
        done = run(["mpirun", *(["--allow-run-as-root"] if os.geteuid() == 0 else []), "--oversubscribe", "-np", 4,
                    "--mca", "pml", "ob1", "--mca", "btl", "self,vader", "--mca", "oob_tcp_if_include", "lo",
                    "--mca", "plm", "isolated", "--mca", "mpi_yield_when_idle", 1,
                    "-x", f"LD_PRELOAD={AGENT}", "-x", f"HPERF_OUTPUT={folder}", "./uneven", busy_rank], self.work)
        self.assertEqual(done.returncode, 0, done.stderr)
        return folder

    def test_the_rank_with_twice_the_work_is_the_outlier(self):
        require_program("mpicc")
        done = run(["mpicc", "-O1", "-g", INSTRUMENT, PROGRAMS / "uneven_ranks.c", "-o", "uneven"], self.work)
        self.assertEqual(done.returncode, 0, done.stderr)
        uneven, even = self.job(2), self.job(9)
        # Reports are read where the program is not.
        (self.work / "uneven").unlink()
        uneven = shutil.move(uneven, self.work / "copied")

        summary = hperf_json("report", uneven)
        ranks = by_name(summary["functions"])["solve_cell"]["ranks"]
        self.assertEqual(summary["ranks"], 4)
        self.assertEqual([ranks["calls"][key] for key in ("min", "mean", "max", "outlier")], [30, 37.5, 60, 2])
        self.assertEqual(ranks["self-ns"]["outlier"], 2)
        text = hperf("report", uneven)
        self.assertIn("every rank exited with status 0", text)
        self.assertRegex(text, "rank 2 is the outlier: .* in solve_cell")
        self.assertRegex(text, r"Self time over 4 ranks\n +min +mean +max(.*\n)+.*rank 2  solve_cell")
        self.assertEqual(by_name(hperf_json("report", uneven, "--rank", 2)["functions"])["solve_cell"]["calls"], 60)

        for path in uneven.iterdir():
            report = json.loads(path.read_text())
            report["tree"]["estimated"] = [1] * len(report["tree"]["calls"])
            path.write_text(json.dumps(report))
        self.assertRegex(hperf("report", uneven), r"~.*~.*~.*rank 2  solve_cell")

        row = by_name(hperf_json("diff", uneven, even)["functions"])["solve_cell"]
        self.assertEqual((row["ranks-before"]["outlier"], row["ranks-after"]["outlier"]), (2, None))
        self.assertRegex(hperf("diff", uneven, even), r"before .* rank 2  solve_cell.*\nafter .* solve_cell")
