"""What each release stored, saved by tests/fixtures/save-reports, must keep giving that release's answers."""

import gzip
import json
import re
from collections import Counter

from answers import READERS, ask, figures_and_names, kind_of, unpack_recording
from harness import ROOT, hperf, read_report
from reading import ReadingTest, by_name, hperf_json

FIXTURES = ROOT / "tests" / "fixtures"
PROSE = {"notes", "remarks", "reason"}


def without(data, *keys):
    if isinstance(data, dict):
        return {key: without(value, *keys) for key, value in data.items() if key not in keys}
    return [without(value, *keys) for value in data] if isinstance(data, list) else data


def text_as_intended_today(arguments, saved):
    if arguments[0] == "diff":  # with one run a side, a small change of time is noise
        return re.sub(r"\nSelf time\n(.+\n)+", "", saved)
    if arguments[0] == "suggest":  # the hooks' cost, and all that follows from it, held that of allocations
        return re.sub(r"cost \S+ \S+,", "", saved.partition("\n")[0])
    if "--function" in arguments:  # a caller's line is that of the call, which these reports lack
        return re.sub(r"(?m)^(\s*\S+ \S+ +[\d,]+  \S+  \S+):\d+$", r"\1", saved)
    return saved


def as_intended_today(kind, saved):
    """Every change of an answer since it was saved is named here, or above."""
    if kind == "page" and "overall" in saved:  # it now holds only what it shows
        saved = without(saved, "total-ns", "wall", "leaks")
    elif kind == "page":
        saved = without(saved, "estimated", "selfEstimated", "ranks", "blocks", "time")  # kept in other forms
        saved["folded"] = without(saved["folded"], "leaks", "leaked-bytes")  # without the runtime's, as in tables
        if not any(saved["full"]["figures"].get("calls") or []):  # weighed as by `report --function`
            saved = without(saved, "edges")
    if kind in ("page", "callgrind", "speedscope") and "command" in saved:  # arguments only when asked
        saved["command"] = saved["command"].split()[0]
    if kind == "chrome":  # a call's details follow it as an instant event
        events, saved["traceEvents"] = saved["traceEvents"], []
        for event in events:
            details = event.pop("args") if event["ph"] == "X" and "args" in event else None
            saved["traceEvents"].append(event)
            if details:
                saved["traceEvents"].append({**{key: event[key] for key in ("pid", "tid", "name", "ts")},
                                             "ph": "i", "args": details})
    return saved


def is_subsequence(part, whole):
    rest = iter(whole)
    return all(word in rest for word in part)


class SavedReports(ReadingTest):
    def assert_holds(self, found, saved, where):
        """A later version may add keys, and word its sentences anew."""
        if isinstance(saved, dict):
            for key in saved.keys() - PROSE:
                self.assertIn(key, found, where)
                self.assert_holds(found[key], saved[key], f"{where}/{key}")
        elif isinstance(saved, list):
            self.assertEqual(len(found), len(saved), where)
            for at, (one, other) in enumerate(zip(found, saved)):
                self.assert_holds(one, other, f"{where}/{at}")
        elif (saved, found) != ("unverified", "noise"):  # one run a side no longer makes a change of every time
            self.assertEqual(found, saved, where)

    def assert_text_holds(self, found, saved, names):
        """A table's row keeps its figures and names in their order, and may gain columns. Prose only keeps them."""
        lines = [figures_and_names(line, names) for line in found.splitlines()]
        for row in saved.splitlines():
            if len(re.split(r"  +", row.strip())) > 2:
                wanted = figures_and_names(row, names)
                self.assertTrue(any(is_subsequence(wanted, line) for line in lines), f"{row}\nis not in\n{found}")
        missing = Counter(figures_and_names(saved, names)) - Counter(figures_and_names(found, names))
        self.assertEqual(missing, Counter(), f"\n{saved}\nbecame\n{found}")

    def test_every_saved_answer(self):
        files = sorted(FIXTURES.glob("*/*.answers.json.gz"))
        self.assertGreaterEqual(len(files), 8)
        for file in files:
            answers = json.loads(gzip.decompress(file.read_bytes()))
            summary = json.loads(next(one["output"] for one in answers if kind_of(one["arguments"]) == "json"))
            names = {row["name"] for row in summary["functions"] + summary["thread-list"]} | {"SIGSEGV", "SIGKILL"}
            for saved in answers:
                with self.subTest(release=file.parent.name, command=" ".join(saved["arguments"])):
                    found, kind = ask(saved["arguments"], file.parent), kind_of(saved["arguments"])
                    self.assertEqual(found["status"], saved["status"])
                    if kind == "text":
                        intended = text_as_intended_today(saved["arguments"], saved["output"])
                        self.assert_text_holds(found["output"], intended, names)
                    else:
                        read = READERS[kind]
                        self.assert_holds(read(found["output"]), as_intended_today(kind, read(saved["output"])), "")

    def test_every_saved_recording_gives_the_saved_reports(self):
        recordings = sorted(FIXTURES.glob("*/*/*.hperf.rec.gz"))
        self.assertTrue(recordings)
        for number, packed in enumerate(recordings):
            folder = self.work / str(number)
            recording = unpack_recording(packed.parent, folder)
            hperf("report", ".", cwd=folder)
            self.assertFalse(recording.exists())
            found, saved = ({path.name: read_report(path) for path in place.glob("*.hperf.json")}
                            for place in (folder, packed.parent))
            self.assertEqual(found.keys(), saved.keys())
            self.assert_holds(found, saved, packed.name)

    def test_the_first_release_says_what_its_programs_did(self):
        saved = FIXTURES / "1.0"
        for name in ("crash", "killed", "fast", "snapshot"):
            self.assertEqual(by_name(hperf_json("report", saved / name)["functions"])["tiny"]["calls"], 3000)
        self.assertRegex(hperf("report", saved / "crash"), r"SIGSEGV.*\nOpen .*main > die")
        self.assertEqual(by_name(hperf_json("heap", saved / "heap-only")["sites"])["lose_block"]["leaked-bytes"], 3000)
        self.assertIn("order-77", hperf("slow", "request", saved / "service", "--top", 0))
        self.assertIn("rank 2 is the outlier", hperf("report", saved / "ranks"))
        self.assertRegex(hperf("report", saved / "unfinished"), r"main > die\n.*work > wait_for_ever")
        unfinished = by_name(hperf_json("report", saved / "unfinished")["functions"])
        self.assertEqual((unfinished["scratch"]["temporaries"], unfinished["lose_block"]["leaked-bytes"]), (70, 3000))
