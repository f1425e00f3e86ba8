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
        walked = {row[0] for row in rows}
        for column, metric in (1, "calls"), (2, "allocs"):
            expected = {(row[0], int(row[column])) for row in rows if row[column] != "0"}
            # libc allocates too, outside the walk.
            found = {(path, count) for path, count in profile.paths(metric).items()
                     if metric == "calls" or path in walked}
            self.assertEqual(sorted(expected ^ found)[:3], [], metric)
        profile.reports()
