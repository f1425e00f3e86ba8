"""hperf slow, diff and check."""

import json

from harness import hperf
from reading import ReadingTest, Trace, by_name, hperf_json


def service(queries=lambda request: 1, wait=lambda request: 10, query_ns=1000, requests=1000):
    trace = Trace().enter("main")
    for request in range(requests):
        trace.enter("handle", label=f"id-{request}").call("lock", wait(request)).enter("load")
        for _ in range(queries(request)):
            trace.enter("query").alloc(8, 100).wait(query_ns).free(8).leave("query")
        trace.leave("load").leave("handle")
    return trace.leave("main")


class Slow(ReadingTest):
    def test_a_rare_reason_is_not_buried_under_a_common_one(self):
        folder = self.save(service(queries=lambda request: 30 if request % 200 == 1 else 1,
                                   wait=lambda request: 90_000 if request % 5 == 0 else 10))
        slow = hperf_json("slow", "handle", folder)
        self.assertEqual(slow["typical-ns"], 1010)
        self.assertEqual([(group["cause"], group["path"], len(group["calls"])) for group in slow["groups"]],
                         [("own-time", ["handle", "lock"], 200), ("more-calls", ["handle", "load", "query"], 5)])
        first = slow["groups"][1]["calls"][0]
        self.assertEqual((first["label"], first["duration-ns"], first["cause-calls"]), ("id-1", 30_010, 30))
        self.assertRegex(hperf("slow", "handle", folder),
                         r"5 calls, up to 30.0 us: query was called more often\n(.*\n){2}"
                         r"30.0 us +30.0 us in 30 calls +1.00 us in 1 call +\+91.0 us +id-1 +thread 1")

    def test_thresholds(self):
        folder = self.save(service(wait=lambda request: request))
        self.assertIn("No call took twice as long", hperf("slow", "handle", folder))
        self.assertIn("10 calls took 1.99 us or more", hperf("slow", "handle", folder, "--over", "1.99us"))
        self.assertIn("No call took 1.00 s or more", hperf("slow", "handle", folder, "--over", "1s"))
        self.assertIn("--over takes a time", self.refused("slow", "handle", folder, "--over", "soon"))
        self.assertIn('no function or scope named "nothing"', self.refused("slow", "nothing", folder))

    def test_a_thinned_timeline_still_explains_the_slow_calls(self):
        source = self.work / "thinned.c"
        source.write_text("""
            #include <unistd.h>
            void query(int slow) { if (slow) usleep(300000); }
            void handle(int request) { query(request == 777); }
            int main(void) { for (int request = 0; request < 100000; ++request) handle(request); }""")
        program = self.compile(source)
        folder = self.profile(program, HPERF_EVENTS=1000).folder
        slow = hperf_json("slow", "handle", folder, "--over", "250ms")
        self.assertEqual((slow["calls"], slow["groups"][0]["path"]), (100000, ["handle", "query"]))
        typical_ns = slow["groups"][0]["calls"][0]["typical-cause-ns"]
        self.assertTrue(typical_ns is None or typical_ns < 100_000, typical_ns)  # not known on a crowded machine
        self.assertIn("on the timeline could be examined", hperf("slow", "handle", folder))
        self.assertIn("kept no call", self.refused("slow", "handle", self.profile(program, HPERF_EVENTS=0).folder))


class Diff(ReadingTest):
    def test_counts_come_before_times(self):
        before, after = self.save(service(queries=lambda request: 3)), self.save(service())
        query = by_name(hperf_json("diff", before, after)["functions"])["query"]
        self.assertEqual(query["calls"], {"before": 3000, "after": 1000, "noise": None, "verdict": "changed"})
        self.assertEqual(query["self-ns"]["verdict"], "unverified")
        self.assertRegex(hperf("diff", before, after),
                         r"(?s)\nCalls\n.*3,000 +1,000 +-2,000 +-66.7% +query.*\nAllocations\n.*\nSelf time\n")
        self.assertIn("No function changed", hperf("diff", after, after))

    def test_several_runs_tell_change_from_noise(self):
        def runs(*times):
            return [self.save(service(query_ns=ns, requests=5)) for ns in times]

        def verdict(before, after):
            rows = hperf_json("diff", "--before", *before, "--after", *after)["functions"]
            return by_name(rows)["query"]["self-ns"]["verdict"]

        self.assertEqual(verdict(runs(700, 1000, 1300), runs(900, 1200, 1500)), "noise")
        self.assertEqual(verdict(runs(990, 1000, 1010), runs(1190, 1200, 1210)), "changed")
        self.assertIn("name two runs", self.refused("diff", "--before", *runs(1)))

    def test_matches_functions_across_a_rebuild(self):
        sources = {"old": "void f(int) {} void f(char) {}\nvoid g(int) {} void h() {}\n"
                          "int main() { f(1); f('a'); f('b'); g(1); h(); }",
                   "new": "\n\nvoid added() {} void f(char) {}\nvoid f(int) {} void g(long) {}\n"
                          "int main() { added(); f(1); f('a'); f('b'); g(1); g(2); }"}
        folders = []
        for (name, text), compiler in zip(sources.items(), ("gcc", "clang")):
            (self.work / name).mkdir()
            (self.work / name / "app.cpp").write_text(text)
            folders.append(self.profile(self.compile(self.work / name / "app.cpp", compiler=compiler)).folder)
        calls = {row["signature"]: (row["calls"]["before"], row["calls"]["after"])
                 for row in hperf_json("diff", *folders)["functions"] if row["file"] and "app.cpp" in row["file"]}
        self.assertEqual(calls, {"main": (1, 1), "f(int)": (1, 1), "f(char)": (2, 2), "g(long)": (1, 2),
                                 "h()": (1, 0), "added()": (0, 1)})


class Check(ReadingTest):
    def test_each_metric_is_kept_at_its_limit_and_breached_below(self):
        trace = service(wait=lambda request: 5000 if request == 3 else 10, requests=200)
        folder = self.save(trace.enter("lose").alloc(16, 640).leave("lose"))
        for budget, value in {"query calls": 200, "query allocs": 200, "handle total-allocs": 200, "allocs": 201,
                              "query alloc-bytes": 20000, "leaked-bytes": 640, "lose leaks": 1, "peak-bytes": 640,
                              "handle max": 6000, "query p99": 1000, "query total": 200_000}.items():
            self.command("check", folder, "--budget", f"{budget}={value}")
            done = self.command("check", folder, "--json", "--budget", f"{budget}={value - 1}", status=1)
            self.assertEqual([row["value"] for row in json.loads(done.stdout)["budgets"]], [value], budget)

    def test_names_every_breach_in_a_file(self):
        budgets = self.work / "budgets.txt"
        budgets.write_bytes(b"\xef\xbb\xbf# Limits\r\n\r\nquery\tcalls = 10 max=0.5us  # tight\r\nlo* calls=1000\r\n")
        done = self.command("check", self.save(service()), "--budgets", "budgets.txt", status=1)
        self.assertEqual(done.stdout.splitlines(), [
            "ok    load: calls is 1,000, within 1,000 (budgets.txt:4)",
            "ok    lock: calls is 1,000, within 1,000 (budgets.txt:4)",
            "FAIL  query: calls is 1,000, over the limit of 10 (budgets.txt:3)",
            "FAIL  query: max is 1.00 us, over the limit of 500 ns (budgets.txt:3)",
            "2 of 4 budgets breached."])

    def test_growth_over_a_baseline(self):
        baseline, grown = self.save(service(requests=100)), self.save(service(requests=110))
        self.command("check", grown, "--baseline", baseline, "--budget", "query calls=+10%")
        done = self.command("check", grown, "--baseline", baseline, "--max-growth", "5%", status=1)
        self.assertIn("allocs is 110, over the limit of 105, 5% above the baseline's 100", done.stdout)

    def test_a_budget_that_cannot_be_checked_is_an_error(self):
        folder = self.save(Trace().call("parse", 5))
        for budget, cause in {"pares calls=1": 'no function or scope named "pares"', "parse speed=1": "no metric",
                              "parse max=1,5ms": "takes a time", "parse calls=1.000": "takes a count",
                              "parse": "expected [FUNCTION] METRIC=LIMIT", "parse calls=+5%": "needs --baseline",
                              "leaked-bytes=0": "not measured", "p99=1ms": "needs a function"}.items():
            self.assertIn(cause, self.refused("check", folder, "--budget", budget))
        self.assertIn("nothing to check", self.refused("check", folder))

    def test_budgets_in_comments(self):
        source = self.work / "budgeted.cpp"
        text = """
            #include <unistd.h>
            // hperf: budget_ns=50000
            // Sleeps far longer.
            template <typename T>
            static void
            slow(T us) { usleep(us); }
            /* hperf: budget_calls=2 */
            void often() {}
            int main() { slow(2000); often(); often(); }
            """
        for compiler in ("gcc", "clang"):
            source.write_text(text)
            folder = self.profile(self.compile(source, compiler=compiler)).folder
            done = self.command("check", folder, status=1)
            self.assertRegex(done.stdout, r"ok +often: calls is 2.*\nFAIL +slow<int>: max .* 50.0 us .*budgeted.cpp:3")
        source.write_text(text + "// hperf: budget_ns=1\nvoid never() {}\n")
        self.assertIn("budgeted.cpp:11: this budget matches no function", self.refused("check", folder))
