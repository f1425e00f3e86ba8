"""CPU time and waits in slow, diff, check, the trees and the exports."""

import csv
import io
import json
import re
import shutil
import tempfile
from pathlib import Path

from harness import Profile, hperf, run
from reading import ReadingTest, Trace, by_name, hperf_json, require_program
from truth import below, line_of

SOURCE = "waits/slow_calls.c"


class RecordedOnce(ReadingTest):
    """Tests share these runs, which take long on a busy machine."""

    @classmethod
    def setUpClass(cls):
        cls.kept = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))

    def recorded(self, *arguments, instrument=True):
        folder = self.kept / "-".join(map(str, (instrument, *arguments)))
        if not folder.exists():
            program = self.compile(SOURCE, "-O2", "-D_GNU_SOURCE", instrument=instrument)
            shutil.move(self.profile(program, *arguments).folder, folder)
        return folder


class SlowCalls(RecordedOnce):
    def test_a_lock_is_named_with_its_holder(self):
        folder = self.recorded(150, "crowded")
        group = hperf_json("slow", "serve", folder)["groups"][0]
        waited = group["waited"]
        self.assertEqual((waited["kind"], waited["object"], len(group["calls"])), ("lock", "cache_lock", 2))
        self.assertEqual([cause["function"] for cause in waited["causes"]], ["rebuild"])
        self.assertRegex(hperf("slow", "serve", folder),
                         r"2 calls, up to .*: waited .* in all for the lock cache_lock, held by rebuild \(slow_")

    def test_preemption_is_told_from_more_work(self):
        folder = self.recorded(150, "crowded")
        self.assertEqual(hperf_json("slow", "render", folder)["groups"][0]["waited"]["kind"], "preempted")
        group = hperf_json("slow", "parse", folder)["groups"][0]
        longest = group["calls"][0]
        self.assertEqual(group["cause"], "own-time")
        if group["waited"]:  # on a machine so busy that the work is the smaller part
            self.assertEqual(group["waited"]["kind"], "preempted")
            self.assertGreater(longest["waited-ns"], 0.5 * longest["duration-ns"])

    def test_preemption_at_an_unknown_moment_is_a_doubt(self):
        def slowest(off_cpu_ns):
            report = next(one for one in Profile(self.recorded(150, "crowded")).reports() if one["thread"]["main"])
            report["wait-events"] = {"offset-ns": [0], "duration-ns": [10**13], "off-cpu-ns": [off_cpu_ns],
                                     "wait": [-1], "preempted": [1], "cause": [-1], "cause-thread": [0]}
            return hperf_json("slow", "parse", self.save(report))["groups"][0]

        groups = map(slowest, (1000, 10**12))
        self.assertEqual([(group["waited"], group["calls"][0]["maybe-preempted"]) for group in groups],
                         [(None, False), (None, True)])

    def test_groups_and_calls_have_limits_of_their_own(self):
        trace = Trace()
        for request in range(200):
            trace.enter("handle").call(f"step{request % 8}", 9000 if request < 32 else 10).leave("handle")
        folder = self.save(trace)

        def shown(*flags):
            text = hperf("slow", "handle", folder, *flags)
            return text.count("itself took longer"), len(re.findall(r"thread 1$", text, re.M))

        self.assertEqual([shown(), shown("-n", 1), shown("-n", 7), shown("--groups", 2), shown("-n", 0)],
                         [(5, 15), (5, 5), (5, 20), (2, 6), (8, 32)])

    def test_what_is_typical_on_a_thinned_timeline(self):
        source = self.work / "rows.c"
        source.write_text("""
            static volatile long sum;
            void look_up(void) { for (int i = 0; i < 500; ++i) sum += i; }
            void render(void) { for (int i = 0; i < 20000; ++i) sum += i; }
            void handle(int rows) { while (rows--) look_up(); render(); }
            int main(void) { for (int i = 0; i < 500; ++i) handle(i % 50 == 49 ? 3000 : 1); }""")
        slow = hperf_json("slow", "handle", self.profile(self.compile(source), HPERF_EVENTS=20000).folder)
        calls = [call for group in slow["groups"] if group["path"] == ["handle", "look_up"] for call in group["calls"]]
        self.assertTrue(calls)
        for call in calls:
            if call["typical-cause-ns"] is not None:
                self.assertLess(call["typical-cause-ns"], slow["typical-ns"] / 4)
                self.assertAlmostEqual(call["typical-cause-calls"], 1, delta=0.5)


class Unrebuilt(RecordedOnce):
    def setUp(self):
        super().setUp()
        self.folder = self.recorded(300, instrument=False)
        self.rows = by_name(hperf_json("report", self.folder)["functions"])

    def test_trees_and_callers(self):
        for metric, name in ("cpu-ns", "parse"), ("blocked-ns", "serve"):
            self.assertRegex(hperf("report", self.folder, "--tree", "--metric", metric),
                             rf" main .*\n(.*\n)*.*s +{name} ")
            self.assertRegex(hperf("report", self.folder, "--function", name, "--metric", metric),
                             r"called by\n *≈?[1-9][\d.]* m?s +main")

    def test_budgets(self):
        for budget, value in ("parse cpu", self.rows["parse"]["cpu-self-ns"]), (
                "main cpu-total", self.rows["main"]["cpu-total-ns"]):
            self.command("check", self.folder, "-b", f"{budget}={value}")
            self.assertIn("is ≈", self.command("check", self.folder, "-b", f"{budget}={value // 2}", status=1).stdout)
        for metric in "blocked", "waiting":
            self.command("check", self.folder, "-b", f"parse {metric}=1ms", "-b", f"serve {metric}=1000s")
            self.command("check", self.folder, "-b", f"serve {metric}=100ms", status=1)
        self.assertIn(hperf_json("report", self.folder, "--sort", "waiting")["functions"][0]["name"],
                      ("serve", "nap", "main"))

    def test_a_diff_calls_a_change_only_beyond_sampling_error(self):
        change = by_name(hperf_json("diff", self.recorded(10, instrument=False), self.folder)["functions"])
        self.assertEqual(change["parse"]["cpu-self-ns"]["verdict"], "changed")
        self.assertIn(change["serve"]["cpu-self-ns"]["verdict"], ("same", "noise"))
        self.assertGreater(change["serve"]["blocked-ns"]["after"], 100e6)
        self.assertGreater(change["parse"]["cpu-self-ns"]["noise"], 4e6 * self.rows["parse"]["samples"] ** 0.5)

    def test_folded_speedscope_and_csv(self):
        table = by_name(csv.DictReader(io.StringIO(hperf("export", self.folder, "-f", "csv"))))
        self.assertEqual(int(table["parse"]["cpu-self-ns"]), self.rows["parse"]["cpu-self-ns"])
        self.assertEqual(below(Profile(self.folder).paths("cpu-ns"), "parse"), self.rows["parse"]["cpu-total-ns"])
        for metric, key in ("cpu-ns", "cpu-self-ns"), ("blocked-ns", "blocked-ns"):
            file = json.loads(hperf("export", self.folder, "-f", "speedscope", "--metric", metric))
            self.assertEqual(sum(file["profiles"][0]["weights"]), sum(row[key] for row in self.rows.values()))

    def test_pprof_has_lines_and_what_was_waited_for(self):
        require_program("go")
        hperf("export", self.folder, "-f", "pprof", "-o", self.work / "run.pb.gz")

        def top(*flags):
            done = run(["go", "tool", "pprof", "-top", "-unit=ns", "-symbolize=none", *flags, "run.pb.gz"], self.work)
            return re.search(r"cum%\n *(\d+)ns(?: +\S+){4} +(.*)", done.stdout).groups()

        self.assertEqual(top(), (str(self.rows["parse"]["cpu-self-ns"]), "parse"))
        self.assertRegex(top("-lines")[1], rf"slow_calls.c:{line_of(SOURCE, 'void parse')}\b")
        self.assertEqual(top("-sample_index=blocked-ns", "-tagfocus=object=cache_lock")[1], "serve")

    def test_callgrind(self):
        require_program("callgrind_annotate")
        hperf("export", self.folder, "-f", "callgrind", "-o", self.work / "out")
        text = run(["callgrind_annotate", "--auto=no", "--show=CpuSelfNs", "out"], self.work).stdout
        self.assertRegex(text, rf"\n *{self.rows['parse']['cpu-self-ns']:,} .*:parse")

    def test_chrome_draws_samples_and_an_arrow_from_holder_to_waiter(self):
        events = json.loads(hperf("export", self.folder, "-f", "chrome"))["traceEvents"]
        slices = [event for event in events if event["ph"] == "X"]
        self.assertGreater(sum(one["dur"] for one in slices if one["name"] == "parse") * 1000,
                           0.5 * self.rows["parse"]["cpu-self-ns"])

        def around(event):
            now = round(event["ts"] * 1000)
            one = min((one for one in slices if one["tid"] == event["tid"]
                       and 0 <= now - round(one["ts"] * 1000) < round(one["dur"] * 1000)), key=lambda one: one["dur"])
            return re.sub(r" \(.*?\)", "", one["name"])

        ends = {event["id"]: event for event in events if event["ph"] == "f"}
        arrows = [(around(event), around(ends[event["id"]])) for event in events
                  if event["ph"] == "s" and "cache_lock" in event["name"]]
        self.assertEqual(arrows, [("rebuild held the lock cache_lock", "serve waits for the lock cache_lock")] * 2)


class Diff(ReadingTest):
    def test_a_crash_or_another_program_is_said_first(self):
        program = self.compile("gated.c")
        sound, crashed = self.profile(program).folder, self.profile(program, "abort").folder
        self.assertRegex(hperf("diff", sound, crashed), r"\AThe run after was cut short: .* SIGABRT")
        self.assertIn("SIGABRT", hperf_json("diff", crashed, sound)["caveats"][0])
        self.assertEqual(hperf_json("diff", sound, self.profile(program, "copy").folder)["caveats"], [])
        other = self.profile(self.compile("obeys_input.c")).folder
        self.assertRegex(hperf("diff", sound, other), r"\AThese are different programs")

    def test_one_run_a_side_lists_no_noise(self):
        def saved(brief, long):
            return self.save(Trace().call("brief", brief).call("long", long))

        before = saved(100_000, 10_000_000)
        self.assertIn("No function changed", hperf("diff", before, saved(288_000, 14_000_000), "--top", 0))
        self.assertRegex(hperf("diff", before, saved(100_000, 30_000_000)), r"Self time\n.*\n.*\+200.0% +long\n\n")
