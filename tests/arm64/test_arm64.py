import json
import signal

from guest import CROSS_BUILD, GuestTest
from harness import INSTRUMENT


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
                rows = self.profile(program, user_reads=user_reads, HPERF_COUNTERS="instructions").functions()
                counts = {name: row["counters"]["instructions"] for name, row in rows.items()}
                print(counts)
                self.assertEqual({name: counts[name] for name in bodies},
                                 {name: body * rows[name]["calls"] for name, body in bodies.items()})
                self.assertEqual(counts["busy_caller"] - counts["idle_caller"], 100 * 1000)

    def test_clock_unwinder_and_stack_repair(self):
        profile = self.profile(self.cross_compile("stacks.cpp", INSTRUMENT, "-fomit-frame-pointer"))
        self.assertEqual(dict(profile.paths()), dict.fromkeys([
            "main", "main;allocate", "main;nap", "main;jumping", "main;jumping;before_jump",
            "main;jumping;before_jump;jump", "main;jumping;large_frame", "main;catching", "main;catching;fail",
            "main;catching;after", "main;signalling", "main;signalling;handle", "main;signalling;handle;after"], 1))

        report, = profile.reports()
        self.assertEqual(report["process"]["clock"], "cntvct")
        self.assertAlmostEqual(profile.functions()["nap"]["total-ns"], 55e6, delta=5e6)

        sites, frames = report["heap"]["sites"], report["heap"]["frames"]
        frame, stack = sites["frame"][sites["alloc-bytes"].index(1234)], []
        while frame >= 0:
            stack.append(report["functions"][frames["function"][frame]]["name"])
            frame = frames["parent"][frame]
        self.assertEqual(stack, ["plain_inner", "plain_outer", "allocate"])

    def test_a_crash_keeps_its_signal_and_its_stack(self):
        report, = self.profile(self.cross_compile("stacks.cpp", INSTRUMENT), "crash",
                               status=int(signal.SIGSEGV)).reports()
        self.assertEqual(report["process"]["ending"]["signal"], "SIGSEGV")
        self.assertEqual([report["functions"][index]["name"] for index in report["thread"]["open"]], ["main", "crash"])
