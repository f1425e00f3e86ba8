"""--since counts only what happened after a snapshot."""

import gzip
import json

from harness import COMPILERS, Profile, hperf, sized
from reading import by_name, hperf_json
from serving import ServerTest


class Since(ServerTest):
    def test_counts_and_latencies_are_of_the_later_calls_alone(self):
        for compiler in COMPILERS:
            with self.subTest(compiler):
                server = self.server(compiler)
                server.ask("work 70", "take 5", "blink 1000", "visit 3")
                first = server.snapshot()
                server.ask("work 30", "take 2", "nap 3", "visit 2")
                second = server.snapshot()
                server.ask("blink 50", "give 7")
                profile = server.finish()

                between = Profile(second).functions("--since", first)
                self.assertEqual([between[name]["calls"] for name in ("work", "nap", "visit")], [30, 3, 2])
                self.assertEqual([between["take"][key] for key in ("allocs", "alloc-bytes", "leaks", "peak-bytes")],
                                 [2, 2000, 2, None])
                self.assertGreater(between["nap"]["p50-ns"], 45e6)
                after = profile.functions("--since", second)
                self.assertEqual([after[name]["calls"] for name in ("nap", "work", "take")], [50, 0, 0])
                self.assertLess(after["nap"]["p50-ns"], 1e6)
                self.assertEqual(profile.functions()["nap"]["calls"], 1053)

    def test_waits_and_samples_of_a_program_that_was_not_rebuilt(self):
        server = self.server(instrument=False)
        server.ask("work 3000", "contend", "nap 2")
        snapshot = server.snapshot()
        server.ask("nap 3")
        profile = server.finish()
        waits = hperf_json("waits", profile.folder, "--since", snapshot)["waits"]
        self.assertEqual([(wait["function"], wait["count"]) for wait in waits if wait["kind"] in ("sleep", "lock")],
                         [("nap", 3)])
        self.assertGreater(profile.functions()["work"]["samples"], 0)
        self.assertEqual(profile.functions("--since", snapshot)["work"]["samples"], 0)
        self.assertLess(profile.summary("--since", snapshot)["cpu"]["ns"], profile.summary()["cpu"]["ns"] / 2)

    def test_mappings_are_subtracted_and_what_has_no_time_is_missing(self):
        server = self.server()
        server.ask("map 3", "lose 5")
        snapshot = server.snapshot()
        server.ask("map 2", "lose 1")
        profile = server.finish()
        self.assertGreater(profile.summary()["heap"]["lost-bytes"], 0)
        since = profile.summary("--since", snapshot)
        functions = by_name(since["functions"])
        self.assertEqual((functions["map"]["mapped-bytes"], since["mapped"]),
                         (2 << 20, {"peak-bytes": None, "live-bytes": 2 << 20}))
        self.assertEqual([functions["lose"][key] for key in ("leaked-bytes", "lost-bytes")], [100, None])
        self.assertEqual((since["heap"]["lost-bytes"], since["resident"]), (None, None))

    def test_timelines_and_pages_start_at_the_snapshot(self):
        server = self.server()
        server.ask("work 70", "nap")
        snapshot = server.snapshot()
        server.ask("work 30")
        since = (server.finish().folder, "--since", snapshot)
        events = json.loads(hperf("export", *since, "--format", "chrome"))["traceEvents"]
        self.assertEqual([sum(event["name"] == name and event["ph"] in "BX" for event in events)
                          for name in ("work", "nap_long")], [30, 0])
        self.assertIn("main;serve;work 30\n", hperf("export", *since, "--format", "folded", "--metric", "calls"))
        self.assertRegex(hperf("slow", "work", *since), r"\b30 calls")
        self.assertRegex(hperf("report", *since), "Since +a snapshot after")
        hperf("view", *since, "-o", self.work / "page.html")
        self.assertIn("<html", (self.work / "page.html").read_text())

    def test_later_processes_count_in_full(self):
        server = self.server()
        server.ask("work 7")
        snapshot = server.snapshot()
        server.ask("work 1", "exec", "work 2", "fork", "work 4")
        self.assertEqual(server.finish().functions("--since", snapshot)["work"]["calls"], 7)

    def test_threads_that_were_summed_meanwhile_count_once(self):
        server = self.server(HPERF_EVENTS=0)
        server.ask(f"visit {sized(200, 10_500)}")
        snapshot = server.snapshot()
        server.ask("visit 10300")
        visit = server.finish().functions("--since", snapshot)["visit"]
        self.assertEqual((visit["calls"], visit["allocs"]), (10300, 10300))

    def test_snapshots_that_do_not_fit_are_refused(self):
        server, other = self.server(), self.server(compiler="clang")
        server.ask("visit")
        first, second, foreign = server.snapshot(), server.snapshot(), other.snapshot()
        folder = server.finish().folder
        for run, snapshots, words in [(first, [second], "swap the two"), (folder, [foreign], "another run"),
                                      (folder, [folder], "not of a snapshot"), (folder, [first, second], "only one"),
                                      (folder, [next(first.iterdir())], "lacks the reports of 1 thread"),
                                      (folder, ["missing"], "missing")]:
            with self.subTest(words):
                self.assertIn(words, self.refused("report", run, *(f"--since={path}" for path in snapshots)))


class Compressed(ServerTest):
    def test_reports_and_snapshots_are_gzip_and_read_as_before(self):
        server = self.server(HPERF_COMPRESS="on")
        server.ask("blink 5000")
        snapshot = server.snapshot()
        server.ask("blink 5")
        profile = server.finish()
        for folder in snapshot, profile.folder:
            [file] = [path for path in folder.iterdir() if path.is_file()]
            self.assertEqual(file.suffixes[-3:], [".hperf", ".json", ".gz"])
            text = gzip.decompress(file.read_bytes())
            self.assertEqual(json.loads(text)["filetype"], "hperf-report")
            self.assertLess(file.stat().st_size, len(text) / 10)
        self.assertEqual([profile.functions(*flags)["nap"]["calls"] for flags in ([], ["--since", snapshot])],
                         [5005, 5])

    def test_a_killed_process_is_compressed_too(self):
        server = self.server(HPERF_COMPRESS="on")
        server.ask("work 3")
        server.process.kill()
        server.process.wait()
        self.assertEqual(by_name(hperf_json("report", server.folder)["functions"])["work"]["calls"], 3)
        self.assertEqual([path.suffix for path in server.folder.iterdir()], [".gz"])
