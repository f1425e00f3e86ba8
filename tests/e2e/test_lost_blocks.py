"""The search for lost blocks at a process's end: what it finds, and that it never harms the program."""

import json
import mmap
import signal

from harness import CHECKED_AGENT, COMPILERS, HPERF, ProfilingTest, hperf, run

CANNOT_RUN_HERE = 77


class LostBlocks(ProfilingTest):
    def build(self, source, *flags, **options):
        return self.compile(f"memory/{source}", *flags, **options)

    def lost(self, profile):
        """Without the runtime's own: tcmalloc loses 8 bytes as it starts."""
        return json.loads(hperf("heap", profile.folder, "--json"))["heap"]["lost-bytes"]

    def test_lost_blocks_are_told_from_kept_ones(self):
        for compiler in COMPILERS:
            for instrument in False, True:
                with self.subTest(compiler=compiler, instrument=instrument):
                    program = self.build("lost_or_kept.c", "-O0", compiler=compiler, instrument=instrument)
                    profile = self.profile(program)
                    heap = profile.summary()["heap"]
                    self.assertEqual([heap[key] for key in ("leaked-bytes", "lost-bytes", "lost-blocks")],
                                     [334500, 10000, 20])
                    functions = profile.functions()
                    self.assertEqual([functions[name]["lost-bytes"] for name in ("drop_request", "push")], [10000, 0])
        self.assertRegex(hperf("heap", profile.folder),
                         r"^Lost.*: 9.77 KiB in 20 blocks\n +6.84 KiB .* 10 blocks +drop_request +lost_or_kept.c:24\n"
                         r"(.*\n)*Kept to the end: 317 KiB in 5,002 blocks\n.* 5,000 blocks +push")
        self.assertIn("9.77 KiB lost and 317 KiB kept to the end", hperf("report", profile.folder))
        for flags, status in ([], 1), (["--suppress", "drop_request"], 0):
            done = run([HPERF, "check", profile.folder, "--budget", "lost-bytes=0", *flags])
            self.assertEqual(done.returncode, status)

    def check_ways(self, source, statuses):
        """Each way loses 1,000 bytes."""
        programs = [self.build(source, instrument=False), self.build(source, compiler="clang")]
        for way, status in statuses.items():
            for program, settings in zip(programs, ({}, {"LD_PRELOAD": CHECKED_AGENT, "HPERF_EVENTS": 100})):
                with self.subTest(way=way, program=program.name):
                    profile = self.profile(program, way, **settings)
                    if profile.done.returncode == CANNOT_RUN_HERE:
                        self.skipTest("the kernel lacks this kind of memory")
                    self.assertEqual(profile.done.returncode, status, profile.done.stderr)
                    self.assertEqual(self.lost(profile), 1000)

    def test_however_the_process_ends(self):
        ways = """by_exit by_quick_exit by_underscore_exit by_exit_group by_errx by_exec after_failed_exec by_return
                  running_threads ended_threads reused_own_stack threads_exit_at_once main_ends_first
                  fiber_within_stack"""
        self.check_ways("endings.c", dict.fromkeys(ways.split(), 0) | {"by_signal": -signal.SIGTERM})

    def test_wherever_the_pointers_are(self):
        ways = """mappings protected_pages guard_region truncated_file unserved_faults huge_reservations
                  tagged_and_empty spare_bytes ring freed_holders beside_the_top unrecorded_holder inherited_holder
                  pool other_user busy_addresses damaged_heap long_list"""
        self.check_ways("places.c", dict.fromkeys(ways.split(), 0))

    def test_with_other_allocators(self):
        for library in "jemalloc", "tcmalloc_minimal", "mimalloc":
            program = self.build("places.c", f"-l{library}", instrument=False)
            for way in "mappings", "ring", "freed_holders", "spare_bytes":
                with self.subTest(library=library, way=way):
                    self.assertEqual(self.lost(self.profile(program, way)), 1000)
            with self.subTest(library=library):
                self.assertIsNone(self.lost(self.profile(program, "unrecorded_holder")))

    def test_a_process_that_was_not_searched_has_no_figure(self):
        program = self.build("endings.c", instrument=False)
        for way, reason in ("by_sigkill", "it was killed"), ("unstoppable_thread", "threads could not be stopped"):
            with self.subTest(way):
                profile = self.profile(program, way)
                self.assertIsNone(self.lost(profile))
                self.assertIsNone(profile.functions()["drop"]["lost-bytes"])
                self.assertIn(reason, hperf("heap", profile.folder))
                self.assertEqual(run([HPERF, "check", profile.folder, "--budget", "lost-bytes=1MiB"]).returncode, 2)

    def test_a_peak_of_one_process_is_not_set_beside_the_leaks_of_all(self):
        profile = self.profile(self.build("places.c"), "inherited_holder")
        self.assertRegex(hperf("report", profile.folder), r"largest process's peak, .* by all processes together")
        self.assertRegex(hperf("heap", profile.folder), r"^Lost.* in all processes together: (.*\n)*Peak: .* in places")

    def test_a_suppression_matches_frames_that_are_not_instrumented(self):
        library = self.build("registry.c", "-shared", "-fPIC", instrument=False, name="libregistry.so")
        for compiler in COMPILERS:
            profile = self.profile(self.build("uses_registry.c", library, compiler=compiler))
            for pattern, left in ("^registry_load$", 5), ("^cache_load$", 5), ("/registry.c", 1), ("libregistry.so", 1):
                heap = json.loads(hperf("heap", profile.folder, "--json", "--suppress", pattern))["heap"]
                self.assertEqual(heap["leaks"], left, pattern)

    def test_a_snapshots_live_blocks_are_not_called_leaked(self):
        folder = self.profile(self.compile("known_shape.cpp", instrument=False), "snapshots", HPERF_SAMPLE="off").folder
        early, late = next(folder.glob("early*")), next(folder.glob("late*"))
        for command in (["report", late], ["report", late, "--sort", "leaks"], ["heap", late], ["heap", early, late],
                        ["report", late, "--tree", "--metric", "leaked-bytes"], ["diff", early, late],
                        ["report", late, "--since", early], ["report", late, "--function", "grow_cache"]):
            with self.subTest(command):
                self.assertNotRegex(hperf(*command).replace(str(folder), ""), "(?i)leak")
        self.assertRegex(hperf("report", late), r"live-bytes +function")
        self.assertRegex(hperf("heap", late), r"Still allocated: 4.39 KiB in 8 blocks")
        self.assertIsNone(json.loads(hperf("report", late, "--json"))["heap"]["lost-bytes"])

    def test_an_interval_has_the_growth_of_each_stack_and_no_peak(self):
        library = self.build("registry.c", "-shared", "-fPIC", instrument=False, name="libregistry.so")
        folder = self.profile(self.build("grows_registry.c", library)).folder
        summary = json.loads(hperf("report", folder, "--since", next(folder.glob("between*")), "--json"))
        [row] = [row for row in summary["functions"] if row["name"] == "make_entry"]
        self.assertEqual([row[key] for key in ("allocs", "leaks", "lost-bytes")], [8, 4, None])
        self.assertEqual(summary["mapped"], {"peak-bytes": None, "live-bytes": 2 * mmap.PAGESIZE})
        self.assertIsNone(summary["resident"])

    def test_a_report_points_to_much_that_was_lost(self):
        profile = self.profile(self.build("places.c", instrument=False), "much_lost")
        self.assertRegex(hperf("report", profile.folder), r"Next: `hperf heap .*the 2.00 MiB that were lost")
