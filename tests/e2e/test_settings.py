"""The HPERF_* variables, and what the agent's library shows of itself."""

import re

from harness import AGENT, ProfilingTest, nanoseconds, run


class Settings(ProfilingTest):
    def setUp(self):
        super().setUp()
        self.program = self.compile("many_paths.c")

    def test_a_bad_value_gets_one_line_and_the_default(self):
        for name, value in [("HPERF_EVENTS", "-1"), ("HPERF_EVENTS", "last:"), ("HPERF_EVENTS", "9" * 30),
                            ("HPERF_HEAP", "maybe"), ("HPERF_TIMING", "\033[2J\nx"), ("HPERF_COUNTERS", "cycles,luck"),
                            ("HPERF_LOG", "loud"), ("HPERF_FOLLOW", "/bin/sh"), ("HPERF_DEPTH", "0"),
                            ("HPERF_CLOCK", "sundial")]:
            profile = self.profile(self.program, 3, **{name: value})
            warning, _ = profile.done.stderr.splitlines()
            self.assertRegex(warning, f"^hperf: {name} takes [ -~]*$")
            leaf = profile.functions()["leaf"]
            self.assertEqual((profile.done.returncode, leaf["calls"], leaf["allocs"], leaf["counters"]), (3, 8, 8, {}))

    def test_case_spaces_and_synonyms_do_not_matter(self):
        for value in " OFF ", "0", "False":
            profile = self.profile(self.program, 3, HPERF_HEAP=value, HPERF_LOG=value)
            self.assertEqual((profile.done.stderr, profile.functions()["leaf"]["allocs"]), ("", None))

    def test_the_default_folder_is_new_and_hidden_from_git(self):
        for _ in range(2):
            run([self.program, 1], self.work, {"LD_PRELOAD": AGENT})
        self.assertEqual(len(list(self.work.glob("hperf-out/*/*.hperf.json"))), 2)
        self.assertEqual((self.work / "hperf-out" / ".gitignore").read_text(), "*\n")

    def test_the_fallback_clock_is_named(self):
        profile = self.profile(self.program, 3, HPERF_CLOCK="clock_gettime")
        self.assertEqual(profile.reports()[0]["process"]["clock"], "clock_gettime")
        self.assertEqual(profile.paths()["main;branch;left;branch;right;branch;left;branch;leaf"], 1)

    def timeline(self, budget):
        profile = self.profile(self.program, 12, 5, HPERF_EVENTS=budget)
        [report] = profile.reports()
        self.assertEqual(profile.functions()["leaf"]["calls"], 2**12)
        # Five calls, an allocation and a free for each leaf, less a few at the root; stdout's buffer.
        self.assertEqual(report["num-events"] + report["dropped-events"], 12 * 2**12 + 9)
        return report["events"]

    def test_each_budget_accounts_for_every_event(self):
        self.assertEqual(len(self.timeline("all")), 12 * 2**12 + 9)
        self.assertEqual(self.timeline("0"), [])

    def test_the_longest_calls_cover_the_whole_run(self):
        events = self.timeline("1000")
        self.assertIn(len(events), range(500, 1100))
        start, end = nanoseconds(events[0]["timestamp"]), nanoseconds(events[-1]["timestamp"])
        names = [event.get("func-name") for event in events]
        self.assertEqual((names[:3], names[-1]), (["main", "branch", "left"], "main"))
        self.assertLess(start, end)
        self.assertIn("right", names)

    def test_last_keeps_the_newest(self):
        events = self.timeline("last:100")
        self.assertIn(len(events), range(80, 130))
        self.assertEqual(sum(event.get("func-name") == "descend" for event in events), 12)


class Library(ProfilingTest):
    def test_needs_libc_alone(self):
        needed = re.findall(r"NEEDED.*\[(.*)\]", run(["readelf", "-d", AGENT]).stdout)
        self.assertEqual([name for name in needed if not name.startswith("ld-linux")], ["libc.so.6"])

    def test_exports_only_hooks_and_the_probes(self):
        def exports(library):
            return {line.split()[-1].partition("@")[0]
                    for line in run(["nm", "-D", "--defined-only", library]).stdout.splitlines()}

        hidden = set().union(*(exports(run(["g++", f"-print-file-name={name}"]).stdout.strip())
                               for name in ("libc.so.6", "libstdc++.so.6")))
        self.assertEqual(exports(AGENT) - hidden, {"hperf_probe_table", "jump_fcontext", "ontop_fcontext"})
