"""Times that hold on any machine, however busy. tests/bench/run measures how close the corrected ones come."""

from harness import ProfilingTest, nanoseconds

MILLISECOND = 1_000_000


class Times(ProfilingTest):
    def setUp(self):
        super().setUp()
        self.program = self.compile("known_times.c", "-O2")

    def test_correction_takes_the_calibrated_cost_out(self):
        profile = self.profile(self.program, "split", 200, 60, HPERF_EVENTS=0)
        raw, corrected = profile.functions("--raw"), profile.functions()
        calibration = profile.reports()[0]["process"]["calibration"]
        self.assertGreater(min(calibration["inside-ns"], calibration["outside-ns"]), 0)
        # A call with fences has a calibration of its own.
        taken_out_ns = (raw["piece"]["total-ns"] - corrected["piece"]["total-ns"]) / 200_000
        self.assertTrue(0.5 <= taken_out_ns / calibration["inside-ns"] <= 5, (taken_out_ns, calibration))
        for name, row in corrected.items():
            self.assertTrue(row["calls"] is None or 0 <= row["self-ns"] <= row["total-ns"] <= raw[name]["total-ns"],
                            name)

    def test_a_call_with_a_long_pause_does_not_hide_the_longest(self):
        (self.work / "progress").write_bytes(bytes(32))
        profile = self.profile(self.compile("counts_progress.c"), self.work / "progress", 3000)
        longest = []
        for report in profile.reports():
            steps = [event for event in report["events"] if event.get("func-name") == "step"]
            own_times = [nanoseconds(leave["timestamp"]) - nanoseconds(enter["timestamp"]) - leave["overhead-ns"]
                         for enter, leave in zip(steps[::2], steps[1::2])]
            [total] = [ns for function, ns in zip(report["tree"]["function"], report["tree"]["total-ns"])
                       if report["functions"][function]["name"] == "step"]
            longest.append(min(max(own_times), total))  # no call is shown as longer than all of them
        self.assertAlmostEqual(profile.functions()["step"]["max-ns"], max(longest), delta=5)

    def test_cpu_time_tells_running_from_waiting(self):
        for settings in {}, {"HPERF_CLOCK": "clock_gettime"}:
            profile = self.profile(self.program, "wait", HPERF_COUNTERS="cpu-time", **settings)
            functions = profile.functions()
            self.assertGreaterEqual(functions["sleeper"]["total-ns"], 100 * MILLISECOND)
            self.assertLess(functions["sleeper"]["counters"]["cpu-time"], 0.05 * functions["sleeper"]["total-ns"])
            by_kernel = int(profile.done.stdout)
            self.assertAlmostEqual(functions["spinner"]["counters"]["cpu-time"], by_kernel, delta=0.02 * by_kernel)

    def test_fast_mode_counts_exactly_and_marks_estimates(self):
        functions = self.profile(self.program, "split", 300, 60, HPERF_TIMING="fast").functions()
        self.assertEqual((functions["piece"]["calls"], functions["piece"]["estimated"]), (300_000, True))
        self.assertFalse(functions["in_one_loop"].get("estimated"))

    def test_fast_mode_loses_no_time(self):
        profile = self.profile(self.program, "outliers", HPERF_TIMING="fast")
        functions, self_times = profile.functions("--raw"), profile.paths("self-ns")
        self.assertEqual(functions["usually_tiny"]["calls"], 1_000_300)
        self.assertGreaterEqual(functions["with_outlier"]["total-ns"], 2 * MILLISECOND)
        self.assertGreaterEqual(functions["turning_slow"]["total-ns"], 600 * MILLISECOND)
        # At most 127 calls pass before the next one is timed.
        self.assertGreaterEqual(self_times["main;turning_slow;usually_tiny"], (300 - 127) * 2 * MILLISECOND)

    def test_a_fibers_call_lasts_as_long_as_all_its_turns(self):
        functions = self.profile(self.compile("fiber_naps.c")).functions()
        job = functions["job"]
        self.assertEqual(job["calls"], 1)
        self.assertTrue(40 * MILLISECOND <= job["total-ns"] <= functions["main"]["total-ns"] - 250 * MILLISECOND)
        for key in "min-ns", "max-ns", "p50-ns":
            self.assertAlmostEqual(job[key], job["total-ns"], delta=0.1 * job["total-ns"])
