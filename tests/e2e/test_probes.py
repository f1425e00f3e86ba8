"""<hperf/probe.h> in real programs."""

from harness import COMPILERS, ROOT, Profile, ProfilingTest, run

EXAMPLE = ROOT / "examples" / "probes" / "probes.c"
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Werror"]
CAPACITY = 65536


def without_library_calls(paths):
    return {path: calls for path, calls in paths.items() if "std::" not in path and "__gnu_cxx" not in path}


class Example(ProfilingTest):
    def test_runs_without_the_agent(self):
        for compiler in COMPILERS:
            done = run([self.compile(EXAMPLE, *STRICT, compiler=compiler)], self.work)
            self.assertEqual((done.returncode, done.stdout), (0, "recording: 0, ticks: 0\n"))

    def test_needs_no_instrumentation(self):
        for compiler in COMPILERS:
            profile = self.profile(self.compile(EXAMPLE, "-O2", compiler=compiler, instrument=False))
            self.assertRegex(profile.done.stdout, r"\Arecording: 1, ticks: 3\n(query took [\d.]+ ms\n){3}\Z")
            self.assertEqual(profile.paths(), {"serve": 3, "serve;script:render": 3})
            render = profile.functions()["script:render"]
            self.assertEqual((render["allocs"], render["alloc-bytes"], render["leaks"]), (3, 300, 0))
            [report] = profile.reports()
            self.assertEqual([event["label"] for event in report["events"] if "label" in event],
                             ["request 1", "request 2", "request 3"])
            [ticks] = report["ticks"]
            self.assertEqual((ticks["tag"], ticks["count"]), ("query", 3))
            self.assertGreaterEqual(ticks["max-ns"], 20_000_000)

    def test_writes_a_snapshot_on_request(self):
        snapshot = Profile(self.profile(self.compile(EXAMPLE)).folder / "after-three")
        self.assertEqual([report["snapshot"] for report in snapshot.reports()], [True])
        self.assertEqual(snapshot.paths()["main;serve;serve"], 3)

    def test_disabled_probes_leave_no_trace(self):
        for compiler in COMPILERS:
            for source, trace in (EXAMPLE, b"script:render"), ("probes.cpp", b"never left"):
                flags = ["-c", "-O0", "-g0", *STRICT]
                self.assertIn(trace, self.compile(source, *flags, compiler=compiler).read_bytes())
                code = self.compile(source, *flags, "-DHPERF_DISABLE", compiler=compiler).read_bytes()
                for word in trace, b"hperf_probe", b"hperf_agent", b"dlsym":
                    self.assertNotIn(word, code)


class Probes(ProfilingTest):
    def use(self, mode, compiler="gcc"):
        profile = self.profile(self.compile("probes.cpp", "-O2", compiler=compiler), mode)
        self.assertEqual(profile.done.returncode, 0)
        return profile

    def test_a_wrapped_ring_drains_oldest_first(self):
        self.assertEqual(self.use("wrap").done.stdout.splitlines(),
                         ["0", f"100 11 1 {CAPACITY - 100}", f"{CAPACITY - 100} 111 1 0", "0 0 1 0"])

    def test_bad_handles_are_refused(self):
        self.assertEqual(self.use("misuse").done.stdout.splitlines(), ["0 1 0 0 0 0 0 0 0", "1 2 1 0", "1", "1 1 1 0"])

    def test_threads_share_the_ring(self):
        self.assertEqual(self.use("threads").done.stdout, "40000 1 1 0\n")

    def test_stacks_are_right_after_a_pause(self):
        for compiler in COMPILERS:
            profile = self.use("toggle", compiler)
            self.assertEqual(without_library_calls(profile.paths()),
                             {"main": 1, "main;toggle": 1, "main;toggle;leaf": 10, "main;toggle;switch_off": 10,
                              "main;toggle;switch_on;leaf": 10, "main;leaf": 1})
            self.assertEqual(profile.functions()["leaf"]["allocs"], 21)

    def test_scopes_nest_through_exceptions_and_misuse(self):
        for compiler in COMPILERS:
            profile = self.use("scopes", compiler)
            paths = profile.paths()
            self.assertEqual(paths["main;use_scopes;request;attempt;fail;failing"], 10)
            self.assertEqual(paths["main;use_scopes;request;leaf"], 10)
            self.assertEqual(paths["main;never left;leaf"], 1)
            self.assertEqual([event["label"] for event in profile.reports()[0]["events"] if "label" in event],
                             ['id "3"\n'])

    def test_an_interpreters_calls_outlive_its_helpers(self):
        for compiler in COMPILERS:
            for instrument in False, True:
                program = self.compile("probes.cpp", "-O2", compiler=compiler, instrument=instrument)
                profile = self.profile(program, "interpret")
                self.assertEqual([profile.functions()[name]["calls"] for name in ("script", "builtin")], [10, 10])
                paths = profile.paths("allocs")
                root = "main;interpret;" if instrument else ""
                self.assertEqual([sum(n for path, n in paths.items() if path in (root + scope, f"{root}{scope};leaf"))
                                  for scope in ("script;builtin", "script")], [10, 10], paths)
