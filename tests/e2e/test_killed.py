"""SIGKILL, and snapshots, at random moments."""

import os
import random
import shutil
import signal
import struct
import subprocess
import time
from pathlib import Path

from harness import AGENT, HPERF, Profile, ProfilingTest, calls_in, environment, hperf, run, sized

PROGRESS = struct.Struct("4q")


def allocations_in(report, name):
    sites, functions = report["heap"]["sites"], report["tree"]["function"]
    return sum(allocs for node, allocs in zip(sites["node"], sites["allocs"])
               if node >= 0 and report["functions"][functions[node]]["name"] == name)


class Killed(ProfilingTest):
    def setUp(self):
        super().setUp()
        self.program, self.out = self.compile("counts_progress.c"), self.work / "out"
        self.random = random.Random(1)

    def start(self, steps, **settings):
        shutil.rmtree(self.out, ignore_errors=True)
        (self.work / "progress").write_bytes(bytes(PROGRESS.size))
        return subprocess.Popen([self.program, self.work / "progress", str(steps)], start_new_session=True,
                                stderr=subprocess.PIPE,
                                env=environment(LD_PRELOAD=AGENT, HPERF_OUTPUT=self.out, **settings))

    def kill(self, child):
        os.killpg(child.pid, signal.SIGKILL)
        child.communicate(timeout=60)

    def steps_by_thread(self):
        words = PROGRESS.unpack((self.work / "progress").read_bytes())
        return {thread: count for thread, count in zip(words[::2], words[1::2]) if thread}

    def check_against_progress(self):
        steps = self.steps_by_thread()
        done = run([HPERF, "report", self.out, "--json"])
        if not steps and not Profile(self.out).files():
            return  # it died before it had a recording
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        self.assertEqual(sorted(self.out.iterdir()), Profile(self.out).files())
        reports = {report["unique-id"]: report for report in Profile(self.out).reports()}
        for thread, count in steps.items():
            report = reports[thread]
            self.assertEqual(report["process"]["notes"], [])
            if count == 0 and "step" not in calls_in(report):
                continue  # it died before its first step
            self.assertIn(calls_in(report)["step"] - count, (0, 1))
            self.assertIn(allocations_in(report, "step") - count, (0, 1))

    def test_counts_match_the_programs_own(self):
        for attempt in range(sized(12, 200)):
            delay = 0.0005 * 400 ** self.random.random()
            settings = {"HPERF_EVENTS": self.random.choice([sized("5000", "200000"), "500", "last:500"]),
                        "HPERF_TIMING": self.random.choice(["exact", "exact", "fast"])}
            with self.subTest(attempt=attempt, delay=delay, **settings):
                child = self.start(10**12, **settings)
                time.sleep(delay)
                self.kill(child)
                self.check_against_progress()

    def test_a_snapshots_counts_lie_between_the_programs_own(self):
        child = self.start(10**12, HPERF_EVENTS=sized("2000", "50000"))
        self.addCleanup(self.kill, child)
        while sum(count > 0 for count in self.steps_by_thread().values()) < 2:
            self.assertIsNone(child.poll())
        for _ in range(sized(3, 30)):
            before = self.steps_by_thread()
            folder = Path(hperf("snapshot", child.pid).strip())
            after = self.steps_by_thread()
            reports = {report["unique-id"]: report for report in Profile(folder).reports()}
            for thread, least in before.items():
                self.assertEqual(reports[thread]["process"]["notes"], [])
                for count in calls_in(reports[thread])["step"], allocations_in(reports[thread], "step"):
                    self.assertTrue(least <= count <= after[thread] + 1, (least, count, after[thread]))
            shutil.rmtree(folder)

    def test_killing_the_collector_too_loses_and_doubles_nothing(self):
        began = time.monotonic()
        self.start(2000).communicate(timeout=60)
        duration = time.monotonic() - began
        for attempt in range(sized(8, 100)):
            with self.subTest(attempt=attempt):
                child = self.start(2000)
                time.sleep(self.random.uniform(0, duration))
                self.kill(child)
                self.check_against_progress()
