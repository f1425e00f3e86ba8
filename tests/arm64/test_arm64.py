import json
import re
import signal
import subprocess

from guest import CROSS_BUILD, GuestTest
from harness import HPERF, INSTRUMENT, PROGRAMS, ROOT, Profile


def multiplexed(profile):
    return {counter["multiplexed"] for report in profile.reports() for counter in report["process"]["counters"]}


def stack_that_allocated(report, size):
    sites, frames = report["heap"]["sites"], report["heap"]["frames"]
    frame, stack = sites["frame"][sites["alloc-bytes"].index(size)], []
    while frame >= 0:
        stack.append(report["functions"][frames["function"][frame]]["name"])
        frame = frames["parent"][frame]
    return stack


class MeasureTest(GuestTest):
    def test_counts_instructions_exactly(self):
        program = self.cross_compile("measure_loop.c", CROSS_BUILD / "libhperf-measure.a")
        for user_reads in True, False:
            with self.subTest(user_reads=user_reads):
                text = "\n".join(self.boot(program, user_reads=user_reads))
                summary = json.loads(text[text.index("{"):text.rindex("}") + 1])
                self.assertEqual(summary["instructions"], dict.fromkeys(("min", "max", "avg"), 2 * 0x100000 + 1))
                self.assertEqual((summary["unit"], summary["multiplexed"]), ("cycles", False))
                self.assertIsNone(summary["cache"])


class AgentTest(GuestTest):
    def test_counts_each_functions_instructions_exactly(self):
        program = self.cross_compile("known_counts.c", INSTRUMENT, "-Wl,-z,now")
        bodies = {"empty": 0, "tiny": 10, "medium": 10_000, "long_running": 20_000_000, "in_thread": 3_000_000,
                  "in_child": 700}
        for user_reads in True, False:
            with self.subTest(user_reads=user_reads):
                profile = self.profile(program, user_reads=user_reads, HPERF_COUNTERS="instructions,cycles")
                rows = profile.functions()
                counts = {name: row["counters"]["instructions"] for name, row in rows.items()}
                # What is left of an empty function is its `ret`, give or take the compiler's way of calling the hooks.
                frame = counts["empty"] / rows["empty"]["calls"]
                self.assertIn(frame, range(1, 5))
                self.assertEqual({name: counts[name] for name in bodies},
                                 {name: (body + frame) * rows[name]["calls"] for name, body in bodies.items()})
                self.assertEqual(counts["busy_caller"] - counts["light_caller"], 100 * 1000)
                self.assertAlmostEqual(counts["light_caller"] / 100, 100, delta=12)  # a few for each of three calls
                self.assertAlmostEqual(rows["long_running"]["ipc"], 1, places=2)
                self.assertEqual(multiplexed(profile), {False})

    def test_marks_counts_when_the_pmu_is_shared(self):
        profile = self.profile(self.cross_compile("rival.c", INSTRUMENT), HPERF_COUNTERS="instructions")
        self.assertEqual(multiplexed(profile), {True})
        self.assertIn(profile.functions()["spin"]["counters"]["instructions"], range(1, 95_000_000))

    def test_clock_unwinder_and_stack_repair(self):
        self.check_stacks(self.cross_compile("stacks.cpp", INSTRUMENT, "-fomit-frame-pointer"))

    def test_the_same_with_signed_return_addresses(self):
        self.cpu = "max,pauth-impdef=on,sve=off,sme=off"
        self.check_stacks(self.cross_compile("stacks.cpp", INSTRUMENT, "-mbranch-protection=standard"))

    def check_stacks(self, program):
        profile = self.profile(program, HPERF_COUNTERS="cpu-time")
        self.assertEqual(dict(profile.paths()), dict.fromkeys([
            "main", "main;allocate", "main;nap", "main;jumping", "main;jumping;before_jump",
            "main;jumping;before_jump;jump", "main;jumping;large_frame", "main;catching", "main;catching;fail",
            "main;catching;after", "main;signalling", "main;signalling;handle", "main;signalling;handle;after",
            "main;switching", "main;switching;after", "main;switching;task", "main;switching;task;large_frame"], 1))

        report, = profile.reports()
        self.assertEqual(report["process"]["clock"], "cntvct")
        nap = profile.functions()["nap"]
        self.assertAlmostEqual(nap["total-ns"], 55e6, delta=5e6)
        self.assertLess(nap["counters"]["cpu-time"], 2e6)

        self.assertEqual(stack_that_allocated(report, 1234), ["plain_inner", "plain_outer", "allocate"])
        in_handler = stack_that_allocated(report, 4321)
        self.assertEqual([in_handler[0], *in_handler[-2:]], ["plain_handler", "plain_raise", "signalling"], in_handler)

    def test_a_handler_is_moved_to_the_threads_stack_with_its_vector_registers(self):
        self.cpu = "max,pauth=off,sme=off"
        case = ROOT / "tests" / "cases" / "ordinary" / "handler-needs-its-stack" / "main.c"
        self.assertEqual(self.profile(self.cross_compile(case, INSTRUMENT)).paths()["main;work;handler"], 1)
        self.assertEqual((self.console.count("10 10, sees its caller: 1"), self.console.count("4.5 1")), (2, 2))

    def test_a_crash_keeps_its_signal_and_its_stack(self):
        report, = self.profile(self.cross_compile("stacks.cpp", INSTRUMENT), "crash",
                               status=int(signal.SIGSEGV)).reports()
        self.assertEqual(report["process"]["ending"]["signal"], "SIGSEGV")
        self.assertEqual([report["functions"][index]["name"] for index in report["thread"]["open"]], ["main", "crash"])


class LeanTest(GuestTest):
    def test_hooks_are_taken_out_under_threads_and_forks(self):
        """The first boot shows what the agent asks of the disassembler, and the second gets the host's answer."""
        program = self.cross_compile(PROGRAMS / "tiny_calls.c", INSTRUMENT, "-DREQUESTS=10")
        answer = self.work / "sites"
        self.collector = self.cross_compile("relayed_sites.c", f'-DANSWER="{answer}"')
        settings = {"HPERF_TIMING": "lean", "HPERF_EVENTS": 0, "sysctl.kernel.randomize_va_space": 0}

        recording, = self.record(program, **settings).iterdir()
        question = re.search(r"@sites (\d+) (\d+)", self.console).groups()
        answer.write_bytes(subprocess.check_output([HPERF, "sites", recording, *question]))
        self.assertEqual(Profile(recording.parent).functions()["tiny_tail"]["calls"], 50_000)

        profile = self.profile(program, "threads", **settings)
        self.assertIn("result 2873877824, writable code 0", self.console)
        rows = profile.functions()
        # Three threads run to their end while the fourth waits for the sites.
        for name, calls in {"tiny": 299_940, "tiny_tail": 300_000, "inlined": 599_940, "descend": 599_940}.items():
            self.assertLess(rows[name]["calls-at-least"], 0.85 * calls, name)
        self.assertEqual({path: calls for path, calls in profile.paths().items() if path.endswith(";cold")},
                         {"serve;request;cold": 40, "main;with_threads_and_forks;serve;request;cold": 20})
