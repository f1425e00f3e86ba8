"""What a report advises follows from its own data, and taking the advice does what it promised."""

import re
import shlex

from harness import COMPILERS, PROGRAMS, hperf
from reading import ReadingTest

STEPS = PROGRAMS / "numbers" / "next_steps.c"


def line_of(text):
    return next(number for number, line in enumerate(STEPS.read_text().splitlines(), 1) if text in line)


class NextStep(ReadingTest):
    def step(self, mode, *flags, instrument, **settings):
        folder = self.profile(self.compile(STEPS, instrument=instrument), mode, **settings).folder
        last = hperf("report", folder, *flags).splitlines()[-1]
        self.assertRegex(last, "^Next: ")
        if command := re.match("Next: `hperf (.*?)`", last):
            self.assertIn(str(folder), command[1])
            hperf(*shlex.split(command[1]))
        return last

    def test_a_plain_program_leads_to_its_lines_and_then_to_a_rebuild(self):
        self.assertRegex(self.step("compute", instrument=False), "hperf report --lines.* where in compute")
        self.assertIn("hperf suggest", self.step("compute", "--lines", instrument=False))

    def test_waiting(self):
        self.assertIn("hperf waits", self.step("nap", instrument=False))

    def test_allocations(self):
        self.assertRegex(self.step("allocate", instrument=False), "hperf heap.* 300,000 allocations")

    def test_a_slow_tail(self):
        self.assertIn("hperf slow serve", self.step("serve", instrument=True))

    def test_a_brief_run(self):
        self.assertIn("longer run", self.step("calls", instrument=False))

    def test_costly_hooks_lead_to_lean_timing_in_every_view(self):
        for flags in [], ["--tree"], ["--threads"], ["--function", "tiny"]:
            self.assertIn("HPERF_TIMING=lean", self.step("tiny", *flags, instrument=True))
        self.assertNotIn("lean", self.step("tiny", instrument=True, HPERF_TIMING="lean"))


class Overhead(ReadingTest):
    def test_lean_timing_is_announced_with_its_cost_and_spares_the_calls(self):
        program = self.compile(STEPS)
        exact, lean = self.profile(program, "tiny").summary(), self.profile(program, "tiny", HPERF_TIMING="lean")
        self.assertRegex(" ".join(exact["notes"]), r"HPERF_TIMING=lean .* should leave about [\d.]+ [mu]s")
        self.assertLess(lean.functions()["tiny"]["calls-at-least"], 100_000)

    def test_idle_threads_silence_neither_the_warning_nor_suggest(self):
        profile = self.profile(self.compile("numbers/idle_threads.c"), 100)
        self.assertIn("times are rough", " ".join(profile.summary()["notes"]))
        self.assertIn("next_digit", hperf("suggest", profile.folder, "--flags", "gcc"))


class CallLines(ReadingTest):
    def callers(self, profile, function):
        return hperf("report", profile.folder, "--function", function).partition("called by\n")[2].splitlines()[0]

    def test_of_instrumented_calls(self):
        for compiler in COMPILERS:
            profile = self.profile(self.compile(STEPS, compiler=compiler), "calls")
            self.assertRegex(self.callers(profile, "tiny"),
                             f"call_twice +next_steps.c:{line_of('first call')}, {line_of('second call')}$")
            self.assertRegex(self.callers(profile, "inlined"), f"call_twice +next_steps.c:{line_of('  inlined();')}$")

    def test_of_sampled_calls(self):
        profile = self.profile(self.compile(STEPS, instrument=False), "compute")
        self.assertRegex(self.callers(profile, "compute"), f"main +next_steps.c:{line_of('call of compute')}$")


class Suggest(ReadingTest):
    def rebuilt(self, profile, *sources):
        flags = hperf("suggest", profile.folder, "--flags", "gcc").split()
        return self.profile(self.compile(*sources, *flags, instrument=False))

    def test_a_heavy_lambda_keeps_its_hooks(self):
        before = self.profile(self.compile("numbers/heavy_lambda.cpp"))
        self.assertRegex(hperf("suggest", before.folder), r"\barea\b")
        after = self.rebuilt(before, "numbers/heavy_lambda.cpp").functions()
        self.assertEqual([row["calls"] for name, row in after.items() if "lambda" in name], [10])

    def test_the_arguments_of_hperf_instrument(self):
        folder = self.profile(self.compile(STEPS), "tiny").folder
        self.assertEqual(hperf("suggest", folder, "--flags", "cmake"), "EXCLUDE_FUNCTIONS tiny\n")
        self.assertIn("hperf_instrument(TARGET EXCLUDE_FUNCTIONS tiny)", hperf("suggest", folder))

    def test_a_sampled_run_names_the_files_worth_exact_calls(self):
        sources = {"main.c": "void solve(void), parse(void), report(void); int main() { parse(); solve(); report(); }",
                   "solve.c": """#include <time.h>
                                 void solve(void) {
                                   while (clock() < 200000) for (volatile int i = 0; i < 9999;) i++;
                                 }""",
                   "parse.c": "void parse(void) {}",
                   "ve.c": "void report(void) {}"}  # gcc finds this name within that of solve.c.
        for name, text in sources.items():
            (self.work / name).write_text(text)
        files = [self.work / name for name in sources]
        plain = self.profile(self.compile(*files, instrument=False))
        worthy = hperf("suggest", plain.folder).partition("With clang")[0]
        self.assertEqual(set(re.findall(r"(?m)/(\w+\.c)$", worthy)), {"main.c", "solve.c"})
        self.assertEqual(self.rebuilt(plain, *files).paths(), {"main": 1, "main;solve": 1})
