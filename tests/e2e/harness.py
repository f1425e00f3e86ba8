"""Builds programs and runs them under the real agent. HPERF_BUILD names the build folder."""

import json
import os
import signal
import subprocess
import tempfile
import unittest
from collections import Counter
from pathlib import Path

import schema

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("HPERF_BUILD", ROOT / "build")).resolve()
AGENT, HPERF = BUILD / "libagent.so", BUILD / "hperf"
PROGRAMS = ROOT / "tests" / "e2e" / "programs"
COMPILERS = {"gcc": "g++", "clang": "clang++"}
INSTRUMENT = "-finstrument-functions"
WORKLOADS = ROOT / "tests" / "bench" / "workloads"


def sized(quick, full):
    """HPERF_TEST_SIZE=full runs the tests of scale at the sizes that the docs state."""
    return full if os.environ.get("HPERF_TEST_SIZE") == "full" else quick


def environment(**changes):
    clean = {name: value for name, value in os.environ.items() if not name.startswith("HPERF_")}
    return {**clean, **{name: str(value) for name, value in changes.items()}}


def run(argv, cwd=None, env=None, timeout=120, **options):
    """Runs a program in a process group of its own, which is ended if it hangs."""
    with subprocess.Popen([str(word) for word in argv], cwd=cwd, env=environment(**(env or {})),
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                          start_new_session=True, text=True, errors="surrogateescape", **options) as child:
        try:
            out, err = child.communicate(timeout=timeout)
        except subprocess.TimeoutExpired:
            os.killpg(child.pid, signal.SIGKILL)
            raise
    return subprocess.CompletedProcess(argv, child.returncode, out, err)


def hperf(*arguments, **options):
    """The output of an hperf command that must succeed."""
    done = run([HPERF, *arguments], **options)
    assert done.returncode == 0, f"hperf {arguments} ended with {done.returncode}: {done.stderr}"
    return done.stdout


def nanoseconds(time):
    return time["sec"] * 10**9 + time["nsec"]


def read_report(path):
    """Loads one report and holds it against the format."""
    report = json.loads(path.read_text(encoding="utf-8"))
    schema.validate(report)
    assert path.name.endswith(f".{report['unique-id']}.hperf.json")
    assert report["num-events"] == len(report["events"]) and report["dropped-events"] >= 0
    stack, previous = [], 0
    for event in report["events"]:
        assert previous <= nanoseconds(event["timestamp"]), f"{path.name}: time runs backwards"
        previous = nanoseconds(event["timestamp"])
        if event["type"] == "func-enter":
            stack.append(event["func-name"])
        elif event["type"] == "func-leave":
            assert stack.pop() == event["func-name"], f"{path.name}: calls do not nest"
    assert not stack, f"{path.name}: calls are left open"
    return report


def calls_in(report):
    """By function name."""
    calls = Counter()
    for function, count in zip(report["tree"]["function"], report["tree"]["calls"]):
        calls[report["functions"][function]["name"]] += count
    return calls


class Profile:
    """One run: `done` is the finished process and `folder` holds its reports."""

    def __init__(self, folder, done=None):
        self.folder, self.done = folder, done

    def files(self):
        return sorted(self.folder.glob("*.hperf.json"))

    def reports(self):
        return [read_report(path) for path in self.files()]

    def calls(self):
        return sum(map(calls_in, self.reports()), Counter())

    def summary(self, *flags):
        return json.loads(hperf("report", self.folder, "--json", *flags))

    def functions(self, *flags):
        return {row["name"]: row for row in self.summary(*flags)["functions"]}

    def paths(self, metric="calls", depth=1000):
        weights = Counter()
        for line in hperf("export", self.folder, "--format", "folded", "--metric", metric,
                          "--max-depth", depth).splitlines():
            path, _, weight = line.rpartition(" ")
            weights[path] += int(weight)
        return weights


class ProfilingTest(unittest.TestCase):
    """Gives each test a scratch folder, `self.work`."""

    def setUp(self):
        self.work = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def compile(self, source, *flags, compiler="gcc", instrument=True, name=None):
        """Builds a file of tests/e2e/programs, or any file given by its whole path."""
        source = PROGRAMS / source
        program = self.work / (name or f"{source.stem}-{compiler}")
        driver = compiler if source.suffix == ".c" else COMPILERS[compiler]
        done = run([driver, "-O1", "-g", "-fno-builtin", "-pthread", f"-I{ROOT}/agent/include",
                    *([INSTRUMENT] if instrument else []), source, "-o", program, *flags], timeout=600)
        self.assertEqual(done.returncode, 0, done.stderr)
        return program

    def profile(self, *argv, **settings):
        """Runs a program under the agent, with the given variables."""
        folder = Path(tempfile.mkdtemp(dir=self.work, prefix="run-"))
        profile = Profile(folder, run(argv, self.work, {"LD_PRELOAD": AGENT, "HPERF_OUTPUT": folder, **settings}))
        for path in profile.files():
            schema.validate_file(path)
        return profile
