"""Runs each program of tests/cases with and without the agent, and holds it to its known answers."""

import json
import re
import shutil
import time
import zlib
from collections import Counter
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from harness import (AGENT, CHECKED_AGENT, COMPILERS, INSTRUMENT, ROOT, WORKLOADS, Profile, ProfilingTest, nanoseconds,
                     run, sized, summed)

CASES = ROOT / "tests" / "cases"
# The optimiser removes or merges some of the heap cases' allocations at -O2.
LEVELS = {"heap": ["O1"], "ordinary": ["O1"]}
CANNOT_RUN_HERE = 77


@dataclass
class Mode:
    name: str
    agent: Path
    settings: dict


DEFAULT_MODE = Mode("default", AGENT, {})
# Fast mode times every call until the timeline is full, so the budget is small.
FAST_MODE = Mode("fast", CHECKED_AGENT, {"HPERF_TIMING": "fast", "HPERF_EVENTS": 2000})
LEAN_MODE = Mode("lean", CHECKED_AGENT, {"HPERF_TIMING": "lean", "HPERF_EVENTS": 2000})
OTHER_MODES = [FAST_MODE, LEAN_MODE,
               Mode("cpu-time", CHECKED_AGENT, {"HPERF_COUNTERS": "cpu-time", "HPERF_EVENTS": 2000})]


def without_template_arguments(name):
    return name.partition("<")[0]


def by_both_spellings(values):
    """Values by name or by path, and summed over the instances of each template."""
    return summed((spelling, value) for path, value in values.items()
                  for spelling in {path, ";".join(map(without_template_arguments, path.split(";")))})


def sum_of(summary, name, key):
    """None where the figure was not measured."""
    values = [row[key] for row in summary["functions"]
              if name in (row["name"], without_template_arguments(row["name"]))]
    return "no such function" if not values else None if None in values else sum(values)


def without_unhooked(case, summary):
    """A function that lost its hooks has no exact count, and its callees and blocks go to its caller."""
    unhooked = {spelling for row in summary["functions"] if "calls-at-least" in row
                for spelling in (row["name"], without_template_arguments(row["name"]))}
    if not unhooked:
        return case
    return {**case, "allocs": {}, "leaks": {},
            "calls": {name: calls for name, calls in case.get("calls", {}).items() if name not in unhooked},
            "paths": {path: calls for path, calls in case.get("paths", {}).items()
                      if unhooked.isdisjoint(path.split(";"))}}


class Cases(ProfilingTest):
    def build(self, folder, case, compiler, level):
        shutil.copytree(folder, self.work / "built")
        flags = f"-{level} -g -fno-builtin {INSTRUMENT} -I{ROOT}/agent/include"
        for line in case["build"]:
            done = run(["sh", "-c", line], self.work / "built",
                       {"CC": compiler, "CXX": COMPILERS[compiler], "FLAGS": flags})
            self.assertEqual(done.returncode, 0, done.stderr)

    def run_in_copy(self, case, place, agent=(), **settings):
        shutil.copytree(self.work / "built", self.work / place, symlinks=True)
        libraries = [*case.get("preload_before", []), *agent, *case.get("preload_after", [])]
        return run(case["run"], self.work / place,
                   {**settings, **case.get("env", {}), "LD_PRELOAD": ":".join(map(str, libraries))}, timeout=60)

    def check_totals(self, case, summary):
        self.assertEqual({name: sum_of(summary, name, "calls") for name in case.get("calls", {})},
                         case.get("calls", {}))
        for blocks, size in ("allocs", "alloc-bytes"), ("leaks", "leaked-bytes"):
            found = {name: [sum_of(summary, name, blocks), sum_of(summary, name, size)]
                     for name in case.get(blocks, {})}
            self.assertEqual(found, case.get(blocks, {}), blocks)
        if "peak_bytes" in case:
            self.assertIn(summary["heap"]["peak-bytes"], range(case["peak_bytes"][0], case["peak_bytes"][1] + 1))
        for name, (least, most) in case.get("milliseconds", {}).items():
            self.assertTrue(least <= sum_of(summary, name, "total-ns") / 1e6 <= most, name)

    def check_process(self, case, summary, reports):
        for words in case.get("notes", []):
            self.assertIn(words, " ".join(summary["notes"]))
        if "threads" in case:
            self.assertEqual(sorted(report["thread"]["name"] for report in reports), case["threads"])
        if "signal" in case:
            [last] = [report for report in reports if not report["thread"]["main"]]
            ending = last["process"]["ending"]
            self.assertEqual((ending["signal"], ending["thread"]), (case["signal"], last["unique-id"]))

    def check_paths(self, wanted, profile):
        found = by_both_spellings(profile.paths(depth=max(path.count(";") for path in wanted) + 1))
        self.assertEqual({path: found.get(path) for path in wanted}, wanted, found)

    def check_timeline(self, case, mode, summary, reports, began):
        for events in (report["events"] for report in reports if report["events"]):
            self.assertLessEqual(began - 1, events[0]["timestamp"]["sec"])
            self.assertLessEqual(events[-1]["timestamp"]["sec"], time.time() + 1)
        events = [event for report in reports for event in report["events"]]
        if any(report["dropped-events"] for report in reports):
            # A small budget can be used up by the inner calls of one recursion, and these go with their callers.
            if mode is DEFAULT_MODE:
                self.assertGreater(len(events), 50_000, "events were dropped under the budget")
            return
        entered = by_both_spellings(Counter(event["func-name"] for event in events
                                            if event["type"] == "func-enter" and "inherited" not in event))
        self.assertEqual({name: entered.get(name) for name in case.get("calls", {})}, case.get("calls", {}))
        allocations = sum(event["type"] == "mem-alloc" for event in events)
        if case.get("heap_missing"):
            self.assertEqual((allocations, summary["heap"]["allocs"]), (0, None))
        else:
            # A thread that runs on to the end may have one allocation in flight.
            self.assertAlmostEqual(allocations, summary["heap"]["allocs"], delta=len(reports))
        for name, (least, most) in case.get("milliseconds", {}).items():
            spent = sum(nanoseconds(event["timestamp"]) * (1 if event["type"] == "func-leave" else -1)
                        for event in events if event.get("func-name") == name)
            self.assertTrue(least <= spent / 1e6 <= most, name)

    def check_mode(self, case, mode, plain):
        began = time.time()
        profile = Profile(self.work / f"{mode.name}-out")
        profiled = self.run_in_copy(case, mode.name, [mode.agent], HPERF_OUTPUT=profile.folder, **mode.settings)
        own_errors = re.sub(r"(?m)^hperf:.*\n", "", profiled.stderr)
        self.assertEqual((profiled.returncode, profiled.stdout, own_errors),
                         (plain.returncode, plain.stdout, plain.stderr), profiled.stderr)
        written_at_exit = len(profile.files())
        summary, reports = profile.summary(), profile.reports()
        if not case.get("killed"):
            self.assertEqual(written_at_exit, len(reports))
        self.assertEqual(len(reports), case.get("reports", len(reports)))
        self.assertEqual(sorted(profile.folder.iterdir()), profile.files(), "more than reports is left")
        if mode is LEAN_MODE:
            case = without_unhooked(case, summary)
        self.check_totals(case, summary)
        self.check_process(case, summary, reports)
        self.check_timeline(case, mode, summary, reports, began)
        if case.get("paths"):
            self.check_paths(case["paths"], profile)

    def test_the_fast_mode_of_the_cases_does_sample(self):
        program = self.compile(WORKLOADS / "calls.c", "-O2")
        leaf = self.profile(program, 20_000, LD_PRELOAD=FAST_MODE.agent, **FAST_MODE.settings).functions()["leaf"]
        self.assertEqual((leaf["calls"], leaf["estimated"]), (40_000, True))

    def check(self, folder, case, compiler, level, modes):
        self.build(folder, case, compiler, level)
        plain = self.run_in_copy(case, "plain")
        if plain.returncode == CANNOT_RUN_HERE:
            self.skipTest("this user lacks a right that the program needs")
        for mode in modes:
            with self.subTest(mode.name):
                self.check_mode(case, mode, plain)


def add_test(folder, case, compiler, level, modes):
    name = f"test_{folder.parent.name}_{folder.name}_{compiler}_{level}".replace("-", "_")
    setattr(Cases, name, lambda test: test.check(folder, case, compiler, level, modes))


def add_tests(folder):
    case = json.loads((folder / "case.json").read_text(encoding="utf-8"))
    builds = list(product(LEVELS.get(folder.parent.name, ["O1", "O2"]), case.get("compilers", COMPILERS)))
    # Each other mode takes one of the builds, which the case's name picks, and at full size all of them.
    first = zlib.crc32(folder.name.encode())
    for number, (level, compiler) in enumerate(builds):
        modes = [mode for turn, mode in enumerate(OTHER_MODES, first) if sized(turn % len(builds) == number, True)]
        add_test(folder, case, compiler, level, [DEFAULT_MODE, *modes])


for file in sorted(CASES.rglob("case.json")):
    add_tests(file.parent)
