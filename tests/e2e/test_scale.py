"""Memory and the size of reports stay bounded, and counts exact, as a run grows."""

import re
import shutil
from dataclasses import dataclass

import schema
from harness import AGENT, HPERF, WORKLOADS, Profile, ProfilingTest, hperf, run, sized

MB = 2**20


@dataclass
class Cost:
    profile: Profile
    agent: int  # resident bytes added to the program
    collector: int
    reports: int


class Scale(ProfilingTest):
    def peak_memory(self, *argv):
        done = run(["time", "--format=%M", *argv], timeout=600)
        self.assertEqual(done.returncode, 0, done.stderr)
        return int(done.stderr.split()[-1]) * 1024

    def cost_of(self, *argv):
        """An agent without its collector leaves the recording, so that each can be measured alone."""
        agent, out = shutil.copy(AGENT, self.work), self.work / "-".join(["out", *map(str, argv[1:])])
        added = self.peak_memory("env", f"LD_PRELOAD={agent}", f"HPERF_OUTPUT={out}", *argv) - self.peak_memory(*argv)
        collector = self.peak_memory(HPERF, "collect", *out.iterdir())
        for path in out.iterdir():
            schema.validate_file(path)
        cost = Cost(Profile(out), added, collector, sum(file.stat().st_size for file in out.iterdir()))
        print(argv[0].name, *argv[1:], f"in MiB: agent {added / MB:.1f}, collector {collector / MB:.1f},",
              f"reports {cost.reports / MB:.1f}")
        return cost

    def check_within_512_mb(self, cost):
        self.assertLess(cost.agent + cost.collector, 512 * MB)
        self.assertLess(cost.reports, 512 * MB)

    def test_short_threads(self):
        threads = sized(400, 10_000)
        cost = self.cost_of(self.compile("grows.c"), "threads", threads)
        self.check_within_512_mb(cost)
        self.assertLess(cost.agent, sized(16, 64) * MB)  # the search for leaks reads each thread's sites
        self.assertEqual(len(cost.profile.files()), threads + 1)
        task = cost.profile.functions()["task"]
        self.assertEqual((task["calls"], task["allocs"]), (200 * threads, 200 * threads))

    def test_distinct_paths(self):
        paths = sized(2_000_000, 20_000_000)
        cost = self.cost_of(self.compile("grows.c"), "paths", paths)
        self.check_within_512_mb(cost)
        functions = cost.profile.functions()
        self.assertEqual(functions["left"]["calls"] + functions["right"]["calls"], paths)
        self.assertLessEqual(functions["left"]["total-ns"], functions["main"]["total-ns"])

    def test_past_the_limit_on_paths_each_function_keeps_its_calls_and_direct_callers(self):
        """Without recursion nothing can be folded. Each function of a level calls both of the next."""
        levels = 21
        source = self.work / "levels.c"
        calls = [f"left{level}(); right{level}();" for level in range(levels)] + [""]
        definitions = [f"void {side}{level}(void) {{ {calls[level + 1]} }}"
                       for level in reversed(range(levels)) for side in ("left", "right")]
        source.write_text("\n".join([*definitions, f"int main(void) {{ {calls[0]} }}"]))
        cost = self.cost_of(self.compile(source))
        self.assertLess(max(cost.agent, cost.collector, cost.reports), 384 * MB)
        functions = cost.profile.functions()
        self.assertEqual([functions[f"left{level}"]["calls"] for level in range(levels)],
                         [2**level for level in range(levels)])
        self.assertIn("[paths not kept]", cost.profile.files()[0].read_text())
        callers = re.findall(r"([\d,]+)  (\w+)  levels", hperf("report", cost.profile.folder, "--function", "left20"))
        self.assertEqual(sorted(callers[-2:]), [("524,288", "left19"), ("524,288", "right19")])

    def test_live_blocks_take_at_most_32_bytes_each_and_the_search_16_more(self):
        blocks = sized(2_000_000, 10_000_000)
        cost = self.cost_of(self.compile("grows.c", instrument=False), "blocks", blocks)
        self.assertLessEqual(cost.agent, (32 + 16) * blocks + sized(12 * MB, 0))  # few do not hide the timeline
        self.assertEqual(cost.profile.functions()["keep_blocks"]["leaks"], blocks)

    def check_ten_times_the_rounds(self, program, rounds):
        short, long = self.cost_of(program, rounds), self.cost_of(program, 10 * rounds)
        self.assertLess(long.agent, short.agent + MB)
        self.assertAlmostEqual(long.reports / short.reports, 1, delta=0.1)
        self.assertLess(long.reports, 40 * MB)
        return long.profile.functions()

    def test_ten_times_the_calls_cost_the_same(self):
        rounds = sized(200_000, 16_000_000)
        functions = self.check_ten_times_the_rounds(self.compile(WORKLOADS / "calls.c", "-O2"), rounds)
        self.assertEqual((functions["step"]["calls"], functions["leaf"]["calls"]), (10 * rounds, 20 * rounds))

    def test_ten_times_the_allocations_cost_the_same(self):
        rounds = sized(300_000, 6_000_000)
        functions = self.check_ten_times_the_rounds(self.compile(WORKLOADS / "churn.c", instrument=False), rounds)
        self.assertEqual((functions["churn"]["allocs"], functions["churn"]["leaks"]), (10 * rounds, 0))
