"""Files from other writers, files saved in other ways, and bad files."""

import csv
import gzip
import io
import json
import random

from harness import hperf
from reading import ReadingTest, Trace, by_name, hperf_json


def parser_thread(thread=1, start=0):
    trace = Trace(thread, start).enter("main").wait(10).enter("parse").alloc(thread * 64, 100).wait(20)
    return trace.call("parse", 5).free(thread * 64).alloc(thread * 64, 30).leave("parse").leave("main")


def figures(summary, *keys):
    return {row["name"]: tuple(row[key] for key in keys) for row in summary["functions"]}


class OtherWriters(ReadingTest):
    def read(self, *documents):
        done = self.command("report", self.save(*documents), "--json")
        return json.loads(done.stdout), done.stderr

    def test_totals_come_from_the_events(self):
        summary, warnings = self.read(parser_thread())
        self.assertEqual(figures(summary, "calls", "total-ns", "self-ns", "min-ns", "max-ns", "allocs", "leaked-bytes"),
                         {"main": (1, 35, 10, 35, 35, 0, 0), "parse": (2, 25, 25, 5, 25, 2, 30)})
        self.assertEqual((summary["heap"]["peak-bytes"], summary["heap"]["frees"], warnings), (100, 1, ""))

    def test_a_wrong_count_of_events(self):
        summary, warnings = self.read({**parser_thread().document(), "num-events": 2})
        self.assertEqual(figures(summary, "calls")["parse"], (2,))
        self.assertIn('"num-events" says 2, but it has 9', warnings)

    def test_calls_left_open_and_leaves_without_an_enter(self):
        summary, warnings = self.read(Trace().leave("gone").enter("main").wait(5).enter("stuck").call("leaf", 7))
        self.assertEqual(figures(summary, "total-ns"), {"main": (12,), "stuck": (7,), "leaf": (7,)})
        self.assertRegex(warnings, "2 calls never left.*\n.*1 leave without an enter")

    def test_every_threads_events_in_each_file(self):
        first, second = parser_thread(1), parser_thread(2, start=3)
        clean, _ = self.read(first, second)
        events = first.events + second.events
        summary, warnings = self.read(*({**trace.document(), "events": events, "num-events": len(events)}
                                        for trace in (first, second)))
        for key in ("functions", "heap", "threads"):
            self.assertEqual(summary[key], clean[key])
        self.assertIn("counted them once", warnings)

    def test_percentiles_are_within_their_stated_error(self):
        generator, trace = random.Random(1), Trace()
        times = [int(generator.lognormvariate(9, 2)) + 1 for _ in range(2000)]
        for ns in times:
            trace.call("work", ns)
        row = self.read(trace)[0]["functions"][0]
        for percent in (50, 90, 99):
            exact = sorted(times)[len(times) * percent // 100 - 1]
            self.assertAlmostEqual(row[f"p{percent}-ns"], exact, delta=exact * 0.0625)

    def test_a_stack_30000_deep(self):
        trace = Trace()
        for _ in range(30000):
            trace.enter("down").wait(1)
        for _ in range(30000):
            trace.leave("down")
        folder = self.save(trace)
        for command in (["report", "--tree"], ["report", "--inverted"], ["slow", "down"], ["diff", folder]):
            hperf(*command, folder)
        self.assertEqual(hperf("export", folder, "--format", "folded", "--metric", "calls", "--max-depth", 2),
                         "down 1\ndown;down 1\ndown;down;[deeper] 29998\n")


class SavedInOtherWays(ReadingTest):
    def test_the_result_is_the_clean_files(self):
        source = self.work / "app.c"
        source.write_text("#include <stdlib.h>\nvoid* größe(void) { return malloc(9); }\nint main() { größe(); }")
        path = self.profile(self.compile(source)).files()[0]
        report = json.loads(path.read_bytes())
        pretty = json.dumps(report, indent=2, ensure_ascii=False).encode()
        commands = (["report", "--json"], ["heap", "--json"], ["export", "--format", "chrome"])
        clean = [hperf(*command, path) for command in commands]
        self.assertEqual(by_name(json.loads(clean[0])["functions"])["größe"]["alloc-bytes"], 9)
        for name, contents in {
            "pretty.1.hperf.json": pretty,
            "sorted.1.hperf.json": json.dumps(report, sort_keys=True).encode(),
            "reversed.1.hperf.json": json.dumps(dict(reversed(report.items()))).encode(),
            "windows.1.hperf.json": b"\xef\xbb\xbf" + pretty.replace(b"\n", b"\r\n") + b"\r\n",
            "future.1.hperf.json": json.dumps({"new-key": [{"a": "]}"}], **report}).encode(),
            "packed.1.hperf.json.gz": gzip.compress(pretty),
            "packed.1.hperf.json": gzip.compress(pretty),
        }.items():
            folder = self.save()
            (folder / name).write_bytes(contents)
            self.assertEqual([hperf(*command, folder) for command in commands], clean, name)


class BadFiles(ReadingTest):
    def test_the_message_names_the_file_and_the_cause(self):
        document = parser_thread().document()
        whole = json.dumps(document).encode()
        for contents, cause in [
            (b"", "it is empty"),
            (whole[:len(whole) // 2], "truncated"),
            (gzip.compress(whole)[:-20], "truncated"),
            (b'{"traceEvents": []}', "not an hperf report"),
            (b"[1, 2]", "not an hperf report"),
            (b"main;parse 12\n", "not an hperf report"),
            (json.dumps({"version": 2, "filetype": "hperf-report", "events": 7}).encode(), "version 2"),
            (whole + whole, "more text follows"),
            (whole.replace(b'"size": 100', b'"size": -100'), 'in event 3, "size" has -100'),
            (whole.decode().encode("utf-16"), "JSON object in UTF-8"),
            (b'{"filetype": "hperf-report", "version": 1, "deep": ' + b"[" * 10**6, "limit of 64 levels"),
            (gzip.compress(b'{"filetype": "hperf-report",' + b" " * (80 << 20)), "limit of 200 times"),
        ]:
            (self.work / "bad.1.hperf.json").write_bytes(contents)
            for named in ("bad.1.hperf.json", "."):
                self.assertRegex(self.refused("report", named), f"cannot read .*bad.1.hperf.json: .*{cause}")

    def test_a_file_past_the_size_limit_is_refused_unread(self):
        with open(self.work / "huge.1.hperf.json", "wb") as sparse:
            sparse.truncate(65 << 30)
        self.assertIn("limit of 64.0 GiB", self.refused("report", "huge.1.hperf.json"))

    def test_missing_input_and_unwritable_output(self):
        self.assertIn("absent: No such file", self.refused("report", "absent"))
        self.assertIn("holds no reports", self.refused("report", self.save()))
        folder = self.save(parser_thread())
        self.assertIn("cannot write absent/x", self.refused("export", folder, "-f", "csv", "-o", "absent/x"))
        self.assertIn("No space left", self.refused("export", folder, "-f", "csv", "-o", "/dev/full"))


class NamesStayText(ReadingTest):
    NAMES = ["\x1b[2Jclear", "two\nlines", "a;b 12", '=SUM(A1)', '@"quoted", too', "\u009b31m\u202e", "-1", ""]

    def setUp(self):
        super().setUp()
        trace = Trace()
        for name in self.NAMES:
            trace.enter(name, label=name).alloc(len(trace.events), 5).wait(10).leave(name)
        self.folder = self.save(trace)

    def test_no_terminal_codes(self):
        for command in (["report"], ["report", "--tree"], ["report", "--threads"], ["report", "--json"],
                        ["report", "--function", "*"], ["slow", "*"], ["heap", "--top", 0],
                        ["diff", self.save(parser_thread())], ["check", "--budget", "* calls=1"],
                        *(["export", "--format", name]
                          for name in ("folded", "csv", "callgrind", "chrome", "speedscope"))):
            self.assertNotRegex(hperf(*command, self.folder), "[\x1b\u009b\u202e]|two\nlines", command)
        self.assertCountEqual(by_name(hperf_json("report", self.folder)["functions"]), self.NAMES)

    def test_no_formulas(self):
        rows = list(csv.DictReader(io.StringIO(hperf("export", self.folder, "--format", "csv"))))
        self.assertEqual([row["calls"] for row in rows], ["1"] * len(self.NAMES))
        self.assertLessEqual({"'=SUM(A1)", "'@\"quoted\", too", "'-1"}, {row["name"] for row in rows})

    def test_no_broken_frames(self):
        lines = hperf("export", self.folder, "--format", "folded").splitlines()
        self.assertEqual(len(lines), len(self.NAMES))
        for line in lines:
            self.assertRegex(line, r"^[^;]+ 10$")
