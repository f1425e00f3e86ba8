"""Whatever a program calls, throws and jumps over, each path has the counts that the program kept itself."""

from harness import COMPILERS, ProfilingTest

MODES = [{}, {"HPERF_TIMING": "fast", "HPERF_EVENTS": 100}, {"HPERF_COUNTERS": "cpu-time"},
         {"HPERF_CLOCK": "clock_gettime", "HPERF_EVENTS": "last:500"}]


class RandomWalks(ProfilingTest):
    def test_counts_equal_the_programs_own(self):
        for compiler in COMPILERS:
            for level in "-O0", "-O2":
                program = self.compile("random_walk.cpp", level, compiler=compiler)
                for seed, settings in enumerate(MODES):
                    with self.subTest(compiler=compiler, level=level, seed=seed):
                        self.check(self.profile(program, seed, **settings))

    def check(self, profile):
        rows = [line.split() for line in profile.done.stdout.splitlines()]
        self.assertGreater(len(rows), 1000)
        calls, allocations = profile.paths(), profile.paths("allocs")
        wrong = [(path, count, calls[path]) for path, count, _ in rows if calls[path] != int(count)]
        self.assertEqual((wrong[:3], len(calls)), ([], len(rows)))
        wrong = [(path, count, allocations[path]) for path, _, count in rows if allocations[path] != int(count)]
        self.assertEqual(wrong[:3], [])
        profile.reports()
