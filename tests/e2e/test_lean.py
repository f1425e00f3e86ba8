"""HPERF_TIMING=lean, and the hooks of functions that a filter leaves out."""

import platform
import unittest

from harness import CHECKED_AGENT, COMPILERS, HPERF, Profile, ProfilingTest, hperf, nanoseconds, run

CANNOT = 77
REQUESTS, ROUNDS = 200, 5000
# Of one `serve` in tiny_calls.c.
CALLS = {"tiny": REQUESTS * 4999, "tiny_tail": REQUESTS * ROUNDS, "descend": REQUESTS * 9999,
         "inlined": REQUESTS * 9999}
PATCHED = "the code has changed"


class Lean(ProfilingTest):
    def unharmed(self, *argv, **settings):
        plain = run(argv, self.work)
        if plain.returncode == CANNOT:
            self.skipTest("this kernel cannot forbid changes of code")
        profile = self.profile(*argv, **{"LD_PRELOAD": CHECKED_AGENT, "HPERF_TIMING": "lean", "HPERF_EVENTS": 2000,
                                         **settings})
        self.assertEqual((profile.done.returncode, profile.done.stdout), (0, plain.stdout), profile.done.stderr)
        profile.reports()
        return profile

    def tiny_calls(self, *arguments, **settings):
        return self.unharmed(self.compile("tiny_calls.c", "-O2"), *arguments, **settings)

    def sealed(self, **settings):
        launcher = self.compile("sealed.c", instrument=False)
        return self.unharmed(launcher, self.compile("tiny_calls.c", "-O2"), **settings)

    def assert_unhooked(self, row, calls):
        """Most calls must have run without hooks, or the patch would have saved nothing."""
        self.assertEqual((row["calls"], row["self-ns"], row["total-ns"], row["p50-ns"]), (None,) * 4, row["name"])
        self.assertIn(row["calls-at-least"], range(1, calls // 2), row["name"])

    def assert_paths(self, profile, last, wanted):
        self.assertEqual({path: calls for path, calls in profile.paths().items() if path.endswith(f";{last}")}, wanted)

    def check_build(self, compiler, *flags):
        program = self.compile("tiny_calls.c", *flags, compiler=compiler)
        built = program.read_bytes()
        profile = self.unharmed(program)
        self.assertEqual(program.read_bytes(), built)
        rows = profile.functions()
        for name, calls in CALLS.items():
            self.assert_unhooked(rows[name], calls)
        self.assertEqual(rows["request"]["calls"], REQUESTS)
        self.assertNotIn("calls-at-least", rows["request"])
        self.assert_paths(profile, "cold", {"main;serve;request;cold": REQUESTS})

    def test_the_usual_builds(self):
        for compiler in COMPILERS:
            for level in "-O0", "-O2":
                with self.subTest(compiler=compiler, level=level):
                    self.check_build(compiler, level)

    @unittest.skipUnless(platform.machine() == "x86_64", "elsewhere a call through a register cannot be switched off")
    def test_every_form_of_call(self):
        for compiler, *flags in (("gcc", "-fno-plt"), ("clang", "-fno-plt"), ("gcc", "-fno-pie", "-no-pie"),
                                 ("clang", "-fno-pie", "-no-pie"), ("gcc", "-fPIC", "-rdynamic"), ("gcc", "-Os"),
                                 ("gcc", "-fcf-protection", "-Wl,-z,ibtplt"), ("clang", "-fuse-ld=lld")):
            with self.subTest(compiler=compiler, flags=flags):
                self.check_build(compiler, "-O2", *flags)

    def test_threads_and_forks(self):
        for compiler in COMPILERS:
            profile = self.unharmed(self.compile("tiny_calls.c", "-O2", compiler=compiler), "threads")
            self.assertIsNone(profile.functions()["tiny"]["calls"])
            self.assert_paths(profile, "cold", {"serve;request;cold": 4 * REQUESTS,
                                                "main;with_threads_and_forks;serve;request;cold": 2 * REQUESTS})

    def test_the_timeline_keeps_what_lies_within_a_call_that_lost_its_hooks(self):
        for compiler in COMPILERS:
            profile = self.unharmed(self.compile("unhooked_while_open.c", "-O2", compiler=compiler))
            self.assertIsNone(profile.functions()["dispatch"]["calls"])
            entered = [event["func-name"] for event in profile.reports()[0]["events"] if event["type"] == "func-enter"]
            self.assertEqual((entered[:3], entered.count("request")), (["main", "serve", "request"], 20))

    def test_exceptions(self):
        for compiler in COMPILERS:
            profile = self.unharmed(self.compile("tiny_throws.cpp", "-O2", compiler=compiler))
            self.assert_unhooked(profile.functions()["parse"], REQUESTS * ROUNDS)
            self.assert_paths(profile, "recover", {"main;request;recover": 5 * REQUESTS})

    def test_longjmp(self):
        profile = self.tiny_calls("jumps")
        self.assert_unhooked(profile.functions()["maybe_jump"], REQUESTS * ROUNDS)
        self.assert_paths(profile, "cold", {"main;jumping;cold": REQUESTS})

    def test_plugins_that_take_each_others_place(self):
        hot, rare = (self.compile("tiny_plugin.c", "-O2", "-shared", "-fPIC", f"-DSTEP={name}", f"-DTURNS={turns}",
                                  name=f"{name}.so") for name, turns in (("hot", ROUNDS), ("rare", 3)))
        rows = self.tiny_calls("plugins", hot, rare, hot).functions()
        self.assert_unhooked(rows["hot"], REQUESTS * ROUNDS)
        self.assertEqual(rows["rare"]["calls"], 3 * REQUESTS)

    def test_a_function_that_was_slow_keeps_its_hooks_and_so_does_its_caller(self):
        rows = self.tiny_calls("was-slow").functions()
        self.assertEqual([rows[name]["calls"] for name in ("forward", "lookup", "tiny")], [200_003, 200_003, None])

    def test_a_function_that_turns_slow_gets_its_hooks_back(self):
        for way, name in ("turns-slow", "lookup"), ("starts-waiting", "receive"):
            with self.subTest(way):
                profile = self.tiny_calls(way)
                self.assertIsNone(profile.functions()[name]["calls"])
                times = [nanoseconds(event["timestamp"]) for event in profile.reports()[0]["events"]
                         if event.get("func-name") == name]
                self.assertGreater(sum(end - start > 4e6 for start, end in zip(times[::2], times[1::2])), 20)

    def test_a_program_that_patches_itself_keeps_that_right(self):
        profile = self.tiny_calls("own-patches")
        self.assertIn("writable code 1", profile.done.stdout)
        self.assertIn(PATCHED, profile.done.stderr)

    def test_falls_back_to_fast_timing_and_says_so_once(self):
        profile = self.sealed()
        self.assertEqual(profile.done.stderr.count("fell back to fast"), 1, profile.done.stderr)
        rows = profile.functions()
        self.assertEqual({name: rows[name]["calls"] for name in CALLS}, CALLS)

    def test_filtered_functions_lose_their_hooks_under_exact_timing(self):
        for setting in {"HPERF_INCLUDE": "main,request,cold"}, {"HPERF_EXCLUDE": "tiny*,inlined,descend,serve"}:
            profile = self.tiny_calls(HPERF_TIMING="exact", **setting)
            self.assertIn(PATCHED, profile.done.stderr)
            self.assertEqual(profile.paths(), {"main": 1, "main;request": REQUESTS, "main;request;cold": REQUESTS})

    def test_a_chosen_function_stays_exact_however_tiny(self):
        profile = self.tiny_calls(HPERF_TIMING="exact", HPERF_INCLUDE="inlined")
        self.assertIn(PATCHED, profile.done.stderr)
        self.assertEqual(profile.paths(), {"inlined": CALLS["inlined"]})

    def test_filters_work_where_code_may_not_change(self):
        profile = self.sealed(HPERF_TIMING="exact", HPERF_INCLUDE="request")
        self.assertEqual(profile.paths(), {"request": REQUESTS})

    def test_exact_timing_changes_no_code(self):
        self.assertNotIn(PATCHED, self.tiny_calls("was-slow", HPERF_TIMING="exact").done.stderr)

    def test_the_report_gives_a_lower_bound_and_sampled_time(self):
        folder = self.work / "out"
        done = run([HPERF, "record", "--timing", "lean", "-o", folder, self.compile("tiny_calls.c", "-O2"),
                    "turns-slow"], self.work)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertAlmostEqual(Profile(folder).functions()["lookup"]["cpu-total-ns"], 300e6, delta=150e6)
        self.assertRegex(hperf("report", folder), r"(?m)^ *≈[\d.]+ ms .* ≥[\d,.]+ ?k? .* lookup")
