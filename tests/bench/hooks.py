#!/usr/bin/env python3
"""Times whole runs under the agent, report writing included, beside the normal build, the floor and peers.

The floor is a pair of hooks that read the clock and keep nothing.
Each figure is a ratio of medians whose runs took turns. uftrace writes about 2.5 GB to the temporary folder.
Install the peers with `scripts/install-packages bench`.
"""

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WORKLOADS = ROOT / "tests" / "bench" / "workloads"
INSTRUMENT = "-finstrument-functions"
CALLING = {"calls.c": 16_000_000, "json.cpp": 16, "image.c": 8}
CALLING_FOR_LONG = {"calls.c": (200_000_000, "main,work"), "json.cpp": (200, "main,build,round_trip"),
                    "image.c": (30, "main,stbi_load*,stbi_write*")}
ALLOCATING = {"churn.c": 6_000_000, "sqlite.c": 120_000, "json.cpp": 200}
NOT_REBUILT = {"calls.c": 300_000_000, "image.c": 25, "json.cpp": 1000, "sqlite.c": 240_000}
WAITING = {"free": 15_000_000, "pipe": 1_000_000, "contended": 2_000_000}
LIBRARIES = {"image.c": ["-lm"], "sqlite.c": ["-lsqlite3"], "twins.c": ["-lm"]}


def show(title, **ratios):
    print(f"{title:12}", "  ".join(f"{name} {ratio:.2f}" for name, ratio in ratios.items()), flush=True)


def show_over(title, base, seconds):
    show(title, **{f"{base}_seconds": seconds[base]},
         **{name: each / seconds[base] for name, each in seconds.items() if name != base})


class Bench:
    def __init__(self, build, work, runs):
        self.build, self.work, self.runs, self.out = build, work, runs, work / "out"

    def compile(self, source, *flags):
        source = WORKLOADS / source
        program = self.work / re.sub("[/=]", "", "".join([source.stem, *flags]))  # `env` reads = as a setting
        if not program.exists():
            subprocess.run(["g++" if source.suffix == ".cpp" else "gcc", "-O2", "-g", "-pthread", source, "-o", program,
                            *flags, *LIBRARIES.get(source.name, [])], check=True)
        return program

    def floor(self, *argv):
        return ["env", f"LD_PRELOAD={self.compile('floor.c', '-shared', '-fPIC')}", *argv]

    def agent(self, *argv):
        """`argv` may start with variables."""
        return ["env", f"LD_PRELOAD={self.build}/libagent.so", f"HPERF_OUTPUT={self.out}", *argv]

    def once(self, argv):
        shutil.rmtree(self.out, ignore_errors=True)
        start = time.perf_counter()
        done = subprocess.run([str(word) for word in argv], capture_output=True, text=True, check=True)
        return time.perf_counter() - start, done.stdout

    def functions(self):
        """Of the last run under the agent."""
        return json.loads(subprocess.check_output([self.build / "hperf", "report", self.out, "--json"]))["functions"]

    def race(self, runs=None, **commands):
        turns = [[self.once(argv)[0] for argv in commands.values()] for _ in range(runs or self.runs)]
        return dict(zip(commands, map(statistics.median, zip(*turns))))

    def sample(self):
        """A normal build's run time over its own alone: with no setting, and without the heap. Target for that: 1.03"""
        for source, rounds in NOT_REBUILT.items():
            argv = self.compile(source), rounds
            show_over(source, "alone", self.race(
                alone=argv, default=self.agent(*argv), no_heap=self.agent("HPERF_HEAP=off", *argv)))

    def waits(self):
        """The same with no setting. Targets: free 1.10, pipe 1.15, contended 1.25"""
        for mode, rounds in WAITING.items():
            argv = self.compile("locks.c"), mode, rounds
            show_over(mode, "alone", self.race(alone=argv, default=self.agent(*argv)))

    def calls(self):
        """Run time over the normal build's, and then over the floor's. Targets for the latter: exact 1.15, fast 0.70"""
        for source, rounds in CALLING.items():
            argv = self.compile(source, INSTRUMENT), rounds
            seconds = self.race(
                normal=(self.compile(source), rounds), unprofiled=argv, floor=self.floor(*argv),
                exact=self.agent(*argv), fast=self.agent("HPERF_TIMING=fast", *argv),
                cpu_time=self.agent("HPERF_COUNTERS=cpu-time", *argv),
                uftrace=["uftrace", "record", "--no-libcall", "--no-event", "-d", self.out, *argv])
            show_over(source, "normal", seconds)
            show_over("", "floor", seconds)

    def lean(self):
        """Run time over the normal build's: lean timing, also without the heap, and a few chosen functions"""
        for source, (rounds, chosen) in CALLING_FOR_LONG.items():
            argv = self.compile(source, INSTRUMENT), rounds
            show_over(source, "normal", self.race(
                normal=(self.compile(source), rounds), lean=self.agent("HPERF_TIMING=lean", *argv),
                no_heap=self.agent("HPERF_TIMING=lean", "HPERF_HEAP=off", *argv),
                chosen=self.agent(f"HPERF_INCLUDE={chosen}", "HPERF_HEAP=off", *argv)))

    def probes(self):
        """Nanoseconds for a timed call, for a call after hperf_disable, and for a named scope"""
        program = self.compile("probes.c", INSTRUMENT, f"-I{ROOT}/agent/include")
        turns = [map(float, self.once(self.agent(program))[1].split()) for _ in range(self.runs)]
        show("probes.c", **dict(zip(["timed", "disabled", "scope"], map(statistics.median, zip(*turns)))))

    def heap(self):
        """Added time over heaptrack's, without instrumentation. Target: 0.25"""
        for source, rounds in ALLOCATING.items():
            argv = self.compile(source), rounds
            plain, peer, ours = self.race(plain=argv, peer=["heaptrack", "-o", self.work / "peer", *argv],
                                          ours=self.agent(*argv)).values()
            show(source, plain_seconds=plain, heaptrack_seconds=peer, hperf=(ours - plain) / (peer - plain))

    def threads(self):
        """Slowdown with a thread on every core, over the floor's. Target: 1.15"""
        cores = len(os.sched_getaffinity(0))
        for source, rounds in ("calls.c", 12_000_000), ("churn.c", 10_000_000):
            argv = self.compile(source, INSTRUMENT), rounds
            seconds = self.race(floor_one=self.floor(*argv, 1), floor_all=self.floor(*argv, cores),
                                one=self.agent(*argv, 1), all=self.agent(*argv, cores))
            show(source, hperf=seconds["all"] / seconds["one"] / (seconds["floor_all"] / seconds["floor_one"]))

    def start(self):
        """Milliseconds added to a trivial program. Target: 30"""
        argv = self.compile("calls.c", INSTRUMENT), 1
        plain, ours = self.race(runs=10 * self.runs, plain=["env", *argv], ours=self.agent(*argv)).values()
        show("calls.c", hperf=1000 * (ours - plain))

    def accuracy(self):
        """Corrected median of calls of about 100 ns, over the same work in one loop. Targets: exact 5%, fast 15%"""
        program = self.compile(ROOT / "tests" / "e2e" / "programs" / "known_times.c", INSTRUMENT)

        def measure(timing, steps):
            self.once(self.agent(f"HPERF_TIMING={timing}", program, "split", 1000, steps))
            medians = {row["name"]: row["p50-ns"] for row in self.functions()}
            loop = medians["in_one_loop"]
            return loop / 1000, 1000 * medians["piece"] / loop, medians["in_calls"] / loop

        ns_per_step = measure("exact", 100)[0] / 100
        for timing in "exact", "fast":
            for ns in 25, 50, 100, 400:
                results = zip(*(measure(timing, round(ns / ns_per_step)) for _ in range(self.runs)))
                show(timing, **dict(zip(["ns", "function", "with_caller"], map(statistics.median, results))))

    def kinds(self):
        """Corrected mean of each kind of work of about 100 ns, over that of its twin without hooks. Target: 5%"""
        program = self.compile("twins.c", INSTRUMENT, "-fno-tree-vectorize", "-falign-loops=64")
        results = {}
        for _ in range(10 * self.runs):
            printed = self.once(self.agent("HPERF_EVENTS=0", program))[1]
            means = {row["name"]: row["total-ns"] / row["calls"] for row in self.functions() if row["calls"]}
            for kind, ns in map(str.split, printed.splitlines()):
                results.setdefault(kind, []).append((float(ns), means[f"hooked_{kind}"] / float(ns)))
        for kind, runs in results.items():
            show(kind, **dict(zip(["ns", "function"], map(statistics.median, zip(*runs)))))

    def long(self):
        """Run time over the floor's: seconds with a heap of 20 MB, and a minute with 2 GB. Target: within 10%"""
        program = self.compile("server.c", INSTRUMENT)
        requests_a_second = round(1e6 / self.once(self.agent(program, 20, 1_000_000))[0])
        for megabytes, seconds, runs in (20, 3, self.runs), (2000, 60, 1):
            argv = program, megabytes, seconds * requests_a_second
            floor, ours = self.race(runs, floor=self.floor(*argv), ours=self.agent(*argv)).values()
            show(f"{megabytes} MB", seconds=ours, hperf=ours / floor)


def main():
    parts = ["sample", "waits", "calls", "lean", "probes", "heap", "threads", "start", "accuracy", "kinds", "long"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=[*parts, "all"], default="all")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        bench = Bench(options.build.resolve(), Path(work), options.runs)
        for part in parts if "all" in options.parts else options.parts:
            print(getattr(bench, part).__doc__)
            getattr(bench, part)()


if __name__ == "__main__":
    main()
