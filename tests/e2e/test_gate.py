"""hperf check never passes on what it did not see, and takes budgets and baselines in every form."""

import gzip
import json
import resource
import shutil

from harness import AGENT, HPERF, hperf, run
from reading import ReadingTest, Trace, hperf_json


class GateTest(ReadingTest):
    def build(self, files, *flags, main="main.c", **options):
        for name, text in files.items():
            (self.work / name).parent.mkdir(parents=True, exist_ok=True)
            (self.work / name).write_text(text)
        return self.compile(self.work / main, *flags, **options)

    def values(self, *arguments, status=0):
        rows = json.loads(self.command("check", "--json", *arguments, status=status).stdout)["budgets"]
        return [(row["function"], row["value"]) for row in rows]


class UnseenRuns(GateTest):
    def setUp(self):
        super().setUp()
        self.program = self.compile("gated.c")

    def start(self, *arguments, largest_file=resource.RLIM_INFINITY, **settings):
        return run([self.program, *arguments], self.work, {"LD_PRELOAD": AGENT, **settings},
                   preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file)))

    def test_a_run_that_a_signal_ended(self):
        for ending, signal in ("abort", "SIGABRT"), ("terminate", "SIGTERM"), ("killed-child", "SIGKILL"):
            folder = self.profile(self.program, ending).folder
            self.assertIn(signal, self.refused("check", folder, "-b", "allocs=1000"))
            self.refused("check", folder, "-b", "allocs=1000", "--allow-signal", "SIGHUP")
            self.command("check", folder, "-b", "allocs=1000", "--allow-signal", signal)
            self.assertIn(signal, self.command("check", folder, "-b", "parse calls=1", status=1).stderr)

    def test_a_baseline_that_crashed(self):
        crashed, sound = self.profile(self.program, "abort").folder, self.profile(self.program).folder
        (self.work / "crashed.json").write_text(hperf("report", "--json", crashed))
        for baseline in crashed, "crashed.json":
            self.assertRegex(self.refused("check", sound, "--baseline", baseline, "-b", "allocs=+500%"),
                             "in the baseline, .*SIGABRT")

    def test_reports_that_could_not_be_written(self):
        self.start()
        self.start("killed")
        done = run([HPERF, "check", "-b", "leaks=0"], self.work,
                   preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
        self.assertEqual((done.returncode, done.stdout), (2, ""))
        self.assertIn("its reports could not be written", done.stderr)
        self.command("check", "-b", "leaks=0", status=1)

    def test_a_run_that_the_agent_could_not_record(self):
        for settings, folder in ({}, "hperf-out"), ({"HPERF_OUTPUT": "reused"}, "reused"):
            self.start(**settings)
            self.assertIn("unprofiled", self.start(largest_file=0, **settings).stderr)
            self.assertIn("could not be recorded", self.refused("check", folder, "-b", "leaks=0"))
            self.start(**settings)
            self.command("check", folder, "-b", "leaks=0")

    def test_a_program_that_cannot_be_preloaded(self):
        static = self.compile("gated.c", "-static", instrument=False, name="static")
        for output in [], ["-o", "reused"]:
            self.command("record", *output, self.program)
            self.assertIn("nothing was recorded", self.command("record", *output, static).stderr)
            self.assertIn("could not be recorded", self.refused("check", *output[1:], "-b", "leaks=0"))
        behind_a_shell = self.profile("sh", "-c", f"exec {static}").folder
        self.assertIn("in its place that was not recorded", self.refused("check", behind_a_shell, "-b", "allocs=9999"))

    def test_losses_spoil_the_figures_that_they_touch(self):
        def with_note(note):
            report, = self.profile(self.program).reports()
            report["process"]["notes"].append(note)
            return self.save(report)

        self.assertIn("12 calls could not be recorded",
                      self.refused("check", with_note("12 calls could not be recorded"), "-b", "calls=1000"))
        lost_blocks = with_note("3 heap operations could not be recorded")
        self.refused("check", lost_blocks, "-b", "allocs=1000")
        self.command("check", lost_blocks, "-b", "calls=1000")
        self.command("check", lost_blocks, "-b", "allocs=1000", "--allow-incomplete")

    def test_a_recording_that_ran_out_of_room(self):
        program = self.compile("many_paths.c")
        run([program, 15], self.work, {"LD_PRELOAD": AGENT, "HPERF_OUTPUT": "out"},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, 2**20)))
        self.assertRegex(self.refused("check", "out", "-b", "calls=1000000"), "cannot pass: .*(incomplete|recorded)")

    def test_a_missing_report(self):
        profile = self.profile(self.program, "thread")
        next(path for path in profile.files() if not json.loads(path.read_text())["thread"]["main"]).unlink()
        self.assertIn("1 thread are missing", self.refused("check", profile.folder, "-b", "allocs=1000"))

    def test_calls_that_were_not_counted_or_timed(self):
        lean = self.profile(self.program, "tiny", HPERF_TIMING="lean").folder
        for budget in "tiny calls=2999999", "calls=2999999":
            self.assertIn("may be higher", self.refused("check", lean, "-b", budget))
        self.command("check", lean, "-b", "tiny calls=1", status=1)
        fast = self.profile(self.program, "tiny", HPERF_TIMING="fast").folder
        self.assertIn("may be higher", self.refused("check", fast, "-b", "tiny max=100s"))

    def test_a_recording_that_never_began(self):
        paused = self.profile(self.program, HPERF_START="paused").folder
        self.assertIn("paused", self.refused("check", paused, "-b", "allocs=0"))


class FunctionsThatDidNotRun(GateTest):
    def test_an_instrumented_one_counts_as_zero(self):
        for compiler in "gcc", "clang":
            program = self.compile("gated.c", compiler=compiler)
            folder = self.profile(program).folder
            budgets = "-b", "copy_path calls=0 total-allocs=0 p99=1us", "-b", "copy_* allocs=0"
            self.assertEqual(self.values(folder, *budgets), [("copy_path", 0)] * 3 + [("copy_*", 0)])
            self.assertIn('scope named "copy_pth"', self.refused("check", folder, "-b", "copy_pth calls=0"))
        self.command("check", folder, "--baseline", self.profile(program, "copy").folder, "-b", "copy_path calls=+0%")

    def test_one_that_may_have_run_unseen_does_not(self):
        program = self.compile("gated.c")
        hidden = self.profile(program, "copy", HPERF_EXCLUDE="copy_path").folder
        self.refused("check", hidden, "-b", "copy_path calls=0")
        folder = self.profile(program).folder
        self.assertIn("not built with -finstrument-functions", self.refused("check", folder, "-b", "unhooked calls=0"))
        self.compile("gated.c", "-O0")
        self.assertIn("has changed or gone", self.refused("check", folder, "-b", "copy_path calls=0"))

    def test_in_a_program_that_was_not_rebuilt(self):
        source = """#include <stdlib.h>
            void *volatile kept;
            __attribute__((noinline)) void *hands_on(void) { return malloc(8); }
            __attribute__((noinline)) void apart(void) { free(kept = malloc(8)); }
            static inline void inlined(void) { kept = malloc(8); }
            int main(int argc, char **argv) {
              if (argc > 1) apart(), inlined(), kept = hands_on();
            }"""
        for compiler in "gcc", "clang":
            program = self.build({"main.c": source}, "-O2", compiler=compiler, instrument=False)
            budgets = "-b", "apart allocs=0", "-b", "inlined allocs=0"
            self.assertEqual(self.values(self.profile(program).folder, *budgets), [("apart", 0), ("inlined", 0)])
            busy = self.profile(program, "all").folder
            self.assertEqual(self.values(busy, *budgets, status=1), [("apart", 1), ("inlined", 1)])
            self.assertIn("ends in a jump", self.refused("check", busy, "-b", "hands_on allocs=0"))


class Comments(GateTest):
    ENFORCED = [
        "// hperf: budget_allocs=0\nvoid @(void) {",
        "/* Handles one.\n   hperf: budget_allocs=0\n */\nvoid @(void) {",
        "/** Handles one. hperf: budget_allocs=0 */\nvoid\n@(void)\n{",
        "void @(void) {  // hperf: budget_allocs=0",
        "/* hperf: budget_allocs=0 */ void @(void) {",
        "//hperf:allocs = 0\n\n// A brace { and a semicolon;\n#if 1\n#endif\n__attribute__((cold)) void @(void) {",
        "/// HPERF : Budget-Allocs=0\nvoid @(void) {",
        "// @hperf budget_allocs=0\nvoid @(void) {",
        "// hperf: budget_calls=9\n//        budget_allocs=0\nvoid @(void) {",
        "// hperf: budget_allocs=0\nvoid @(void);\nvoid @(void) {",
        "void @(void);  // hperf: budget_allocs=0\nvoid @(void) {",
        "#define DEFINE(n) void n(void)\n// hperf: budget_allocs=0\nDEFINE(@) {",
    ]
    PROSE = ('// hperf: see the manual\n// Run hperf check --budget "f calls=1", with HPERF_TIMING=fast.\n'
             'const char *text = "// hperf: budget_calls=0", quote = \'"\';  // hperf::measure(x = 1)\n')

    def test_every_form_is_enforced(self):
        names = [f"form{number}" for number in range(len(self.ENFORCED))]
        source = "#include <stdlib.h>\nvoid *kept;\n" + "".join(
            head.replace("@hperf", "\0").replace("@", name).replace("\0", "@hperf") + "\n  kept = malloc(1);\n}\n"
            for name, head in zip(names, self.ENFORCED))
        source += self.PROSE + "int main(void) { " + "(); ".join(names) + "(); }\n"
        for compiler, text in ("gcc", source), ("clang", "\ufeff" + source.replace("\n", "\r\n")):
            folder = self.profile(self.build({"main.c": text}, compiler=compiler)).folder
            rows = json.loads(self.command("check", folder, "--json", status=1).stdout)["budgets"]
            self.assertEqual([(row["function"], row["value"]) for row in rows if row["breached"]],
                             [(name, 1) for name in names])

    def test_what_cannot_be_enforced_is_refused(self):
        folder = self.profile(self.build({"main.c": "void f(void) {}\nint main(void) {\n  f();\n}\n"})).folder
        for before, inside, after in (
                ("// hperf: budget_alocs=0\n", "", ""), ("// hperf: allocs < 1\n", "", ""),
                ("// hperf: budget_allocs\n", "", ""), ("// hperf: budget_allocs=0 or so\n", "", ""),
                ("// hperf: allocs=0\nint variable;\n", "", ""), ("// hperf: allocs=0\nvoid absent(void);\n", "", ""),
                ("", "  // hperf: allocs=0\n", ""), ("", "", "// hperf: allocs=0\n")):
            text = f"{before}void f(void) {{}}\nint main(void) {{\n{inside}  f();\n}}\n{after}"
            (self.work / "main.c").write_text(text)
            self.assertRegex(self.refused("check", folder, "-b", "calls=9"), r"main\.c:\d")

    def test_lines_that_have_moved_since_the_run(self):
        text = "// hperf: calls=1\nvoid once() {}\nvoid often() {}\nint main() { once(), often(), often(); }\n"
        folder = self.profile(self.build({"main.c": text})).folder
        (self.work / "main.c").write_text("\n" + text)
        self.assertEqual(self.values(folder), [("once", 1)])

    def test_above_declarations_in_a_header(self):
        files = {"include/shop/api.h": """#pragma once
                     namespace shop {
                     class Cart {
                      public:
                       // hperf: budget_calls=0
                       void add(int item, int count = 1);
                       void add();
                       // hperf: budget_calls=0
                       bool operator==(const Cart&) const;
                       // hperf: budget_calls=0
                       void clear();
                     };
                     struct Till { void add(int, int); };
                     }
                     // hperf: budget_calls=0
                     extern "C" void pay(void);""",
                 "include/free.h": "// hperf: budget_calls=0\nvoid give();\n",
                 "src/main.cpp": """#include <shop/api.h>
                     #include "free.h"
                     using namespace shop;
                     void Cart::add(int, int) {}
                     void Cart::add() {}
                     void Cart::clear() {}
                     bool Cart::operator==(const Cart&) const { return true; }
                     void Till::add(int, int) {}
                     void pay() {}
                     void give() {}
                     int main() {
                       Cart a;
                       a.add(1), a.add(2), a.add(), Till().add(1, 2), pay(), give();
                       return !(a == a);
                     }"""}
        (self.work / ".git").mkdir()
        for compiler in "gcc", "clang":
            program = self.build(files, f"-I{self.work}/include", main="src/main.cpp", compiler=compiler)
            self.assertCountEqual(self.values(self.profile(program).folder, status=1),
                                  [("shop::Cart::add", 2), ("shop::Cart::operator==", 1), ("shop::Cart::clear", 0),
                                   ("pay", 1), ("give", 1)])

    def test_overloads_that_a_declaration_does_not_tell_apart(self):
        text = "// hperf: calls=0\nvoid put(int);\nvoid put(int) {}\nvoid put(char) {}\nint main() { put('a'); }\n"
        folder = self.profile(self.build({"main.cpp": text}, main="main.cpp")).folder
        self.assertIn("put it above the definition", self.refused("check", folder))

    def test_a_namesake_in_another_file_is_not_meant(self):
        files = {"main.c": "static void step(void) {}\nint main(void) { step(); }\n",
                 "other.c": "// hperf: calls=0\nstatic void step(void) {}\nvoid other(void) { step(); }\n"}
        self.assertEqual(self.values(self.profile(self.build(files, self.work / "other.c")).folder), [("step", 0)])

    def test_a_lambda_or_a_macros_function_that_did_not_run(self):
        text = """#define TASK(name) void name##_task()
            // hperf: calls=0
            TASK(copy) {}
            int main(int argc, char**) {
              // hperf: calls=0
              auto retry = [] {};
              if (argc > 1) retry(), copy_task();
            }"""
        for compiler in "gcc", "clang":
            program = self.build({"main.cpp": text}, main="main.cpp", compiler=compiler)
            self.assertEqual([value for _, value in self.values(self.profile(program).folder)], [0, 0])
            self.assertEqual([value for _, value in self.values(self.profile(program, 1).folder, status=1)], [1, 1])

    def test_a_source_file_that_cannot_be_read(self):
        files = {"src/main.c": "#include <stdlib.h>\n// hperf: allocs=0\nint main(void) { free(malloc(1)); }\n"}
        for instrument in True, False:
            folder = self.profile(self.build(files, f"-ffile-prefix-map={self.work}=/nonexistent", main="src/main.c",
                                             instrument=instrument)).folder
            self.assertIn("/nonexistent/src/main.c", self.refused("check", folder, "-b", "leaks=0"))
            self.assertEqual(self.values(folder, "--source", ".", status=1), [("main", 1)])
            for flags in ["--no-source-budgets"], ["--ignore-source", "src/"]:
                self.command("check", folder, "-b", "leaks=0", *flags)


class Baselines(GateTest):
    def summary_of(self, folder, *flags):
        (self.work / "baseline.json").write_text(hperf("report", "--json", folder, *flags))
        return self.work / "baseline.json"

    def test_a_summary_gives_the_figures_of_its_run(self):
        folder = self.profile(self.compile("known_shape.cpp")).folder
        limits = "calls self allocs alloc-bytes leaks leaked-bytes peak-bytes cpu blocked".split()
        budgets = [f"{subject} {metric}=+0%" for subject in ("", "*") for metric in limits]
        budgets += [f"{name} total-allocs=+0% total-peak-bytes=+0% total=+0% p99=+0%"
                    for name in ("main", "fill_vector")]
        flags = [f"--budget={budget}" for budget in budgets]
        by_summary = hperf_json("check", folder, "--baseline", self.summary_of(folder), *flags)["budgets"]
        self.assertEqual(by_summary, hperf_json("check", folder, "--baseline", folder, *flags)["budgets"])
        self.assertEqual([row["baseline"] for row in by_summary], [row["value"] for row in by_summary])
        self.assertGreater(max(row["value"] for row in by_summary
                               if (row["function"], row["metric"]) == ("fill_vector", "allocs")), 0)

    def test_a_breach_names_the_functions_that_grew(self):
        program = self.compile("gated.c")
        before, after = self.profile(program).folder, self.profile(program, "copy").folder
        for baseline in before, self.summary_of(before):
            for budget in "allocs=+5%", "main total-allocs=+5%":
                done = self.command("check", after, "--baseline", baseline, "-b", budget, status=1)
                self.assertEqual(done.stdout.splitlines()[1], "      grew most: copy_path from 0 to 50")

    def test_a_summary_however_it_was_saved(self):
        folder = self.save(Trace().call("parse", 5))
        file = self.summary_of(folder)
        text = json.dumps(json.loads(file.read_text()), sort_keys=True, indent=4)
        check = "check", folder, "--baseline", file, "-b", "parse calls=+0%"
        for content in ("\ufeff" + text.replace("\n", "\r\n")).encode(), gzip.compress(text.encode()):
            file.write_bytes(content)
            self.assertIn("the baseline's 1", self.command(*check).stdout)
        for content, cause in ((text[:-9], "baseline.json"), ("[]", "neither a report nor"), ("", "baseline.json"),
                               (hperf("diff", "--json", folder, folder), "neither a report nor"),
                               (text.replace("as-baseline", "other"), "write it again")):
            file.write_text(content)
            self.assertIn(cause, self.refused(*check))

    def test_a_summary_that_does_not_fit_the_check(self):
        folder = self.save(Trace().call("parse", 5).enter("lose").alloc(8, 10).leave("lose"))
        check = "check", folder, "--baseline", "baseline.json"
        self.summary_of(folder, "--name", "parse")
        self.command(*check, "-b", "parse calls=+0% ", "-b", "calls=+0%")
        self.assertIn("not measured in the baseline", self.refused(*check, "-b", "lose calls=+0%"))
        self.assertIn("other options", self.refused(*check, "-b", "leaks=+0%", "--suppress", "lose"))
        self.summary_of(folder, "--suppress", "lose")
        self.assertIn("the baseline's 0", self.command(*check, "-b", "leaks=+0%", "--suppress", "lose").stdout)

    def test_of_several_runs_the_worst_count_and_the_median_time(self):
        def saved(calls, ns):
            trace = Trace()
            for _ in range(calls):
                trace.call("parse", ns)
            return self.save(trace)

        runs = saved(2, 100), saved(3, 9000), saved(2, 110)
        self.assertEqual(self.values(*runs, "-b", "parse calls=3 max=110"), [("parse", 3), ("parse", 110)])
        self.command("check", *runs, "-b", "parse calls=2", status=1)
        baselines = [f"--baseline={folder}" for folder in runs]
        self.command("check", saved(3, 120), *baselines, "-b", "parse calls=+0% max=+10%")
        self.command("check", saved(3, 130), *baselines, "-b", "parse max=+10%", status=1)

    def test_all_runs_of_a_folder(self):
        program = self.compile("gated.c")
        for arguments in ["copy"], []:
            self.command("record", "-o", "runs", program, *arguments)
        self.assertEqual(self.values("runs", "-b", "copy_path calls=0"), [("copy_path", 0)])
        self.assertEqual(self.values("runs", "--all-runs", "-b", "copy_path calls=0", status=1), [("copy_path", 50)])
        shutil.copytree(self.work / "runs", self.work / "copy")
        self.command("check", "runs", "--all-runs", "--baseline", "copy", "--max-growth", "0%")

    def test_a_wildcard_costs_no_more_than_reading(self):
        trace = Trace()
        for number in range(8000):
            trace.enter(f"handle_{number}").alloc(8, 1).free(8).leave(f"handle_{number}")
        folder = self.save(trace)

        def seconds(budget):
            before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            self.command("check", folder, "--baseline", folder, "-b", budget)
            return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before

        self.assertLess(seconds("handle_* calls=+0% allocs=+0% total-allocs=+0%"), 10 * seconds("calls=+0%") + 0.5)
