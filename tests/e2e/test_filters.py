"""HPERF_INCLUDE, HPERF_EXCLUDE and HPERF_DEPTH."""

from harness import ProfilingTest


class Filters(ProfilingTest):
    def filtered(self, **settings):
        profile = self.profile(self.compile("many_paths.c"), 2, **settings)
        [report] = profile.reports()
        self.assertEqual(sum(event["type"] == "func-enter" for event in report["events"]),
                         sum(profile.paths().values()))
        return profile

    def test_an_excluded_functions_callees_stay(self):
        self.assertEqual(self.filtered(HPERF_EXCLUDE="branch, desc*").paths(),
                         {"main": 1, "main;left": 1, "main;right": 1,
                          **{f"main;{first};{second}{last}": 1 for first in ("left", "right")
                             for second in ("left", "right") for last in ("", ";leaf")}})

    def test_time_and_allocations_go_to_the_caller(self):
        profile = self.filtered(HPERF_INCLUDE="main,left")
        functions = profile.functions("--raw")
        self.assertEqual(profile.paths(), {"main": 1, "main;left": 2, "main;left;left": 1})
        self.assertEqual(functions["left"]["allocs"], 3)
        self.assertAlmostEqual(functions["main"]["self-ns"] + functions["left"]["self-ns"],
                               functions["main"]["total-ns"], delta=5)

    def test_by_file_and_module(self):
        for pattern in "file:many_paths.c", "module:many_paths-*":
            self.assertEqual(self.filtered(HPERF_EXCLUDE=pattern).paths(), {})

    def test_by_depth(self):
        profile = self.filtered(HPERF_DEPTH=2)
        self.assertEqual(profile.paths(), {"main": 1, "main;branch": 1, "main;descend": 1})
        self.assertEqual(profile.functions()["branch"]["allocs"], 4)

    def test_a_pattern_that_matches_nothing_gets_a_warning(self):
        warnings = self.filtered(HPERF_EXCLUDE="leaf,laef").done.stderr
        self.assertIn("laef", warnings)
        self.assertNotIn("leaf", warnings)
