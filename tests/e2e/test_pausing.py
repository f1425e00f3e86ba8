"""`hperf pause`, `hperf resume` and HPERF_START=paused."""

import os
import shutil
import time
import unittest

from harness import COMPILERS, HPERF, WORKLOADS, hperf, run
from reading import hperf_json
from serving import ServerTest, wait_for


def figures(row, *keys):
    return [row[key] for key in keys]


class Pausing(ServerTest):
    def test_only_what_happens_while_recording_counts(self):
        for compiler, timing in zip(COMPILERS, ["exact", "fast"]):
            with self.subTest(compiler):
                server = self.server(compiler, HPERF_START="paused", HPERF_TIMING=timing)
                server.ask("work 100", "visit 2")
                server.resume()
                server.ask("work 20", "visit 3")
                server.pause()
                server.pause()
                server.ask("work 300", "visit 4")
                server.resume()
                server.resume()
                server.ask("work 4")
                profile = server.finish()
                profile.reports()
                functions = profile.functions()
                self.assertEqual(profile.paths()["main;serve;work"], 24)
                self.assertEqual(figures(functions["visit"], "calls", "allocs"), [3, 3])
                self.assertIn("paused", " ".join(profile.summary()["notes"]))

    def test_no_block_that_crosses_a_pause_is_a_false_leak(self):
        for allocator in "", "libjemalloc.so.2", "libtcmalloc_minimal.so.4":
            with self.subTest(allocator):
                server = self.server(allocator=allocator, HPERF_START="paused")
                server.ask("take 4")
                server.resume()
                server.ask("give 3", "take 10")
                server.pause()
                server.ask("resize", "give 8", "take 5")
                server.resume()
                server.ask("give 5")
                functions = server.finish().functions()
                self.assertEqual(figures(functions["take"], "allocs", "leaks", "leaked-bytes"), [10, 2, 2000])
                self.assertNotIn("resize", functions)

    def test_paths_are_right_after_calls_began_or_ended_in_a_pause(self):
        for compiler in COMPILERS:
            with self.subTest(compiler):
                server = self.server(compiler)
                server.ask("nest", "work 1")
                server.pause()
                server.ask("leave")
                server.resume()
                server.ask("work 2")
                server.pause()
                server.ask("nest", "nest")
                server.resume()
                server.ask("work 4", "leave", "leave", "work 8")
                profile = server.finish()
                profile.reports()
                calls = {path: count for path, count in profile.paths().items() if path.endswith(";work")}
                self.assertEqual(calls.pop("main;serve;work"), 10)
                self.assertEqual(sum(calls.values()), 5)
                self.assertTrue(all(path.startswith("main;serve;nest;") for path in calls), calls)

    def test_a_pause_is_in_no_time(self):
        began = time.monotonic_ns()
        server = self.server()
        server.pause()
        paused = time.monotonic_ns()
        server.ask("work 5000", "nap 4", "contend")
        pause_ns = time.monotonic_ns() - paused
        server.resume()
        server.ask("nap")
        profile = server.finish()
        recorded_ns = time.monotonic_ns() - began - pause_ns
        functions = profile.functions()
        self.assertNotIn("work", functions)
        self.assertTrue(50e6 <= functions["main"]["total-ns"] <= recorded_ns)
        self.assertLess(profile.summary()["cpu"]["ns"], 50e6)
        waits = hperf_json("waits", profile.folder)["waits"]
        self.assertEqual([(wait["kind"], wait["count"]) for wait in waits if wait["kind"] != "io"], [("sleep", 1)])
        self.assertLessEqual(sum(wait["total-ns"] for wait in waits), recorded_ns)

    def test_a_wait_that_began_in_a_pause_is_seen_after_it(self):
        server = self.server(HPERF_START="paused")
        server.ask("stall")
        server.resume()

        def waits():
            return [(wait["function"], wait["object"]) for wait in hperf_json("waits", server.snapshot())["waits"]]

        wait_for(waits, lambda found: ("read_table", "table_lock") in found)

    def test_switching_under_load_harms_neither_program_nor_recording(self):
        server = self.server()
        server.ask("spin 3")
        for _ in range(10):
            server.pause()
            server.ask("visit 3")
            server.resume()
            server.ask("visit 2")
        profile = server.finish()
        profile.reports()
        functions = profile.functions()
        self.assertEqual(functions["visit"]["calls"], 20)
        self.assertLessEqual(functions["spin"]["leaks"], 3)
        self.assertEqual([path for path in profile.paths() if path.endswith("work")], ["spin;work"])

    def test_a_fork_starts_as_its_parent_is_and_is_controlled_alone(self):
        server = self.server()
        parent = server.pid
        server.pause()
        server.ask("fork", "work 1")
        hperf("resume", parent)
        server.ask("work 2")
        server.resume()
        hperf("pause", parent)
        server.ask("work 4")
        self.assertEqual(server.finish().functions()["work"]["calls"], 4)

    def test_a_process_that_is_never_resumed_has_an_empty_report(self):
        program = self.compile(WORKLOADS / "churn.c")
        profile = self.profile(program, 1000, HPERF_START="paused")
        self.assertEqual((profile.done.returncode, profile.done.stdout), (0, run([program, 1000]).stdout))
        self.assertEqual(profile.summary()["functions"], [])

    def test_processes_that_cannot_be_controlled(self):
        server = self.server()
        self.assertIn("has no recording", self.refused("pause", os.getpid(), server.pid))
        server.ask("work 1")
        self.assertNotIn("work", server.finish().functions())
        self.assertIn("does not exist", self.refused("resume", server.pid))

    @unittest.skipUnless(os.geteuid() == 0, "only root can be another user")
    def test_another_user_cannot_pause(self):
        self.work.chmod(0o755)
        server = self.server()
        within_reach = shutil.copy(HPERF, self.work)  # the build may lie in a private folder
        done = run([within_reach, "pause", server.pid], user=65534, group=65534)
        self.assertEqual(done.returncode, 2)
        self.assertIn("another user", done.stderr)
        server.ask("work 1")
        self.assertEqual(server.finish().functions()["work"]["calls"], 1)
