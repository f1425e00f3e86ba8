"""Reports of every release, saved by tests/fixtures/save-reports, must keep giving the same answers."""

import json

from harness import ROOT, hperf
from reading import ReadingTest, by_name, hperf_json

FIXTURES = ROOT / "tests" / "fixtures"
FORMATS = ("folded", "chrome", "speedscope", "pprof", "callgrind", "csv")


class SavedReports(ReadingTest):
    def assert_holds(self, found, saved, where):
        """A later version may add keys, and word its notes anew."""
        if isinstance(saved, dict):
            for key in saved.keys() - {"notes"}:
                self.assert_holds(found[key], saved[key], f"{where}/{key}")
        elif isinstance(saved, list):
            for at, (one, other) in enumerate(zip(found, saved, strict=True)):
                self.assert_holds(one, other, f"{where}/{at}")
        else:
            self.assertEqual(found, saved, where)

    def test_every_saved_run(self):
        summaries = sorted(FIXTURES.glob("*/*.summary.json"))
        self.assertGreaterEqual(len(summaries), 7)
        for summary in summaries:
            folder = summary.with_name(summary.name.removesuffix(".summary.json"))
            self.assert_holds(hperf_json("report", folder), json.loads(summary.read_text()), summary.name)
            for command in (["report"], ["diff", folder], ["view", "-o", self.work / "page.html"],
                            *(["export", "--format", name, "-o", self.work / name] for name in FORMATS)):
                hperf(*command, folder)

    def test_the_first_release_says_what_its_programs_did(self):
        saved = FIXTURES / "1.0"
        for name in ("crash", "killed", "fast", "snapshot"):
            self.assertEqual(by_name(hperf_json("report", saved / name)["functions"])["tiny"]["calls"], 3000)
        self.assertRegex(hperf("report", saved / "crash"), r"SIGSEGV.*\nOpen .*main > die")
        self.assertEqual(by_name(hperf_json("heap", saved / "heap-only")["sites"])["lose_block"]["leaked-bytes"], 3000)
        self.assertIn("order-77", hperf("slow", "request", saved / "service", "--top", 0))
        self.assertIn("rank 2 is the outlier", hperf("report", saved / "ranks"))
