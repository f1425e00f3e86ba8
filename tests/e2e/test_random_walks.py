"""Whatever a program calls, throws and jumps over, each path has the counts that the program kept itself.

Once recursion is folded, each pair of caller and callee still has.
"""

from harness import COMPILERS, ProfilingTest, summed

MODES = [{}, {"HPERF_TIMING": "fast", "HPERF_EVENTS": 100}, {"HPERF_COUNTERS": "cpu-time"},
         {"HPERF_CLOCK": "clock_gettime", "HPERF_EVENTS": "last:500"}]


def whole(path):
    return path


def caller_and_callee(path):
    return tuple(path.split(";")[-2:])


def innermost(path):
    return path.rpartition(";")[2]


class RandomWalks(ProfilingTest):
    def test_counts_equal_the_programs_own(self):
        for compiler in COMPILERS:
            for level in "-O0", "-O2":
                program = self.compile("random_walk.cpp", level, compiler=compiler)
                for seed, settings in enumerate(MODES):
                    with self.subTest(compiler=compiler, level=level, seed=seed):
                        self.check(self.profile(program, seed, 40, **settings), whole, whole)
                        folded = self.profile(program, seed, 250, **settings)
                        self.assertIn("folded", " ".join(folded.summary()["notes"]))
                        self.check(folded, caller_and_callee, innermost)

    def check(self, profile, key_of_calls, key_of_allocations):
        rows = [line.split() for line in profile.done.stdout.splitlines()]
        self.assertGreater(len(rows), 1000)
        walked = {innermost(row[0]) for row in rows}
        for column, metric, key in (1, "calls", key_of_calls), (2, "allocs", key_of_allocations):
            expected = summed((key(row[0]), int(row[column])) for row in rows if row[column] != "0")
            # libc allocates too, outside the walk.
            found = summed((key(path), count) for path, count in profile.paths(metric).items()
                           if metric == "calls" or innermost(path) in walked)
            self.assertEqual(sorted(expected.items() ^ found.items())[:3], [], metric)
        profile.reports()
