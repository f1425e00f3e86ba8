#!/usr/bin/env python3
"""Measures the reading commands on large runs, and what `hperf suggest` saves. Needs 3 GB in the temporary folder.

Usage: tests/bench/reading.py [BUILD_FOLDER] [default|large|ranks|suggest]...
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WORKLOADS = ROOT / "tests" / "bench" / "workloads"
INSTRUMENT = "-finstrument-functions"
RANKS = 1000


def measure(argv, **variables):
    """Seconds and peak megabytes of one command."""
    start = time.perf_counter()
    child = subprocess.Popen(argv, env={**os.environ, **variables}, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode != 0:
        sys.exit(f"{argv} ended with {child.returncode}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


class Bench:
    def __init__(self, build, work):
        self.hperf, self.agent, self.work = build / "hperf", build / "libagent.so", work

    def compile(self, source, name, *flags):
        program = self.work / name
        if not program.exists():
            subprocess.run(["g++", "-O2", "-g", f"-I{ROOT}/agent/include", source, *flags, "-o", program], check=True)
        return program

    def json_workload(self):
        return self.compile(WORKLOADS / "json.cpp", "json", INSTRUMENT)

    def record(self, name, *argv, **variables):
        folder = self.work / name
        measure(argv, LD_PRELOAD=str(self.agent), HPERF_OUTPUT=str(folder), HPERF_LOG="warn", **variables)
        return folder

    def read(self, title, folder, target, *commands, repeats=5):
        megabytes = sum(path.stat().st_size for path in folder.iterdir()) / 1e6
        print(f"{title}, {megabytes:,.0f} MB of reports. Target: {target}")
        for command in commands:
            seconds, peaks = zip(*(measure([self.hperf, *command, folder]) for _ in range(repeats)))
            print(f"  hperf {command[0]:8}{statistics.median(seconds):8.3f} s{max(peaks):8.0f} MB", flush=True)
        shutil.rmtree(folder)

    def default(self):
        service = self.compile(ROOT / "examples" / "service" / "service.cpp", "service", INSTRUMENT)
        self.read("The json workload", self.record("one", self.json_workload(), "16"), "0.3 s", ["report"])
        self.read("The example service", self.record("five", service), "0.3 s", ["report"])

    def large(self):
        folder = self.record("all", self.json_workload(), "1", HPERF_EVENTS="all")
        self.read("HPERF_EVENTS=all", folder, "report in 5 s and 1 GB for 1 GB", ["report"], ["slow", "build"])

    def ranks(self):
        """One real rank, copied under other numbers."""
        first = self.record("rank", self.json_workload(), "1", HPERF_EVENTS="2000", OMPI_COMM_WORLD_RANK="0",
                            PMIX_NAMESPACE="bench")
        folder = self.work / "job"
        folder.mkdir()
        for path in first.iterdir():
            text = path.read_text()
            assert '"rank":0' in text
            for rank in range(RANKS):
                (folder / path.name.replace("-rank0", f"-rank{rank}")).write_text(
                    text.replace('"rank":0', f'"rank":{rank}').replace("-rank0", f"-rank{rank}"))
        self.read(f"{RANKS:,} ranks", folder, "2 GB", ["report"], ["diff", folder], ["slow", "build"],
                  ["view", "-o", self.work / "page.html"], repeats=1)

    def suggest(self):
        folder = self.record("full", self.json_workload(), "2")
        flags = subprocess.check_output([self.hperf, "suggest", folder, "--flags", "gcc"], text=True).split()
        plain, lean = (self.compile(WORKLOADS / "json.cpp", *build) for build in (["plain"], ["lean", *flags]))
        preload = {"LD_PRELOAD": str(self.agent), "HPERF_HEAP": "off", "HPERF_LOG": "warn", "HPERF_OUTPUT": str(folder)}
        pairs = [(measure([plain, "200"])[0], measure([lean, "200"], **preload)[0]) for _ in range(7)]
        alone, profiled = (statistics.median(times) for times in zip(*pairs))
        print(f"json 200 with {' '.join(flags)}. Target: 1.3")
        print(f"  {profiled:.3f} s over {alone:.3f} s uninstrumented: {profiled / alone:.2f}")


def main():
    parts = ("default", "large", "ranks", "suggest")
    build = next((Path(word) for word in sys.argv[1:] if word not in parts), ROOT / "build").resolve()
    with tempfile.TemporaryDirectory() as work:
        bench = Bench(build, Path(work))
        for part in [word for word in sys.argv[1:] if word in parts] or parts:
            getattr(bench, part)()


if __name__ == "__main__":
    main()
