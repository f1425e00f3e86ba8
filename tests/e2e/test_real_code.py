"""Call counts on real code, against an independent counter."""

import os
from functools import cache, partial
from pathlib import Path

from harness import COMPILERS, INSTRUMENT, WORKLOADS, ProfilingTest, run, sized, summed

GOOGLETEST = Path("/usr/src/googletest/googletest")
SAMPLES = GOOGLETEST / "samples"


@cache
def signatures_in(module):
    """What binutils calls the functions at each address."""
    signatures = {}
    for table in [], ["--dynamic"]:
        for line in run(["nm", "--demangle", "--defined-only", *table, module]).stdout.splitlines():
            address, _, signature = line.split(" ", 2)
            signatures.setdefault(int(address, 16), set()).add(signature.partition("@")[0])
    return signatures


class RealCode(ProfilingTest):
    def check_counts(self, program, *arguments):
        counter = self.compile("call_counter.c", "-shared", "-fPIC", instrument=False)
        counted = run([program, *arguments], self.work, {"LD_PRELOAD": counter})
        profile = self.profile(program, *arguments)
        self.assertEqual((profile.done.returncode, profile.done.stdout), (counted.returncode, counted.stdout))
        reported = summed((row["signature"], row["calls"]) for row in profile.summary()["functions"]
                          if row["calls"])
        counts = []
        for line in counted.stderr.splitlines():
            calls, address, module = line.split(" ", 2)
            aliases = signatures_in(module or program)[int(address)]
            counts.append((min(aliases & reported.keys() or aliases), int(calls)))
        expected = summed(counts)
        self.assertGreater(sum(expected.values()), 100)
        self.assertEqual(expected.items() ^ reported.items(), set())
        print(os.path.basename(program), f"made {sum(expected.values())} calls of {len(expected)} functions")

    def test_the_call_workloads(self):
        for source, rounds in ("calls.c", [10**5, 2]), ("image.c", [1]), *sized([], [("json.cpp", [2])]):
            for compiler in sized(["gcc"], COMPILERS):
                with self.subTest(source, compiler=compiler):
                    program = self.compile(WORKLOADS / source, sized("-O0", "-O2"), "-lm", compiler=compiler)
                    self.check_counts(program, *rounds)

    def test_googletests_samples(self):
        """At full size the framework is instrumented too. Samples 9 and 10 have a main of their own."""
        code = [SAMPLES / f"sample{number}.cc" for number in (1, 2, 4)]
        tests = [SAMPLES / f"sample{number}_unittest.cc" for number in range(1, 11)]
        programs = sized([[tests[2], "-lgtest_main"]], [[*tests[:8], *code, "-lgtest_main"], [tests[8]], [tests[9]]])
        for compiler in COMPILERS:
            # With the usual flag, clang's std::string does not link with libstdc++ 12.
            flags = ["-O0", f"-I{GOOGLETEST}", INSTRUMENT + ("-after-inlining" if compiler == "clang" else "")]
            build = partial(self.compile, compiler=compiler, instrument=False)
            framework = build(GOOGLETEST / "src" / "gtest-all.cc", "-c", *flags) if sized(False, True) else "-lgtest"
            for parts in programs:
                with self.subTest(parts[0].name, compiler=compiler):
                    self.check_counts(build(*parts, framework, *flags), "--gtest_print_time=0")
