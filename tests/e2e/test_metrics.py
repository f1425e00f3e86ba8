"""Every metric of the table reaches every command."""

import csv
import io
import json

from harness import ROOT, hperf
from reading import ReadingTest, Trace, by_name, hperf_json

# These runs counted cpu-time. In the first, `nap` waited for 20,080,659 ns.
CRASH, UNFINISHED, UNCOUNTED = (ROOT / "tests" / "fixtures" / "1.0" / name for name in ("crash", "unfinished", "fast"))


class Metrics(ReadingTest):
    def test_each_figure_of_a_function_can_be_sorted_budgeted_and_compared(self):
        nap = by_name(hperf_json("report", CRASH)["functions"])["nap"]
        values = {key: value for key, value in {**nap, **nap["counters"]}.items()
                  if type(value) is int and key != "line"}
        self.assertLessEqual({"calls", "p99-ns", "temporaries", "cpu-time", "waiting-ns"}, values.keys())
        changes = by_name(hperf_json("diff", CRASH, CRASH)["functions"])["nap"]
        cells = by_name(csv.DictReader(io.StringIO(hperf("export", "-f", "csv", CRASH))))["nap"]
        for key, value in values.items():
            with self.subTest(key):
                rows = hperf_json("report", "--sort", key, CRASH)["functions"]
                order = [{**row, **row["counters"]}.get(key) for row in rows]
                known = [amount for amount in order if amount is not None]
                self.assertEqual(order[:len(known)], sorted(known, reverse=True))
                budget, = hperf_json("check", "--no-source-budgets", "--allow-signal", "SEGV", "-b",
                                     f"nap {key}={value}", CRASH)["budgets"]
                self.assertEqual((budget["value"], changes[key]["after"], int(cells[key])), (value, value, value))

    def test_waiting(self):
        self.assertRegex(hperf("report", "--sort", "waiting", CRASH), r"waiting +function\n.* 20.1 ms +nap")
        self.assertRegex(hperf("export", "-f", "folded", "--metric", "waiting", CRASH), ";nap 20080659\n")
        self.assertIn("Call tree by waiting", hperf("report", "--tree", "--metric", "waiting", CRASH))
        done = self.command("check", "--no-source-budgets", "--budget", "nap waiting=1ms", CRASH, status=1)
        self.assertIn("nap: waiting is 20.1 ms, over the limit of 1.00 ms", done.stdout)
        self.assertRegex(hperf("diff", UNFINISHED, CRASH),
                         r"\+33.1%  CPU time\n(.*\n)*Waiting\n.*\n39.5 ms .* wait_for")

    def test_what_was_not_counted_is_refused_with_its_cure(self):
        self.assertIn("HPERF_COUNTERS=cpu-time", self.refused("report", "--sort", "waiting", UNCOUNTED))
        self.assertIn("waiting was not measured", self.refused("check", "-b", "tiny waiting=1ms", UNCOUNTED))
        self.assertIsNone(hperf_json("diff", CRASH, UNCOUNTED)["overall"]["cpu-time"]["after"])

    def test_a_diff_sees_a_longer_tail_behind_the_same_total(self):
        def run(times):
            trace = Trace().enter("main")
            for ns in times:
                trace.call("serve", ns)
            return self.save(trace.leave("main"))

        before, after = run([2000] * 100), run([1000] * 95 + [21000] * 5)
        text = hperf("diff", before, after)
        self.assertRegex(text, r"Single calls at p99\n.*\n2.00 us +21.0 us .* serve\n\n")
        self.assertNotIn("Self time", text)
        change = by_name(json.loads(hperf("diff", "--json", before, after))["functions"])["serve"]["p99-ns"]
        self.assertEqual((change["before"], change["after"], change["verdict"]), (2000, 21000, "unverified"))
