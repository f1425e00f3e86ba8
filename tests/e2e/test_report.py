"""hperf report, heap and suggest on runs of the real agent."""

import json
import os
import pty
import re
import shutil
import subprocess
import termios

from harness import AGENT, HPERF, environment, hperf, run
from reading import KnownShapeTest, ReadingTest, by_name, hperf_json


def row_of(text, name):
    """The words of the table row for a function."""
    return next(line.split() for line in text.splitlines() if re.search(rf"  {re.escape(name)}( |$)", line))


class Report(KnownShapeTest):
    def on_terminal(self, *arguments, columns, **variables):
        reader, writer = pty.openpty()
        termios.tcsetwinsize(writer, (24, columns))
        env = {**environment(), "TERM": "xterm", "COLUMNS": "", "NO_COLOR": "", **variables}
        with subprocess.Popen([HPERF, *arguments], stdout=writer, env=env):
            os.close(writer)
            output = b""
            with open(reader, "rb", buffering=0) as screen:
                try:
                    while chunk := screen.read(4096):
                        output += chunk
                except OSError:  # How a terminal says that its last writer has gone.
                    pass
        return output.decode()

    def test_first_screen(self):
        text = hperf("report", self.record())
        for expected in ("exited with status 0", "in 2 threads", "taken out of the times", "events kept",
                         "1.95 KiB lost and 0.98 KiB kept", "lambda at known_shape.cpp:56"):
            self.assertIn(expected, text)
        self.assertRegex(text, r"running +share +waiting +total +calls +p50 +p99 +max +allocs +function")
        self.assertIn("3,000", row_of(text, "tiny"))
        self.assertRegex(text, r"Ticks\n.*\n.* 1 .* callback\n")

    def test_the_standard_library_counts_for_its_caller(self):
        folder = self.record()
        folded = hperf("report", folder, "--top", 0)
        self.assertNotIn("std::", folded)
        self.assertEqual(row_of(folded, "fill_vector")[-3], "1")
        whole = hperf("report", folder, "--top", 0, "--no-fold")
        self.assertIn("std::vector", whole)
        self.assertEqual(row_of(whole, "fill_vector")[-3], "0")

    def test_sort_and_filters(self):
        folder = self.record()

        def names(*flags):
            return [row["name"] for row in hperf_json("report", folder, *flags)["functions"]]

        self.assertEqual(names("--sort", "calls", "--top", 1), ["tiny"])
        self.assertEqual(names("--sort", "allocs", "--top", 2), ["scratch", "lose_block"])
        self.assertEqual(names("--name", "sc*le", "--file", "known_shape"), ["scale", "scale"])
        self.assertEqual(names("--thread", "help*", "--file", "known_shape", "--sort", "name"),
                         ["scratch", "tiny", "work"])
        self.assertIn("main", names("--process", "known_shape"))
        self.assertIn("no thread matches", self.refused("report", folder, "--thread", "nobody"))
        self.assertIn('no figure "colour"', self.refused("report", folder, "--sort", "colour"))

    def test_trees_threads_and_callers(self):
        folder = self.record()
        self.assertRegex(hperf("report", folder, "--tree", "--metric", "allocs"), r"  work .*\n +70 .*    scratch")
        self.assertRegex(hperf("report", folder, "--inverted"), r"  nap .*\n.*    lambda at .*\n.*      main")
        self.assertRegex(hperf("report", folder, "--threads"), r"helper \d+: [\d,]+ calls(.*\n)+.*3,000 +0  tiny")
        self.assertRegex(hperf("report", folder, "--function", "descend"), r"  1  main .*\n.* 9  descend")
        self.assertIn("did you mean descend?", self.refused("report", folder, "--function", "descent"))

    def test_fits_a_terminal_and_colours_only_there(self):
        folder = self.record("crash")
        for view in (["report", "--no-fold"], ["report", "--tree", "--no-fold"], ["heap", "--stacks"],
                     ["slow", "scratch"]):
            for columns in (40, 80):
                text = self.on_terminal(*view, folder, columns=columns)
                self.assertIn("\x1b[", text)
                for line in re.sub("\x1b\\[\\d+m", "", text).splitlines():
                    if not line.strip().startswith(("-finstrument", "Next:")):  # never broken, so they can be copied
                        self.assertLessEqual(len(line), columns, line)
        self.assertNotIn("\x1b", self.on_terminal("report", folder, columns=80, NO_COLOR="1"))
        self.assertNotIn("\x1b", hperf("report", folder))

    def test_a_crash_shows_what_each_thread_had_open(self):
        text = hperf("report", self.record("crash"))
        self.assertIn("was ended by SIGSEGV", text)
        self.assertRegex(text, r"Open +known_shape \d+: main > die\n +waiter \d+: wait_for_ever\n")
        self.assertIn("1.95 KiB lost", text)

    def test_every_command_finishes_a_killed_run(self):
        for command in (["report"], ["heap"], ["slow", "scratch"], ["suggest"], ["export", "--format", "csv"],
                        ["check", "--allow-signal", "KILL", "--budget", "tiny calls=3000"], ["diff", self.record()]):
            folder = self.record("kill")
            self.assertFalse(list(folder.glob("*.hperf.json")))
            hperf(*command, folder)
            self.assertEqual({path.suffix for path in folder.iterdir()}, {".json"}, command)
        self.assertRegex(hperf("report", folder), r"killed without warning.*\nOpen .*main > die")

    def test_says_what_was_dropped_or_not_recorded(self):
        folder = self.record(HPERF_EVENTS=100, HPERF_HEAP="off")
        self.assertRegex(hperf("report", folder), r"dropped; totals are still exact\nHeap +not recorded")
        summary = hperf_json("report", folder)
        self.assertEqual(set(summary["heap"].values()), {None})
        tiny = by_name(summary["functions"])["tiny"]
        self.assertEqual((tiny["calls"], tiny["allocs"]), (3000, None))
        self.assertLessEqual(tiny["min-ns"], tiny["p50-ns"])
        self.assertIn("HPERF_HEAP=off", self.refused("heap", folder))

    def test_limits_that_were_reached_are_said(self):
        folder = self.changed_reports(self.record(), lambda report: report["process"]["notes"].append("Too deep."))
        for command in ("report", "heap"):
            self.assertEqual(hperf(command, folder).count("Too deep."), 1)

    def test_advice_on_instrumentation(self):
        self.assertIn("rebuild with -finstrument-functions", hperf("report", self.profile("true").folder))
        costly = self.changed_reports(self.record(), lambda report: report["thread"].update({"overhead-ns": 10**11}))
        self.assertIn("hooks cost more than the program", hperf("report", costly))

    def test_advice_starts_at_a_third_of_the_programs_time(self):
        folder = self.record()

        def set_overhead(report):
            in_calls = sum(report["tree"]["self-ns"])
            report["times"]["user-ns"] = 10 * in_calls
            report["thread"]["overhead-ns"] = in_calls * percent // 100

        for percent, advised in ((25, False), (50, True)):
            self.assertEqual("hooks cost" in hperf("report", self.changed_reports(folder, set_overhead)), advised)

    def test_raw_leaves_the_hooks_in(self):
        folder = self.record()
        corrected, raw = (by_name(hperf_json("report", folder, *flags)["functions"]) for flags in ([], ["--raw"]))
        self.assertLess(corrected["work"]["total-ns"], raw["work"]["total-ns"])
        self.assertIn("left in the times", hperf("report", folder, "--raw"))

    def test_marks_functions_that_are_too_short_or_estimated(self):
        def change(report):
            report["process"]["calibration"]["inside-ns"] = 10**7
            report["tree"]["estimated"] = [int(report["functions"][function]["name"] == "scratch")
                                           for function in report["tree"]["function"]]

        folder = self.changed_reports(self.record(), change)
        text = hperf("report", folder)
        self.assertIn("*", row_of(text, "tiny"))
        self.assertNotIn("*", row_of(text, "nap"))
        self.assertTrue(row_of(text, "scratch")[0].startswith("~"))
        self.assertRegex(text, r"\* too short to time.*\n~ estimated")
        rows = by_name(hperf_json("report", folder)["functions"])
        self.assertEqual((rows["scratch"]["estimated"], "estimated" in rows["nap"]), (True, False))

    def test_splits_running_from_waiting(self):
        folder = self.record(HPERF_COUNTERS="cpu-time")
        nap = by_name(hperf_json("report", folder)["functions"])["nap"]
        self.assertEqual(nap["waiting-ns"], nap["self-ns"] - nap["counters"]["cpu-time"])
        self.assertGreater(nap["waiting-ns"], 15_000_000)
        self.assertRegex(hperf("report", folder), r"running +waiting +function")

    def test_hardware_counters_give_rates(self):
        per_call = {"cycles": 400, "instructions": 1000, "branches": 200, "branch-misses": 10, "cache-misses": None}

        def change(report):
            report["process"]["counters"] = [
                {"name": name, "available": bool(value), "multiplexed": name == "branches",
                 "reason": None if value else "no such counter"} for name, value in per_call.items()]
            report["tree"]["counters"] = {name: value and [value * calls for calls in report["tree"]["calls"]]
                                          for name, value in per_call.items()}

        folder = self.changed_reports(self.record(), change)
        tiny = by_name(hperf_json("report", folder)["functions"])["tiny"]
        self.assertEqual((tiny["ipc"], tiny["branch-miss-rate"]), (2.5, 0.05))
        self.assertEqual((tiny["counters"]["cycles"], tiny["counters"]["cache-misses"]), (1_200_000, None))
        text = hperf("report", folder, "--sort", "cycles")
        self.assertRegex(text, r"IPC +mispredicted +cycles +instructions +branches\? .*\n2.50 +5.0% +1,200,000")
        self.assertIn("Not counted: cache-misses: no such counter", text)

    def test_takes_the_newest_run(self):
        self.assertIn("no run under ./hperf-out/", self.refused("report"))
        for ending in ("", "crash"):
            run([self.program, ending], self.work, {"LD_PRELOAD": AGENT})
        self.assertIn("SIGSEGV", self.command("report").stdout)
        self.assertRegex(self.command("diff").stdout, r"die \(new\)")
        mixed = self.work / "mixed"
        for folder in (self.work / "hperf-out").glob("known_shape*"):
            shutil.copytree(folder, mixed, dirs_exist_ok=True)
        done = self.command("report", mixed, "--json")
        self.assertIn("holds 2 runs; reading the newest", done.stderr)
        self.assertEqual(by_name(json.loads(done.stdout)["functions"])["tiny"]["calls"], 3000)


class Heap(KnownShapeTest):
    def test_is_short_and_names_the_users_functions(self):
        text = hperf("heap", self.record(), env={"COLUMNS": 80})
        self.assertLessEqual(len(text.splitlines()), 28)
        self.assertNotRegex(text, "allocator[:<]")
        self.assertRegex(text, r"Peak: .*\n(.*runtime.*\n)? +48.8 KiB .* fill_vector")
        self.assertRegex(text, r"Lost, .*: 1.95 KiB in 2 blocks\n.* lose_block  known_shape.cpp:20")
        self.assertRegex(text, r"Temporaries.*\n +70 .* scratch")
        self.assertRegex(text, r"Not counted as leaked: .* of the runtime's own")

    def test_suppressions(self):
        folder = self.record()
        listed = self.work / "leaks.supp"
        listed.write_bytes(b"\xef\xbb\xbf# Known\r\n\r\nleak:^lose_*k$\r\nleak:absent\r\n")
        for flags in (["--suppress", "known_shape.cpp"], ["--suppressions", listed]):
            done = self.command("heap", folder, "--json", *flags)
            heap = json.loads(done.stdout)
            self.assertEqual((heap["heap"]["leaks"], heap["suppressed"]),
                             (0, {"leaks": 3, "leaked-bytes": 3000, "lost-bytes": 2000}))
            self.command("check", folder, "--budget", "leaked-bytes=0", *flags)
        self.assertIn('"absent" matches no block', done.stderr)
        listed.write_text("leak:fine\nfun:malloc\n")
        self.assertIn("leaks.supp:2: expected leak:PATTERN", self.refused("heap", folder, "--suppressions", listed))

    def test_growth_between_snapshots(self):
        folder = self.record("snapshots")
        early, late = next(folder.glob("early*")), next(folder.glob("late*"))
        for pair in ((early, late), (late, early), (early, folder)):
            grown = [(site["name"], site["grown-blocks"], site["grown-bytes"])
                     for site in hperf_json("heap", *pair)["sites"]]
            self.assertEqual(grown, [("grow_cache", 5, 1500)])
        self.assertRegex(hperf("heap", early, late), r"\+1.46 KiB +\+5 blocks .* grow_cache")
        self.assertIn("two moments", self.refused("report", early, late))
        self.assertIn("not of the same process", self.refused("heap", early, self.record()))


class Suggest(ReadingTest):
    def test_the_flags_drop_the_calls_that_they_promise_to(self):
        source = self.work / "hot.cpp"
        source.write_text("""
            #include <unistd.h>
            #include <vector>
            volatile long sink;
            namespace { template <typename T> void step(T value) { sink = value; } }
            void walk(const std::vector<long>& values) { for (long value : values) step(value); usleep(1000); }
            int main() { std::vector<long> values(50000); for (int round = 0; round < 20; ++round) walk(values); }""")
        before = self.profile(self.compile(source))
        self.assertIn("Estimated saving: 100.0% of the calls", hperf("suggest", before.folder))
        flags = hperf("suggest", before.folder, "--flags", "gcc").split()
        after = self.profile(self.compile(source, *flags, instrument=False))
        self.assertEqual(after.paths(), {"main": 1, "main;walk": 20})
        self.assertIn("nothing worth leaving out", hperf("suggest", after.folder))
        without_headers = self.compile(source, "-finstrument-functions-exclude-file-list=/usr/include")
        flags = hperf("suggest", self.profile(without_headers).folder, "--flags", "gcc").split()
        self.assertEqual(self.profile(self.compile(source, *flags, instrument=False)).paths(), after.paths())
        self.assertIn("-finstrument-functions", self.refused("suggest", self.profile("ls").folder))

    def test_no_flags_are_advised_against_the_cost_of_allocations(self):
        source = self.work / "allocating.c"
        source.write_text("""
            #include <stdlib.h>
            void* volatile block;
            void fill(void) { for (int i = 0; i < 500; ++i) { block = malloc(16); free(block); } }
            int main(void) { for (int round = 0; round < 2000; ++round) fill(); }""")
        folder = self.profile(self.compile(source)).folder
        self.assertIn("nothing worth leaving out", hperf("suggest", folder))
        self.assertRegex(hperf("report", folder), "hooks cost.*went on allocations; HPERF_HEAP=off")
