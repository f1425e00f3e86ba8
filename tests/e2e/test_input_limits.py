"""A small file cannot make a reader take much memory, and real reports stay well within the limits."""

import gzip
import json
import random

from harness import HPERF, run, sized
from reading import ReadingTest, hperf_json

MB = 2**20
TIME = {"sec": 1, "nsec": 0}
PADDING = random.Random(1).randbytes(200_000).hex()  # keeps a file below the limit on gzip's ratio
NO_ROOM = "more memory than the limit of 32.0 MiB"


def tree(parents, functions):
    return {"parent": parents, "function": functions,
            **{column: [1] * len(parents) for column in ("calls", "total-ns", "self-ns")}}


def process(**keys):
    return {"start": TIME, "end": TIME, "run-start": TIME, **keys}


def report(**keys):
    return {"filetype": "hperf-report", "version": 1, "unique-id": 1, "run-id": "run", "process": process(),
            "functions": [{"name": "f"}], "tree": tree([-1], [0]), "events": [], **keys}


def call(name, ns=0, **leave):
    moment = {"func-name": name, "timestamp": {"sec": 1, "nsec": ns}}
    return [{"type": "func-enter", **moment}, {"type": "func-leave", **moment, **leave}]


def heap(nodes):
    columns = ("allocs", "alloc-bytes", "leaks", "leaked-bytes", "peak-bytes", "temporaries")
    return {"frees": 0, "peak-bytes": 1,
            "sites": {"node": nodes, "frame": [-1] * len(nodes), **{column: [1] * len(nodes) for column in columns}}}


class Limits(ReadingTest):
    def pack(self, *documents, repeat=("", 0)):
        """The text "MANY" stands for a list of one item, repeated."""
        folder = self.save()
        for number, document in enumerate(documents):
            text = json.dumps(document, separators=(",", ":"))
            text = text.replace('"MANY"', "[" + (repeat[0] + ",") * repeat[1] + repeat[0] + "]")
            (folder / f"{number}.1.hperf.json.gz").write_bytes(gzip.compress(text.encode(), 6))
        self.assertLess(sum(file.stat().st_size for file in folder.iterdir()), 400_000)
        return folder

    def assert_small(self, *arguments, refusal=None):
        done = run(["time", "--quiet", "--format=%M", HPERF, *arguments])
        self.assertEqual(done.returncode, 2 if refusal else 0, done.stderr)
        self.assertIn(refusal or "", done.stderr)
        self.assertLess(int(done.stderr.split()[-1]) * 1024, 160 * MB, arguments)

    def test_long_lists_are_refused_wherever_they_stand(self):
        for keys, item in (({"unknown": "MANY"}, "0"), ({"functions": "MANY"}, "{}"),
                           ({"tree": {"calls": "MANY"}}, "0"), ({"process": process(command="MANY")}, '""'),
                           ({"heap": {"files": "MANY"}}, '""'), ({"events": [{"type": "other", "more": "MANY"}]}, "0")):
            with self.subTest(keys):
                folder = self.pack({"padding": PADDING, **report(**keys)}, repeat=(item, sized(4, 20) * 10**6))
                self.assert_small("view", folder, "-o", "/dev/null", refusal=NO_ROOM)

    def test_many_small_files_share_one_allowance(self):
        files = (report(functions=[{"name": str(number) + "a" * 10**6}], **{"image-id": str(number)})
                 for number in range(30))
        self.assert_small("report", self.pack(*files), refusal=NO_ROOM)

    def test_products_of_two_lists(self):
        ranks = (report(process=process(rank=rank), functions=[{"name": f"f{rank}_{at}"} for at in range(100)],
                        **{"image-id": str(rank)}) for rank in range(400))
        self.assert_small("report", self.pack(*ranks), refusal=NO_ROOM)
        names = [f"counter{at}" for at in range(5000)]
        for counted in (report(process=process(counters=[{"name": name} for name in names])),
                        report(events=call("f") * 5000 + call("f", counters=dict.fromkeys(names, 1)))):
            self.assert_small("slow", "f", self.pack(counted), refusal="more counters than the limit of 32")
        stuck = report(padding=PADDING, functions=[{"name": "a" * 4000}], thread={**process(), "open": [0] * 100_000})
        self.assert_small("report", "--json", self.pack(stuck), refusal=NO_ROOM)

    def test_a_plain_file_of_many_threads_with_names_of_their_own(self):
        events = [event for at in range(3000) for event in call(f"f{at}", 10**8 - 100 * at)]
        folder = self.pack({"filetype": "hperf-report", "version": 1, "events": events})
        self.assert_small("report", folder)
        self.assertEqual(hperf_json("report", folder)["threads"], 3000)

    def test_a_long_name_in_many_rows_and_many_deep_stacks(self):
        long = report(functions=[{"name": "a" * 10**6, "file": "b" * 10**6, "line": 1}],
                      tree=tree(list(range(-1, 299)), [0] * 300), heap=heap(list(range(300))))
        for command in ["report", "--tree", "--max-depth", 300, "--min-percent", 0], ["heap", "--by", "path"]:
            self.assert_small(*command, self.pack(long))
        deep = report(functions=[{"name": f"f{at}"} for at in range(1500)],
                      tree=tree(list(range(-1, 1499)), list(range(1500))), heap=heap(list(range(1500))))
        self.assert_small("heap", "--json", self.pack(deep))

    def test_a_text_file_of_empty_lines(self):
        (self.work / "budgets").write_text("\n" * 16 * MB)
        self.assert_small("check", "--budgets", self.work / "budgets", self.pack(report()),
                          refusal="more lines than the limit of 1,000,000")

    def test_a_large_and_regular_real_report_is_read_when_gzipped(self):
        folder = self.profile(self.compile("many_paths.c"), str(sized(15, 18)), "20000", HPERF_EVENTS=0).folder
        file, = folder.glob("*.hperf.json")
        packed = self.work / "packed.1.hperf.json.gz"
        packed.write_bytes(gzip.compress(file.read_bytes(), 6))
        self.assertEqual(hperf_json("report", packed), hperf_json("report", file))
