"""HPERF_COUNTERS against this machine's kernel. tests/arm64 does the same with an emulated PMU."""

import os
import shutil
import unittest

from harness import AGENT, HPERF, Profile, ProfilingTest, run

FAULTS = {"outer": 1000, "inner": 300, "in_thread": 500, "in_child": 700, "idle": 0, "allocate": 0}
# A function's own code and stack may fault too.
STRAY_FAULTS = 10
NOBODY = 65534


def counts(profile, counter):
    return {name: row["counters"][counter] for name, row in profile.functions().items() if row["calls"]}


def status_of(profile, counter):
    first = next(report for report in profile.reports() if report["process"]["first"])
    return next(status for status in first["process"]["counters"] if status["name"] == counter)


class CountersTest(ProfilingTest):
    def setUp(self):
        super().setUp()
        self.program = self.compile("counted.c", "-Wl,-z,now")

    def count(self, counters, *arguments):
        profile = self.profile(self.program, *arguments, HPERF_COUNTERS=counters)
        self.assertEqual(profile.done.returncode, 0, profile.done.stderr)
        return profile

    def assert_faults(self, profile):
        found = counts(profile, "page-faults")
        for name, pages in FAULTS.items():
            self.assertIn(found[name], range(pages, pages + STRAY_FAULTS), name)

    def assert_switches(self, profile):
        found = counts(profile, "context-switches")
        self.assertGreaterEqual(found["nap"], 20)
        self.assertLess(found["inner"], 20)

    def test_each_function_has_its_own_faults_in_threads_and_after_fork(self):
        self.assert_faults(self.count("page-faults"))

    def test_context_switches_alone(self):
        self.assert_switches(self.count(" CS "))

    def test_timeline_events_include_their_callees(self):
        leaves = {event["func-name"]: event for report in self.count("cpu-time,page-faults,cs").reports()
                  for event in report["events"] if event["type"] == "func-leave"}
        for name, pages in ("inner", 300), ("outer", 1300), ("in_child", 700):
            self.assertIn(leaves[name]["counters"]["page-faults"], range(pages, pages + STRAY_FAULTS), name)
        self.assertGreaterEqual(leaves["nap"]["counters"]["context-switches"], 20)
        self.assertLess(leaves["nap"]["counters"]["cpu-time"], 10e6)

    def test_missing_counters_are_null_and_get_one_line(self):
        profile = self.count("cycles,page-faults,instructions")
        status = status_of(profile, "cycles")
        if status["available"]:
            self.skipTest("this machine counts cycles")
        self.assertEqual(set(counts(profile, "cycles").values()), {None})
        self.assertRegex(status["reason"], r"\w; \w")
        self.assertEqual([line for line in profile.done.stderr.splitlines() if "cycles" in line],
                         [f"hperf: cannot count cycles, instructions: {status['reason']}"])
        self.assertEqual({event["counters"]["cycles"] for report in profile.reports() for event in report["events"]
                          if "counters" in event}, {None})
        self.assert_faults(profile)

    def test_a_counter_whose_descriptor_the_program_closed_is_null(self):
        profile = self.count("task-clock")
        if not status_of(profile, "task-clock")["available"]:
            self.skipTest("perf_event_open is not allowed here")
        self.assertGreater(counts(profile, "task-clock")["spin"], 100_000)

        profile = self.count("task-clock,page-faults", "close")
        self.assertIsNone(counts(profile, "task-clock")["spin"])
        self.assertIn("closed the counter's descriptor", profile.done.stderr)
        self.assert_faults(profile)

    @unittest.skipUnless(os.getuid() == 0, "the other tests already run unprivileged")
    def test_an_unprivileged_user(self):
        self.work.chmod(0o777)
        shutil.copy(HPERF, self.work)
        settings = {"LD_PRELOAD": shutil.copy(AGENT, self.work), "HPERF_OUTPUT": "run",
                    "HPERF_COUNTERS": "cpu-time,page-faults,context-switches"}
        profile = Profile(self.work / "run", run([self.program], self.work, settings, user=NOBODY, group=NOBODY))
        self.assertEqual({path.stat().st_uid for path in profile.files()}, {NOBODY})
        self.assert_faults(profile)
        self.assert_switches(profile)
        self.assertLess(counts(profile, "cpu-time")["nap"], 10e6)

    def test_instructions_on_a_real_pmu(self):
        profile = self.count("instructions,cycles")
        status = status_of(profile, "instructions")
        if not status["available"] or status["multiplexed"]:
            self.skipTest(f"no PMU to ourselves: {status['reason'] or 'it is shared'}")
        self.assertAlmostEqual(counts(profile, "instructions")["spin"], 10_000_000, delta=10_000)
        self.assertGreater(profile.functions()["spin"]["ipc"], 0.2)
