"""Threads that have ended give way to later ones, and their totals stay exact."""

import shutil
import subprocess
from pathlib import Path

from harness import AGENT, Profile, ProfilingTest, calls_in, environment, hperf, read_report, run


class EndedThreads(ProfilingTest):
    def record(self, *argv, **settings):
        out = self.work / "out"
        done = run(argv, self.work, {"LD_PRELOAD": AGENT, "HPERF_OUTPUT": out, **settings})
        self.assertEqual(done.returncode, 0, done.stderr)
        return Profile(out, done)

    def test_a_late_thread_keeps_every_event(self):
        profile = self.record(self.compile("late_thread_keeps_events.c"))
        [last] = profile.folder.glob(f"*.{int(profile.done.stdout)}.hperf.json")
        report = read_report(last)
        self.assertEqual((report["num-events"], report["dropped-events"], report["process"]["notes"]), (2002, 0, []))
        self.assertEqual(profile.functions()["step"]["calls"], 32 * 50_000 + 1000)

    def test_a_late_thread_keeps_every_path(self):
        profile = self.record(self.compile("grows.c"), "threads-with-paths", 400_000, HPERF_EVENTS=0)
        functions = profile.functions()
        self.assertNotIn("[paths not kept]", functions)
        self.assertEqual(functions["left"]["calls"] + functions["right"]["calls"], 4 * 400_000)

    def test_the_oldest_threads_are_summed_by_name(self):
        threads = 12_000
        profile = self.record(self.compile("comes_and_goes.c"), threads, HPERF_EVENTS=0)
        self.assertLess(len(profile.files()), 10_100)
        summary = profile.summary()
        serve = {row["name"]: row for row in summary["functions"]}["serve"]
        self.assertEqual(summary["threads"], threads + 1)
        self.assertEqual([serve[key] for key in ("calls", "allocs", "alloc-bytes", "leaks", "leaked-bytes")],
                         [threads, threads * 11 // 10, threads * 200 + threads // 10 * 7, threads // 10,
                          threads // 10 * 7])
        sums = [read_report(path) for path in profile.files() if b'"merged-threads"' in path.read_bytes()]
        self.assertEqual(sorted(report["thread"]["name"] for report in sums), ["even", "odd"])
        for report in sums:
            count = report["thread"]["merged-threads"]
            self.assertEqual(calls_in(report), {"serve": count, "parse_list": 8 * count, "parse_map": 7 * count})
            self.assertEqual(len(report["tree"]["calls"]), 16)
            self.assertEqual(sum(row[2] for function in report["functions"] for row in function.get("latency", [])),
                             16 * count)

    def test_a_snapshot_or_a_kill_in_the_midst_of_it_counts_each_thread_once(self):
        def check(folder):
            summary = Profile(folder).summary()
            calls = {row["name"]: row["calls"] for row in summary["functions"]}
            self.assertIn(summary["threads"] - calls["serve"], (1, 2))
            self.assertAlmostEqual(calls["parse_list"], 8 * calls["serve"], delta=8)
            self.assertEqual([note for note in summary["notes"] if "damaged" in note], [])
            shutil.rmtree(folder)

        settings = environment(LD_PRELOAD=AGENT, HPERF_OUTPUT=self.work / "out", HPERF_EVENTS=0)
        with subprocess.Popen([self.compile("comes_and_goes.c"), "0"], stdout=subprocess.PIPE, env=settings) as server:
            try:
                server.stdout.readline()
                snapshot = Path(hperf("snapshot", server.pid).strip())
            finally:
                server.kill()
        check(snapshot)
        check(self.work / "out")
