"""Each export, read by a program that people use it with, must give the totals of `hperf report --json`."""

import csv
import io
import json
import re
import shutil
from collections import Counter

from harness import ROOT, hperf, run
from reading import KnownShapeTest, by_name, hperf_json, require_program, require_tool

BROWSER_TOOLS = ROOT / "tests" / "browser"
NAMES = ("main", "work", "tiny", "scratch", "nap", "descend", "lose_block", "fill_vector")


def require_speedscope():
    require_tool(shutil.which("chromium-headless-shell") or shutil.which("chromium"), "Chromium")
    require_tool((BROWSER_TOOLS / "node_modules" / "speedscope").is_dir(), "speedscope (npm ci in tests/browser)")


def self_weights(file, profiles):
    """Sums by name what speedscope holds. It saves every profile as opening and closing events."""
    weights = Counter()
    for profile in profiles:
        stack, previous = [], 0
        for event in profile["events"]:
            if stack:
                weights[file["shared"]["frames"][stack[-1]]["name"]] += event["at"] - previous
            previous = event["at"]
            stack.append(event["frame"]) if event["type"] == "O" else stack.pop()
    return dict(weights)


class Exports(KnownShapeTest):
    def setUp(self):
        super().setUp()
        self.folder = self.record()
        self.rows = hperf_json("report", self.folder)["functions"]

    def export(self, name, file, *flags):
        hperf("export", self.folder, "--format", name, "-o", self.work / file, *flags)
        return self.work / file

    def output_of(self, *argv):
        done = run(argv, self.work, timeout=300)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def assert_equal_to_report(self, found, key, whole=True):
        expected = by_name(self.rows)
        # Each of these formats leaves out a function that has no weight.
        self.assertEqual({name: found[name] for name in NAMES if name in found and found[name] != 0},
                         {name: expected[name][key] for name in NAMES if expected[name][key] != 0}, key)
        if whole:
            measured = [row for row in self.rows if row["kind"] != "unwound" or key == "alloc-bytes"]
            self.assertEqual(sum(found.values()), sum(row[key] for row in measured), key)

    def test_go_tool_pprof(self):
        require_program("go")
        file = self.export("pprof", "run.pb.gz")

        def top(*flags):
            text = self.output_of("go", "tool", "pprof", "-top", "-nodefraction=0", "-symbolize=none", *flags, file)
            rows = re.findall(r"^ *(\d+)\w* +\S+% +\S+% +(\d+)\w* +\S+% +(.+)$", text, re.M)
            return ({row[2]: int(row[column]) for row in rows} for column in (0, 1))

        flat, cumulative = top("-unit=ns")
        self.assert_equal_to_report(flat, "self-ns")
        self.assert_equal_to_report(cumulative, "total-ns", whole=False)
        self.assert_equal_to_report(next(top("-sample_index=alloc-bytes", "-unit=B")), "alloc-bytes")
        calls = next(top("-sample_index=calls"))
        self.assert_equal_to_report(calls, "calls")
        self.assertEqual((calls["scale(int)"], calls["scale(double)"]), (1, 2))
        in_helper = next(top("-sample_index=calls", "-tagfocus=thread=helper"))
        self.assertEqual(("work" in in_helper, "nap" in in_helper), (True, False))

    def test_callgrind_annotate(self):
        require_program("callgrind_annotate")
        file = self.export("callgrind", "callgrind.out")

        def annotate(event, *flags):
            text = self.output_of("callgrind_annotate", "--auto=no", "--threshold=100", "--show-percs=no",
                                  f"--show={event}", f"--sort={event}", *flags, file)
            return {name: int(cost.replace(",", ""))
                    for cost, name in re.findall(r"^ *([\d,]+) +[^:\n]*:(.+)$", text, re.M)}

        for event, key in {"SelfNs": "self-ns", "Calls": "calls", "AllocBytes": "alloc-bytes"}.items():
            self.assert_equal_to_report(annotate(event), key)
        self.assert_equal_to_report(annotate("SelfNs", "--inclusive=yes"), "total-ns", whole=False)

    def test_speedscope(self):
        require_speedscope()
        files = [self.export("speedscope", "run.speedscope.json"),
                 self.export("folded", "run.folded.txt", "--metric", "calls"), self.export("chrome", "trace.json")]
        own, folded, chrome = json.loads(self.output_of("node", BROWSER_TOOLS / "read-with-speedscope.js", *files))
        self.assertEqual(own["profiles"][0]["name"], "All threads")
        self.assert_equal_to_report(self_weights(own, own["profiles"][:1]), "self-ns")
        self.assert_equal_to_report(self_weights(own, own["profiles"][1:]), "self-ns")
        self.assert_equal_to_report(self_weights(folded, folded["profiles"]), "calls")
        # A timeline is as measured, in microseconds. Each timestamp was rounded to a nanosecond.
        raw, traced = by_name(hperf_json("report", self.folder, "--raw")["functions"]), self_weights(
            chrome, chrome["profiles"])
        for name in ("tiny", "nap", "scratch", "descend"):
            self.assertAlmostEqual(traced[name] * 1000, raw[name]["self-ns"], delta=2 * raw[name]["calls"] + 2)

    def test_speedscope_makes_one_frame_of_a_function_whose_calls_differ(self):
        require_speedscope()
        self.folder = self.record("crash", HPERF_COUNTERS="cpu-time", HPERF_EVENTS=300)
        file = self.export("chrome", "trace.json")
        events = json.loads(file.read_text())["traceEvents"]
        read, = json.loads(self.output_of("node", BROWSER_TOOLS / "read-with-speedscope.js", file))
        self.assertCountEqual([frame["name"] for frame in read["shared"]["frames"]],
                              {event["name"] for event in events if event["ph"] == "X"})
        details = [event["args"] for event in events if event["ph"] == "i" and event["name"] == "die"]
        self.assertEqual([one["unfinished"] for one in details], [True])

    def test_chrome_slices_nest_and_count_every_call(self):
        events = json.loads(self.export("chrome", "trace.json").read_text())["traceEvents"]
        calls, ends = Counter(), {}
        for event in (event for event in events if event["ph"] == "X"):
            start = round(event["ts"] * 1000)
            end = start + round(event["dur"] * 1000)
            stack = ends.setdefault(event["tid"], [])
            while stack and stack[-1] <= start and stack[-1] < end:
                stack.pop()
            self.assertLessEqual(end, stack[-1] if stack else end)
            stack.append(end)
            calls[event["name"]] += event.get("cat") not in ("wait", "cause", "sample")
        self.assert_equal_to_report(calls, "calls")
        self.assertTrue(any(event["ph"] == "C" for event in events))

    def test_csv(self):
        table = list(csv.DictReader(io.StringIO(hperf("export", self.folder, "--format", "csv"))))
        for key in ("signature", "calls", "self-ns", "p99-ns", "leaked-bytes"):
            self.assertEqual([row[key] for row in table], ["" if row[key] is None else str(row[key])
                                                           for row in self.rows])

    def test_a_metric_that_was_not_measured_is_refused(self):
        folder = self.record(HPERF_HEAP="off")
        self.assertIn("did not record the heap", self.refused("export", folder, "-f", "folded", "--metric", "allocs"))
