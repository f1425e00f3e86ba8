"""Runs each program of tests/cases with and without the agent, and holds it to its known answers."""

import json
import re
import shutil
import time
from collections import Counter

from harness import AGENT, COMPILERS, INSTRUMENT, ROOT, Profile, ProfilingTest, nanoseconds, run

CASES = ROOT / "tests" / "cases"
# The optimiser removes or merges some of the heap cases' allocations at -O2.
LEVELS = {"heap": ["O1"], "ordinary": ["O1"]}
CANNOT_RUN_HERE = 77


def without_template_arguments(name):
    return name.partition("<")[0]


def sum_of(summary, name, key):
    return sum(row[key] or 0 for row in summary["functions"]
               if name in (row["name"], without_template_arguments(row["name"])))


class Cases(ProfilingTest):
    def build(self, folder, case, compiler, level):
        shutil.copytree(folder, self.work / "plain")
        flags = f"-{level} -g -fno-builtin {INSTRUMENT} -I{ROOT}/agent/include"
        for line in case["build"]:
            done = run(["sh", "-c", line], self.work / "plain",
                       {"CC": compiler, "CXX": COMPILERS[compiler], "FLAGS": flags})
            self.assertEqual(done.returncode, 0, done.stderr)
        shutil.copytree(self.work / "plain", self.work / "profiled", symlinks=True)

    def run_both_ways(self, case):
        def start(place, agent, **settings):
            libraries = [*case.get("preload_before", []), *agent, *case.get("preload_after", [])]
            return run(case["run"], self.work / place,
                       {**case.get("env", {}), **settings, "LD_PRELOAD": ":".join(libraries)}, timeout=60)

        plain = start("plain", [])
        if plain.returncode == CANNOT_RUN_HERE:
            self.skipTest("this user lacks a right that the program needs")
        profiled = start("profiled", [str(AGENT)], HPERF_OUTPUT=self.work / "out")
        own_errors = re.sub(r"(?m)^hperf:.*\n", "", profiled.stderr)
        self.assertEqual((profiled.returncode, profiled.stdout, own_errors),
                         (plain.returncode, plain.stdout, plain.stderr))
        return Profile(self.work / "out", profiled)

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
        found = Counter()
        for path, calls in profile.paths(depth=max(path.count(";") for path in wanted) + 1).items():
            for spelling in {path, ";".join(map(without_template_arguments, path.split(";")))}:
                found[spelling] += calls
        self.assertEqual({path: found[path] for path in wanted}, wanted, found)

    def check_timeline(self, case, summary, reports, began):
        events = [event for report in reports for event in report["events"]]
        self.assertTrue(all(began - 1 <= event["timestamp"]["sec"] <= time.time() + 1 for event in events))
        if any(report["dropped-events"] for report in reports):
            self.assertGreater(len(events), 50_000, "events were dropped under the budget")
            return
        entered = Counter(spelling for event in events if event["type"] == "func-enter" and "inherited" not in event
                          for spelling in {event["func-name"], without_template_arguments(event["func-name"])})
        self.assertEqual({name: entered[name] for name in case.get("calls", {})}, case.get("calls", {}))
        # A thread that runs on to the end may have one allocation in flight.
        self.assertAlmostEqual(sum(event["type"] == "mem-alloc" for event in events), summary["heap"]["allocs"] or 0,
                               delta=len(reports))
        for name, (least, most) in case.get("milliseconds", {}).items():
            spent = sum(nanoseconds(event["timestamp"]) * (1 if event["type"] == "func-leave" else -1)
                        for event in events if event.get("func-name") == name)
            self.assertTrue(least <= spent / 1e6 <= most, name)

    def check(self, folder, case, compiler, level):
        self.build(folder, case, compiler, level)
        began = time.time()
        profile = self.run_both_ways(case)
        written_at_exit = len(profile.files())
        summary, reports = profile.summary(), profile.reports()
        if not case.get("killed"):
            self.assertEqual(written_at_exit, len(reports))
        self.assertEqual(len(reports), case.get("reports", len(reports)))
        self.assertEqual(sorted(profile.folder.iterdir()), profile.files(), "more than reports is left")
        self.check_totals(case, summary)
        self.check_process(case, summary, reports)
        self.check_timeline(case, summary, reports, began)
        if "paths" in case:
            self.check_paths(case["paths"], profile)


def add_test(folder, case, compiler, level):
    name = f"test_{folder.parent.name}_{folder.name}_{compiler}_{level}".replace("-", "_")
    setattr(Cases, name, lambda test: test.check(folder, case, compiler, level))


for file in sorted(CASES.rglob("case.json")):
    description = json.loads(file.read_text(encoding="utf-8"))
    for each_compiler in description.get("compilers", COMPILERS):
        for each_level in LEVELS.get(file.parents[1].name, ["O1", "O2"]):
            add_test(file.parent, description, each_compiler, each_level)
