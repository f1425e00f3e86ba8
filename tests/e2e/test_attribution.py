"""Each figure and each piece of advice goes to its true cause, also where features meet."""

import json

from harness import hperf
from reading import ReadingTest, by_name, hperf_json


class Attribution(ReadingTest):
    def setUp(self):
        super().setUp()
        self.program = self.compile("half_instrumented.cpp")

    def record(self, *arguments, **settings):
        return self.profile(self.program, *arguments, **settings).folder

    def record_plain(self, *arguments, **settings):
        program = self.compile("half_instrumented.cpp", instrument=False, name="plain")
        return self.profile(program, *arguments, **settings).folder

    def breaches(self, folder, budget):
        done = self.command("check", folder, "--json", "--no-source-budgets", "--budget", budget, status=1)
        return [row["value"] for row in json.loads(done.stdout)["budgets"]]

    def test_an_uninstrumented_function_below_an_instrumented_one(self):
        folder, plain = self.record("leak", HPERF_SAMPLE="off"), self.record_plain("leak")
        for run in folder, plain:
            self.assertEqual(self.breaches(run, "library_leak allocs=0 total-allocs=0 leaked-bytes=0"),
                             [200, 200, 2000])
        self.assertEqual(by_name(hperf_json("report", folder)["functions"])["main"]["allocs"], 200)
        self.assertRegex(hperf("report", folder, "--function", "library_leak"), r"\n[ -]+  library_leak")
        self.assertIsNone(by_name(hperf_json("diff", plain, folder)["functions"])["library_leak"]["allocs"]["after"])

    def test_the_peak_of_a_function_in_a_smaller_process(self):
        self.assertEqual(self.breaches(self.record("fork"), "in_child peak-bytes=1MiB"), [40 << 20])

    def test_a_threads_view_says_whose_peak_it_shows(self):
        folder = self.record("leak")
        self.assertIn("Peak of the whole process", hperf("heap", folder, "--thread", "main"))
        self.assertIn("whole process's peak", hperf("report", folder, "--thread", "main"))

    def test_growth_in_a_comment_covers_instances_and_no_overload(self):
        few, many = self.record("put", 10), self.record("put", 50)
        self.command("check", few, "--baseline", few)
        budgets = json.loads(self.command("check", many, "--baseline", few, "--json", status=1).stdout)["budgets"]
        self.assertEqual([(row["function"], row["baseline"], row["value"]) for row in budgets],
                         [("put", 10, 50), ("store", 20, 100)])

    def test_growth_needs_both_sides_measured(self):
        whole, heapless, plain = self.record("leak"), self.record("leak", HPERF_HEAP="off"), self.record_plain("leak")
        for run, baseline, limit, cause in (
                (heapless, whole, "--max-growth=5%", "allocs was not measured in this run"),
                (plain, whole, "--max-growth=5%", "calls was not measured in this run"),
                (plain, heapless, "--budget=library_leak allocs=+5%", "allocs was not measured in the baseline")):
            self.assertIn(cause, self.refused("check", run, "--no-source-budgets", "--baseline", baseline, limit))
        self.assertIn("no function can be compared",
                      hperf("diff", self.record_plain("leak", HPERF_SAMPLE="off", HPERF_WAITS="off"), heapless))

    def test_a_recursions_typical_call_is_an_outermost_one(self):
        folder = self.record("walk", 20, HPERF_EVENTS=1000)
        self.assertGreater(hperf_json("slow", "walk", folder)["typical-ns"], 4_000_000)
        text = hperf("slow", "walk", folder)
        self.assertIn("20 outermost calls", text)
        self.assertNotIn("could be examined", text)

    def test_slow_claims_nothing_of_calls_that_it_cannot_see(self):
        folder = self.record("tiny", 5000, HPERF_EVENTS=100)
        self.assertIn("No call on the timeline took", hperf("slow", "tiny", folder, "--over", "10s"))
        self.assertGreater(hperf_json("slow", "tiny", folder)["threshold-ns"], 0)
        self.assertIn("no other call to compare", hperf("slow", "main", folder))

    def test_mutual_recursion_has_no_time_of_zero(self):
        self.assertRegex(hperf("report", self.record("mutual"), "--function", "term"),
                         r"calls into\n *recursion +10 +expression")

    def test_an_open_call_is_in_no_percentile(self):
        row = by_name(hperf_json("report", self.record("open", 100))["functions"])["request"]
        self.assertGreater(row["max-ns"], 290_000_000)
        self.assertLess(row["p99-ns"], row["max-ns"])

    def test_estimates_are_marked_on_their_side_and_in_the_caller(self):
        fast, exact = self.record("tiny", 500_000, HPERF_TIMING="fast"), self.record("tiny", 100_000)
        main = by_name(hperf_json("report", fast, "--raw")["functions"])["main"]
        self.assertEqual((main.get("estimated"), main.get("self-estimated")), (None, True))
        self.assertIn("at most ~", hperf("slow", "tiny", fast))
        other = self.record("mutual"), "--raw", "--top", 0
        self.assertRegex(hperf("diff", fast, *other), r"\n *~[\d.]+ .s +[\d.]+ .s .* main")
        self.assertNotIn("~", hperf("diff", exact, *other))

    def test_advice_names_the_cause_of_the_overhead(self):
        filtered = self.record("tiny", 1_000_000, HPERF_DEPTH=1)
        self.assertIn("Those of 1,000,000 filtered calls", hperf("suggest", filtered))
        for folder, cure in ((filtered, "Record without filters"), (self.record("scopes", 200_000), "are scopes")):
            costly = [json.loads(path.read_text()) for path in folder.glob("*.hperf.json")]
            costly[0]["thread"]["overhead-ns"] = 10**11
            self.assertIn(cure, hperf("report", self.save(*costly)))

    def test_exports_of_a_program_that_is_not_instrumented(self):
        plain = self.record_plain("leak", HPERF_SAMPLE="off")
        self.assertIn("--metric allocs", self.command("export", plain, "--format", "folded").stderr)
        self.assertRegex(self.command("export", plain, "--format", "callgrind").stdout, r"\nevents: (?!.*\bSelfNs)")

    def test_a_new_lambda_does_not_take_an_old_ones_place(self):
        source = self.work / "lambdas.cpp"
        source.write_text("""int main() {
            #ifdef NEW
              [] {}();
            #endif
              for (int i = 0; i < 1000; ++i) [] {}();
            }""")
        for compiler in ("gcc", "clang"):
            runs = [self.profile(self.compile(source, flag, compiler=compiler)).folder for flag in ("-DOLD", "-DNEW")]
            rows = hperf_json("diff", *runs)["functions"]
            self.assertEqual({row["line"]: (row["calls"]["before"], row["calls"]["after"])
                              for row in rows if "operator()" in row["name"]}, {3: (0, 1), 5: (1000, 1000)})
