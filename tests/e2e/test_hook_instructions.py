"""Fails when the hooks' usual path grows. callgrind counts instructions, so the machine's load does not matter."""

import platform
import re
import unittest

from harness import AGENT, WORKLOADS, ProfilingTest, run


@unittest.skipUnless(platform.machine() == "x86_64" and "clang" not in run(["readelf", "-p", ".comment", AGENT]).stdout,
                     "the counts are those of gcc on x86-64")
class HookInstructions(ProfilingTest):
    def count(self, *argv, **settings):
        """The instructions run within the agent. Samples go by time, so they would make the count vary."""
        counts = self.work / "counts"
        done = run(["valgrind", "--tool=callgrind", "--trace-children=yes", "--trace-children-skip=*/hperf",
                    f"--callgrind-out-file={counts}", "env", f"LD_PRELOAD={AGENT}", *argv], self.work,
                   {"HPERF_EVENTS": 0, "HPERF_SAMPLE": "off", **settings})
        self.assertEqual(done.returncode, 0, done.stderr)
        table = run(["callgrind_annotate", "--threshold=100", "--auto=no", counts]).stdout
        return sum(int(row.replace(",", "")) for row in re.findall(r"(?m)^ *([\d,]+) .*libagent\.so\]$", table))

    def per_call(self, steps=0, **settings):
        program = self.compile("known_times.c", "-O2")
        few, many = (self.count(program, "split", thousands, steps, **settings) for thousands in (20, 220))
        return (many - few) / 200_000

    def assert_within(self, instructions, most):
        print(f"{self.id()}: {instructions:.1f}")
        self.assertLessEqual(instructions, most)
        self.assertGreater(instructions, most / 2, "the count has fallen, or was not taken: lower the limit")

    def test_a_timed_call(self):
        """Under callgrind these steps make a call long enough for fences, which is the longer way."""
        self.assert_within(self.per_call(steps=10), 133)

    def test_a_call_that_is_only_counted(self):
        """Under callgrind no call is tiny, but one that a filter excludes goes the same way as in fast mode."""
        self.assert_within(self.per_call(HPERF_DEPTH=2), 85)

    def test_an_allocation_and_its_free(self):
        program = self.compile(WORKLOADS / "churn.c", "-O2")
        self.assert_within((self.count(program, 120_000) - self.count(program, 20_000)) / 100_000, 800)
