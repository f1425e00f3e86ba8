"""Builds programs and runs them under the real agent. HPERF_BUILD names the build folder."""

import atexit
import gc
import json
import os
import shutil
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

import schema

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("HPERF_BUILD", ROOT / "build")).resolve()
AGENT, HPERF = BUILD / "libagent.so", BUILD / "hperf"
CHECKED_AGENT = BUILD / "checked" / "libagent.so"
PROGRAMS = ROOT / "tests" / "e2e" / "programs"
COMPILERS = {"gcc": "g++", "clang": "clang++"}
INSTRUMENT = "-finstrument-functions"
WORKLOADS = ROOT / "tests" / "bench" / "workloads"
COMPILED = Path(tempfile.mkdtemp(prefix="hperf-compiled-"))
atexit.register(shutil.rmtree, COMPILED)
compiled_by_command = {}

# Reports hold no cycles, and searching them for some takes a third of the time to load one.
gc.disable()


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
    times = [nanoseconds(event["timestamp"]) for event in report["events"]]
    assert times == sorted(times), f"{path.name}: time runs backwards"
    stack = []
    for event in report["events"]:
        if event["type"] == "func-enter":
            stack.append(event["func-name"])
        elif event["type"] == "func-leave":
            assert stack.pop() == event["func-name"], f"{path.name}: calls do not nest"
    assert not stack, f"{path.name}: calls are left open"
    return report


def summed(pairs):
    """A plain dict, not a Counter: a key that is missing, or a value that is null, must not pass for 0."""
    sums = {}
    for key, value in pairs:
        sums[key] = sums[key] + value if key in sums else +value
    return sums


def calls_in(*reports):
    """By function name."""
    return summed((report["functions"][function]["name"], count) for report in reports
                  for function, count in zip(report["tree"]["function"], report["tree"]["calls"]))


class Profile:
    """One run: `done` is the finished process and `folder` holds its reports."""

    def __init__(self, folder, done=None):
        self.folder, self.done = folder, done

    def files(self):
        return sorted(self.folder.glob("*.hperf.json"))

    def reports(self):
        return [read_report(path) for path in self.files()]

    def calls(self):
        return calls_in(*self.reports())

    def summary(self, *flags):
        return json.loads(hperf("report", self.folder, "--json", *flags))

    def functions(self, *flags):
        return {row["name"]: row for row in self.summary(*flags)["functions"]}

    def paths(self, metric="calls", depth=1000):
        """A path whose weight is 0 is not among them."""
        lines = hperf("export", self.folder, "--format", "folded", "--metric", metric, "--max-depth", depth)
        rows = (line.rpartition(" ") for line in lines.splitlines())
        return summed((path, int(weight)) for path, _, weight in rows)


class ProfilingTest(unittest.TestCase):
    """Gives each test a scratch folder, `self.work`."""

    def setUp(self):
        self.work = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def compile(self, source, *flags, compiler="gcc", instrument=True, name=None):
        """Builds a file of tests/e2e/programs, or any file given by its whole path."""
        source = PROGRAMS / source
        program = self.work / (name or f"{source.stem}-{compiler}")
        driver = compiler if source.suffix == ".c" else COMPILERS[compiler]
        command = (driver, "-O1", "-g", "-fno-builtin", "-pthread", f"-I{ROOT}/agent/include",
                   *([INSTRUMENT] if instrument else []), source, *flags)
        if command in compiled_by_command:
            program.unlink(missing_ok=True)
            return shutil.copy(compiled_by_command[command], program)
        done = run([*command, "-o", program], timeout=600)
        self.assertEqual(done.returncode, 0, done.stderr)
        # Kept for later tests, unless it is made from this test's own files or comes with further ones.
        if source.is_relative_to(ROOT) and not any("/" in str(flag) or "split-dwarf" in str(flag) for flag in flags):
            compiled_by_command[command] = shutil.copy(program, COMPILED / str(len(compiled_by_command)))
        return program

    def profile(self, *argv, **settings):
        """Runs a program under the agent, with the given variables."""
        folder = Path(tempfile.mkdtemp(dir=self.work, prefix="run-"))
        profile = Profile(folder, run(argv, self.work, {"LD_PRELOAD": AGENT, "HPERF_OUTPUT": folder, **settings}))
        for path in profile.files():
            schema.validate_file(path)
        return profile
