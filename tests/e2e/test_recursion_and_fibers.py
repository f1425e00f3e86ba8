"""Calls keep their callers, times and allocations where the machine's stack is no plain guide."""

import platform
import unittest

from harness import COMPILERS, hperf, summed
from reading import ReadingTest

MILLISECOND = 1_000_000
WITHOUT_HEADERS = "-finstrument-functions-exclude-file-list=/usr/include,/usr/lib"


class FoldedRecursion(ReadingTest):
    def test_an_interpreter_keeps_its_callers(self):
        for compiler in COMPILERS:
            profile = self.profile(self.compile("numbers/interpreter.c", compiler=compiler), HPERF_EVENTS=1000)
            functions, paths = profile.functions(), profile.paths()
            self.assertEqual(functions["eval"]["calls"], 310_000)
            self.assertLess(len(paths), 20_000)
            self.assertEqual(summed((path.startswith("main;eval") and path.endswith(";grow;collect"), calls)
                                    for path, calls in paths.items() if path.endswith("collect")), {True: 10_000})
            self.assertIn("folded", " ".join(profile.summary()["notes"]))
            for name in "apply", "branch", "loop":
                self.assertLessEqual(functions[name]["total-ns"], functions["eval"]["total-ns"])
                # Each is open during nearly all of a descent through 30 random forms.
                self.assertGreater(functions[name]["total-ns"], functions["eval"]["total-ns"] / 2)
            self.assertRegex(hperf("report", profile.folder, "--function", "grow"), r"called by\n.* 10,000  eval ")

    def test_a_function_that_is_nearly_always_open_has_nearly_all_the_time(self):
        for settings in {}, {"HPERF_TIMING": "fast", "HPERF_EVENTS": 100}:
            profile = self.profile(self.compile("many_paths.c"), 15, **settings)
            raw, corrected = profile.functions("--raw"), profile.functions()
            # Only the last of 32,768 descents has no call of left.
            self.assertAlmostEqual(raw["left"]["total-ns"] / raw["branch"]["total-ns"], 1, delta=0.05)
            self.assertTrue(corrected["leaf"]["total-ns"] * 0.99 <= corrected["left"]["total-ns"]
                            <= corrected["branch"]["total-ns"], settings)


class Fibers(ReadingTest):
    def check(self, functions, sleeper, leaker):
        self.assertGreater(functions[sleeper]["self-ns"], 95 * MILLISECOND)
        self.assertLess(functions["schedule"]["self-ns"], functions[sleeper]["self-ns"])
        self.assertEqual([functions[name]["leaked-bytes"] for name in (leaker, "schedule")], [1234, 0])
        self.assertEqual([functions[name]["calls"] for name in (sleeper, leaker)], [1, 1])

    def test_boost_context(self):
        for compiler, flag in ("gcc", WITHOUT_HEADERS), ("clang", "-O2"):
            program = self.compile("numbers/boost_fibers.cpp", flag, "-lboost_context", compiler=compiler)
            self.check(self.profile(program).functions(), "handle", "handle")

    @unittest.skipUnless(platform.machine() == "x86_64", "the switch is written for x86-64")
    def test_a_switch_in_the_programs_own_assembly(self):
        for compiler in COMPILERS:
            profile = self.profile(self.compile("numbers/own_fibers.c", compiler=compiler))
            self.check(profile.functions(), "sleep_later", "leak_later")
            self.assertEqual({path: calls for path, calls in profile.paths().items() if path.endswith("step")},
                             {f"main;schedule;run_fiber;{name};step": 1 for name in ("sleep_later", "leak_later")})
