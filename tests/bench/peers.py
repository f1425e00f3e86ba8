#!/usr/bin/env python3
"""Sets hperf beside perf, heaptrack and uftrace: what each costs, and whether hperf's CPU shares agree with perf's.

Install the peers with `scripts/install-packages bench`. uftrace writes about 2 GB to the temporary folder.
"""

import argparse
import bisect
import ctypes
import functools
import json
import os
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PERF = ["perf", "record", "--quiet", "--no-buildid-cache", "--event", "cpu-clock"]
QUERIES = """
create table t(id integer primary key, name text); create index by_name on t(name);
insert into t select value, printf('name %d', value * 7919 % 1000003) from generate_series(1, 2000000);
select count(distinct upper(name)), sum(length(name)) from t;
select count(*) from t as a join t as b on a.name = b.name;
"""

Words = list[str | Path]
Function = tuple[str, int]  # the path of a module, and an address in it


def output_of(argv: Words) -> str:
    return subprocess.run(argv, check=True, capture_output=True, text=True, errors="replace").stdout


def seconds_of(argv: Words) -> float:
    start = time.perf_counter()
    subprocess.run(argv, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return time.perf_counter() - start


@functools.cache
def function_starts(module: str) -> list[int]:
    """From the unwind table, since Debian's programs are stripped."""
    if not Path(module).is_file():
        return [0]
    table = subprocess.run(["readelf", "--debug-dump=frames,no-follow-links", module], capture_output=True, text=True)
    return sorted([0, *(int(start, 16) for start in re.findall(r"FDE .* pc=([0-9a-f]+)", table.stdout))])


def function_at(module: str, address: int) -> Function:
    starts = function_starts(module)
    return os.path.realpath(module), starts[bisect.bisect(starts, address) - 1]


def address_that_runs(module: str, name: str, address: int) -> int:
    """hperf knows memcpy and its kin by their names, and not by the version that libc picks for this CPU."""
    if not module.endswith("/libc.so.6") or not hasattr(libc := ctypes.CDLL(module), name):
        return address
    base = ctypes.c_size_t.from_address(libc._handle).value
    return (ctypes.cast(libc[name], ctypes.c_void_p).value or 0) - base


class Comparison:
    def __init__(self, build: Path, work: Path, runs: int) -> None:
        self.hperf, self.work, self.runs, self.out = build / "hperf", work, runs, work / "out"

    def empty_output(self) -> None:
        shutil.rmtree(self.out, ignore_errors=True)
        self.out.mkdir()

    def record(self, *words: str | Path) -> Words:
        return [self.hperf, "record", "-o", self.out, *words]

    def samples_by_perf(self, argv: Words) -> Counter[Function]:
        """As in hperf, time in the kernel goes to the function that entered it."""
        self.empty_output()
        seconds_of([*PERF, "--freq", "1000", "-g", "-o", self.out / "data", *argv])
        samples: Counter[Function] = Counter()
        for stack in output_of(["perf", "script", "-i", self.out / "data", "-F", "ip,dso"]).split("\n\n"):
            if frame := re.search(r"([0-9a-f]+) \((/.*|\[vdso])\)", stack):
                samples[function_at(frame[2], int(frame[1], 16))] += 1
        return samples

    def cpu_by_hperf(self, argv: Words) -> tuple[Counter[Function], dict[Function, str]]:
        self.empty_output()
        seconds_of(self.record(*argv))
        cpu: Counter[Function] = Counter()
        names = {}
        for path in self.out.glob("*.hperf.json"):
            report = json.loads(path.read_text())
            frames = report["stacks"]["frames"]
            for frame, ns in zip(report["samples"]["frame"], report["samples"]["cpu-ns"]):
                while frames["inlined"][frame]:
                    frame = frames["parent"][frame]
                row = report["functions"][frames["function"][frame]]
                module = str(row["module"])
                function = function_at(module, address_that_runs(module, row["name"], row["address"] or 0))
                cpu[function] += ns
                names[function] = row["name"]
        return cpu, names

    def shares(self) -> None:
        """The shares of CPU time of perf's five hottest functions, in percent. Target: within 3 points"""
        large_file = output_of(["gcc", "-print-prog-name=cc1plus"]).strip()
        commands: list[Words] = [["sqlite3", ":memory:", QUERIES], ["xz", "-T1", "--stdout", large_file]]
        for argv in commands:
            theirs, (ours, names) = self.samples_by_perf(argv), self.cpu_by_hperf(argv)
            print(f"{argv[0]:34}{'perf':>7}{'hperf':>7}")
            for function, count in theirs.most_common(5):
                print(f"  {names.get(function, str(function)):32}{100 * count / theirs.total():7.1f}"
                      f"{100 * ours[function] / ours.total():7.1f}", flush=True)

    def costs(self) -> None:
        """On nlohmann_json: the run's time over the normal build's, what it leaves, and the time to read that"""
        normal, traced, data = self.work / "normal", self.work / "traced", self.out / "data"
        compiler: Words = ["g++", "-O2", "-g", ROOT / "tests" / "bench" / "workloads" / "json.cpp"]
        output_of([*compiler, "-o", normal])
        output_of([*compiler, "-finstrument-functions", "-o", traced])
        long: Words = [normal, "400"]
        short: Words = [normal, "16"]
        calls: Words = [traced, "16"]
        report: Words = [self.hperf, "report", self.out]
        rows: list[tuple[str, Words, Words, Words]] = [
            ("CPU: perf, with DWARF stacks", long, [*PERF, "--freq", "250", "--call-graph", "dwarf", "-o", data, *long],
             ["perf", "report", "--stdio", "-i", data]),
            ("CPU: hperf, heap off", long, self.record("--heap", "off", *long), report),
            ("Heap: heaptrack", long, ["heaptrack", "-o", data, *long], ["sh", "-c", 'heaptrack_print "$0".*', data]),
            ("Heap: hperf", long, self.record(*long), [self.hperf, "heap", self.out]),
            ("Calls: uftrace", short, ["uftrace", "record", "--no-libcall", "--no-event", "-d", data, *calls],
             ["uftrace", "report", "-d", data]),
            ("Calls: hperf", short, self.record(*calls), report),
            ("Calls: hperf, lean", short, self.record("--timing", "lean", *calls), report)]
        for title, plain, recording, reading in rows:
            ratios = []
            for _ in range(self.runs):
                self.empty_output()
                ratios.append(seconds_of(recording) / seconds_of(plain))
            megabytes = sum(path.stat().st_size for path in self.out.rglob("*")) / 1e6
            print(f"{title:30}{statistics.median(ratios):8.2f} x{megabytes:9.1f} MB{seconds_of(reading):8.2f} s",
                  flush=True)


def main() -> None:
    parts = ["shares", "costs"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=[*parts, "all"], default="all")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        comparison = Comparison(options.build.resolve(), Path(work), options.runs)
        for part in parts if "all" in options.parts else options.parts:
            print(getattr(comparison, part).__doc__)
            getattr(comparison, part)()


if __name__ == "__main__":
    main()
