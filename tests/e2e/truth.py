"""Holds samples and waits against what a program measured for itself through programs/truth.h."""

import json
import subprocess
import zlib
from contextlib import contextmanager

from harness import AGENT, COMPILERS, PROGRAMS, Profile, ProfilingTest, environment, hperf, summed

PERIOD_NS = 4e6


def line_of(source, text):
    return next(number for number, line in enumerate((PROGRAMS / source).read_text().splitlines(), 1) if text in line)


def below(paths, *names):
    """The weight of the paths that hold these functions in this order, whatever lies between them."""
    def holds(path):
        frames = iter(path.split(";"))
        return all(name in frames for name in names)
    return sum(weight for path, weight in paths.items() if holds(path))


def waits_of(profile):
    return json.loads(hperf("waits", profile.folder, "--json"))


def waits_in(found, function, kind=None):
    return [row for row in found["waits"] if row["function"] == function and kind in (None, row["kind"])]


class TruthTest(ProfilingTest):
    def build(self, source, *flags, instrument=False, compiler=None, **options):
        """As users build: optimised, and without hooks. The test's name picks the compiler."""
        compiler = compiler or list(COMPILERS)[zlib.crc32(self.id().encode()) % len(COMPILERS)]
        standard = "-std=c++20" if source.endswith(".cpp") else "-std=gnu17"
        return self.compile(source, "-O2", "-D_GNU_SOURCE", standard, *flags, compiler=compiler, instrument=instrument,
                            **options)

    def told(self):
        """What the last run told, summed by name."""
        file = self.work / "truth.txt"
        lines = [line.rpartition(" ") for line in file.read_text().splitlines()]
        file.unlink()
        return summed((name, int(value)) for name, _, value in lines)

    def observe(self, *argv, **settings):
        """Gives the profile and the truth of a run, in which the program's own checks must hold."""
        profile = self.profile(*argv, **settings)
        self.assertEqual((profile.done.stdout, profile.done.returncode), ("", 0), profile.done.stderr)
        return profile, self.told()

    @contextmanager
    def running(self, program, first_line):
        """Gives the process once it has printed that line, its profile, and a snapshot. Then kills it."""
        out = self.work / "out"
        with subprocess.Popen([program], cwd=self.work, env=environment(LD_PRELOAD=AGENT, HPERF_OUTPUT=out), text=True,
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
            try:
                self.assertEqual(process.stdout.readline(), first_line)
                yield process, Profile(out), Profile(self.work / hperf("snapshot", process.pid).strip())
            finally:
                process.kill()

    def assert_between(self, value, least, most, what=""):
        self.assertTrue(least <= value <= most, f"{what}: {value} is not between {least} and {most}")

    def assert_sampled(self, found_ns, true_ns, what=""):
        """Allows four standard errors of a count of samples, and 2% for the profiler's own work."""
        self.assertAlmostEqual(found_ns, true_ns, delta=4 * (true_ns * PERIOD_NS) ** 0.5 + 0.02 * true_ns, msg=what)

    def assert_all_sampled(self, profile, truth, key="cpu-self-ns"):
        functions = profile.functions()
        for name, true_ns in truth.items():
            self.assert_sampled(functions[name][key], true_ns, name)

    def assert_blocked(self, found_ns, true_ns, what=""):
        """The truth is taken around the call, so on a busy machine it also holds the time to get a CPU back."""
        self.assert_between(found_ns, 0.7 * true_ns, 1.05 * true_ns + 5e6, what)

    def waited(self, found, truth, function, kind, cause=None):
        """Checks a function's time in one kind of wait, and its chief cause. Gives its longest row."""
        rows = waits_in(found, function, kind)
        self.assert_blocked(sum(row["total-ns"] for row in rows), truth[function], function)
        if cause:
            self.assertEqual(rows[0]["causes"][0]["function"], cause)
        return rows[0]
