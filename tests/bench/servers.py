#!/usr/bin/env python3
"""Measures what it costs to keep the agent in a server and to watch it. Exits with 1 if a target is missed."""

import argparse
import json
import os
import pty
import select
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hooks import INSTRUMENT, ROOT, Bench, show

MIB = 2**20


def resident_mib(pid: int) -> float:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / MIB


def private_mib(pid: int) -> float:
    """Without the pages of files, such as those of the recording."""
    _, resident, shared, *_ = map(int, Path(f"/proc/{pid}/statm").read_text().split())
    return (resident - shared) * os.sysconf("SC_PAGESIZE") / MIB


def cpu_seconds(pid: int) -> float:
    return int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e9


@contextmanager
def running(*argv: object, **options: object) -> Iterator[subprocess.Popen]:
    with subprocess.Popen([str(word) for word in argv], text=True,
                          **{"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, **options}) as process:
        try:
            yield process
        finally:
            process.kill()


class ServerBench(Bench):
    soak_seconds = 600

    @contextmanager
    def server(self, workers: int, connections: int, seconds: int, *variables: str) -> Iterator[subprocess.Popen]:
        self.out = Path(tempfile.mkdtemp(dir=self.work))
        program = self.compile("connections.c", INSTRUMENT)
        with running(*self.agent(*variables, program, workers, connections, seconds)) as server:
            server.stdout.readline()
            yield server

    def paused(self) -> bool:
        """Run time with HPERF_START=paused, over that of the same binary alone. Target: 1.05"""
        ratios = []
        for source, rounds, *flags in [("json.cpp", 1000), ("image.c", 50), ("sqlite.c", 240_000),
                                       ("json.cpp", 200, INSTRUMENT), ("image.c", 30, INSTRUMENT)]:
            argv = self.compile(source, *flags), rounds
            alone, paused = self.race(alone=["env", *argv], paused=self.agent("HPERF_START=paused", *argv)).values()
            ratios.append(paused / alone)
            show(" ".join([source, *flags]), seconds=alone, paused=ratios[-1])
        return max(ratios) <= 1.05

    def top(self) -> bool:
        """Percent of a core that `hperf top` takes in a terminal, on a process with 50 threads. Target: 5"""
        screen, terminal = pty.openpty()
        with self.server(49, 0, 0) as server, running(
                "env", "TERM=xterm", "LINES=50", "COLUMNS=160", self.build / "hperf", "top", server.pid, "--interval",
                1, stdin=terminal, stdout=terminal) as top:
            began = time.monotonic()
            while time.monotonic() - began < 20:
                if select.select([screen], [], [], 1)[0]:
                    os.read(screen, 1 << 16)
            percent = 100 * cpu_seconds(top.pid) / (time.monotonic() - began)
            show("50 threads", percent=percent, resident_mib=resident_mib(top.pid))
            return top.poll() is None and percent < 5

    def soak(self) -> bool:
        """MiB while 100,000 threads come and go, read each second. Target: under 1% of the recording in growth"""
        connections, seen, most_threads, sizes = 100_000, 0, 0, []
        # Timelines of the usual size would still be filling at the end, and hide a leak.
        with self.server(4, connections, self.soak_seconds, "HPERF_EVENTS=2000") as server, running(
                self.build / "hperf", "top", server.pid, "--json", "--interval", 1) as top:
            [recording] = self.out.glob("*.hperf.rec")
            top.stdout.readline()
            print(file=server.stdin, flush=True)
            began = time.monotonic()
            while seen < connections and most_threads < 5000 and time.monotonic() - began < self.soak_seconds + 30:
                functions = json.loads(top.stdout.readline())["functions"]
                seen += sum(row["calls"] for row in functions if row["name"] == "handle_connection")
                sizes.append({"server": resident_mib(server.pid), "recording": recording.stat().st_blocks * 512 / MIB,
                              "server_private": private_mib(server.pid), "top": resident_mib(top.pid)})
                most_threads = max(most_threads, len(os.listdir(f"/proc/{server.pid}/task")))
            show("in all", readings=len(sizes), connections_seen=seen, most_threads_at_once=most_threads,
                 top_percent=100 * cpu_seconds(top.pid) / (time.monotonic() - began))
        tenths = [sizes[len(sizes) * tenth // 10:len(sizes) * (tenth + 1) // 10] for tenth in range(10)]
        highest = [{name: max(reading[name] for reading in tenth) for name in sizes[0]} for tenth in tenths]
        for number, each in enumerate(highest, 1):
            show(f"to {number}0%", **each)
        # The rest of the server's resident size is whichever pages of the recording are mapped at the moment.
        growth = {name: highest[-1][name] - highest[4][name] for name in ("server_private", "recording", "top")}
        return seen == connections and all(mib < 0.01 * highest[4]["recording"] for mib in growth.values())


def main() -> int:
    parts = ["paused", "top", "soak"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=[*parts, "all"], default="all")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--soak-seconds", type=int, default=ServerBench.soak_seconds)
    options = parser.parse_args()
    missed = []
    with tempfile.TemporaryDirectory() as work:
        bench = ServerBench(options.build.resolve(), Path(work), options.runs)
        bench.soak_seconds = options.soak_seconds
        for part in parts if "all" in options.parts else options.parts:
            print(getattr(bench, part).__doc__, flush=True)
            if not getattr(bench, part)():
                missed.append(part)
    print("Missed: " + ", ".join(missed) if missed else "Every target is met")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
