"""Taking the hooks' cost out leaves times that can be true. Medians keep a busy machine from mattering."""

import random
from collections import Counter
from statistics import median

from harness import COMPILERS, sized
from reading import ReadingTest

SURELY_TIMEABLE_NS = 100
CLOCK_ERROR_NS = 20  # two of its steps, on some processors
TIMES = "self-ns", "total-ns", "min-ns", "max-ns", "p50-ns", "p90-ns", "p99-ns"


def holds(bounds, true_ns):
    """To within a tenth, since the truth is measured too."""
    return bool(bounds) and 0.9 * bounds[0] <= true_ns <= 1.1 * bounds[1]


class KnownPrograms(ReadingTest):
    def runs(self, count, source, *flags):
        program = self.compile(f"numbers/{source}", *flags)
        return [self.profile(program, HPERF_EVENTS=0) for _ in range(count)]

    def test_a_caller_of_many_tiny_functions_outlasts_its_long_callee(self):
        [profile] = self.runs(1, "tiny_calls_and_a_log.c")
        functions = profile.functions()
        puts = [row for name, row in functions.items() if name.startswith("put_")]
        self.assertEqual(len(puts), 12)
        for row in functions["write_log"], *puts:
            self.assertGreater(min(row["min-ns"], row["p50-ns"]), 4500, row["name"])
        self.assertNotIn("p50-range-ns", functions["write_log"])

    def test_work_that_overlaps_the_hooks_has_its_time_or_a_range_that_holds_it(self):
        right = 0
        for profile in self.runs(5, "checksum.c", "-O2"):
            plain_ns, row = median(map(int, profile.done.stdout.split())), profile.functions()["checksum"]
            right += holds(row.get("p50-range-ns"), plain_ns) or 0.7 < row["p50-ns"] / plain_ns < 1.5
        self.assertGreaterEqual(right, 3)

    def test_a_function_of_100_ns(self):
        ratios = []
        for profile in self.runs(9, "hundred_ns.c", "-O2", "-fno-tree-vectorize", "-falign-functions=64",
                                 "-falign-loops=64"):
            batches = [ns for path, ns in profile.paths("self-ns").items() if path.endswith(";digest")]
            ratios.append(median(batches) / median(map(int, profile.done.stdout.split())))
        self.assertAlmostEqual(median(ratios), 1, delta=sized(0.1, 0.05))

    def test_work_that_is_under_way_at_the_next_hook(self):
        """Without fences it reads as nothing, and the bystander may get its time."""
        for compiler, idle_batches, settings in [("gcc", 0, {}), ("gcc", 5, {}), ("clang", 5, {}),
                                                 ("gcc", 0, {"HPERF_COUNTERS": "cpu-time"})]:
            program = self.compile("numbers/slow_instructions.c", "-O2", compiler=compiler)
            runs = [self.profile(program, idle_batches, HPERF_EVENTS=0, **settings) for _ in range(5)]
            plain_ns = median(int(profile.done.stdout) for profile in runs)
            functions = [profile.functions() for profile in runs]
            for name, least, most in [("in_function", 0.85, 1.15), ("in_scope", 0.85, 1.4), ("bystander", 0, 0.3),
                                      ("in_labelled_scope", 0.85, 1.5), ("before_allocation", 0.85, 1.8)]:
                with self.subTest(name, compiler=compiler, idle_batches=idle_batches, **settings):
                    ratio = median(rows[name]["p50-ns"] for rows in functions) / plain_ns
                    self.assertTrue(least <= ratio <= most, ratio)

    def test_a_busy_wait_that_passes_in_hooks(self):
        row = self.runs(1, "busy_wait.cpp")[0].functions()["back_off"]
        self.assertTrue(holds(row.get("p50-range-ns"), 5000) or 4500 < row["p50-ns"] < 7000, row)
        self.assertNotIn("too-short", row)

    def test_the_overhead_leaves_out_pre_emption(self):
        [profile] = self.runs(1, "crowded_cpu.c")
        cpu_ns = int(profile.done.stdout)
        self.assertTrue(cpu_ns / 50 < profile.summary()["overhead-ns"] < cpu_ns * 1.05)


class GeneratedProgram:
    """A random tree of functions, from empty to slow, some of them inlined, below a recursion."""

    def __init__(self, seed, size=24):
        pick = random.Random(seed)
        self.caller, self.calls_a_call, calls = {}, {}, [20]
        for function in range(1, size):
            caller = self.caller[function] = pick.randrange(function)
            self.calls_a_call[function] = pick.choice([n for n in (1, 1, 2, 30, 1000) if n * calls[caller] < 50_000])
            calls.append(calls[caller] * self.calls_a_call[function])
        self.source = "#include <stdlib.h>\nvolatile unsigned long state;\nvoid* volatile block;\n"
        for function in reversed(range(size)):
            steps = pick.choice([0, 0, 3, 30, 100] + [3000] * (calls[function] < 2000))
            body = [f"for (int i = 0; i < {steps}; i++) state = state * 3 + 1;",
                    "free(block = malloc(8));" * (pick.random() < 0.2),
                    *(f"for (int i = 0; i < {self.calls_a_call[callee]}; i++) f{callee}();"
                      for callee, caller in self.caller.items() if caller == function)]
            pick.shuffle(body)
            how = pick.choice(["static inline __attribute__((always_inline))", "__attribute__((noinline))"])
            self.source += f"{how} void f{function}(void) {{ {' '.join(body)} }}\n"
        # Half of the programs recurse along enough paths to be folded.
        self.source += f"""
            void descend(int depth);
            void left(int depth) {{ descend(depth); }}
            void right(int depth) {{ descend(depth); }}
            void descend(int depth) {{
              static int leaves;
              if (depth > 0) left(depth - 1), right(depth - 1);
              else if (++leaves % {200 if seed % 2 else 1} == 0) f0();
            }}
            int main(void) {{ descend({12 if seed % 2 else 4}); }}"""


class GeneratedPrograms(ReadingTest):
    def test_no_time_is_below_its_callees_or_above_its_raw_time(self):
        for seed in range(sized(8, 48)):
            generated = GeneratedProgram(seed)
            (self.work / "generated.c").write_text(generated.source)
            program = self.compile(self.work / "generated.c", compiler=list(COMPILERS)[seed // 2 % 2])
            with self.subTest(seed=seed):
                profile = self.profile(program, HPERF_EVENTS=(0, 2000)[seed // 4 % 2])
                self.check_paths(profile.reports()[0]["tree"])
                self.check_functions(profile.functions(), profile.functions("--raw"))
                self.check_callers(generated, profile.functions())

    def check_paths(self, tree):
        in_callees = Counter()
        for parent, total_ns in zip(tree["parent"], tree["total-ns"]):
            in_callees[parent] += total_ns
        for row, total_ns in enumerate(tree["total-ns"]):
            self.assertTrue(in_callees[row] <= total_ns <= tree["raw-total-ns"][row], row)
            self.assertTrue(0 <= tree["self-ns"][row] <= tree["raw-self-ns"][row], row)

    def check_functions(self, corrected, raw):
        for name, row in corrected.items():
            if not row["calls"]:
                continue
            for key in TIMES:
                self.assertTrue(0 <= row[key] <= raw[name][key], (key, row, raw[name]))
            in_order = [row[key] for key in ("min-ns", "p50-ns", "p90-ns", "p99-ns", "max-ns", "total-ns")]
            self.assertEqual(in_order, sorted(in_order), name)
            self.assertLessEqual(row["self-ns"], row["total-ns"], name)
            for time in "p50", "total":
                low, high = row.get(f"{time}-range-ns", (0, row[f"{time}-ns"]))
                self.assertTrue(low <= row[f"{time}-ns"] <= high, row)

    def check_callers(self, generated, functions):
        chain = [functions[name]["total-ns"] for name in ("f0", "descend", "main")]
        self.assertEqual(chain, sorted(chain))
        for callee, caller in generated.caller.items():
            inner, outer = functions[f"f{callee}"], functions[f"f{caller}"]
            self.assertGreaterEqual(outer["total-ns"], inner["total-ns"], (outer, inner))
            if inner["min-ns"] < SURELY_TIMEABLE_NS or "total-range-ns" in inner:
                continue
            # Each call of the caller holds that many of the callee's.
            least_ns = (inner["min-ns"] - CLOCK_ERROR_NS) * generated.calls_a_call[callee]
            self.assertGreaterEqual(outer["min-ns"], least_ns, (outer, inner))
            self.assertGreaterEqual(outer["p50-ns"], least_ns, (outer, inner))
            self.assertGreaterEqual(outer["max-ns"], inner["max-ns"] - CLOCK_ERROR_NS, (outer, inner))
