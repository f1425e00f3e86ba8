"""What a program maps for itself, and its resident size."""

import json

from harness import CHECKED_AGENT, ProfilingTest, hperf, run

MIB = 1 << 20


def mapped_mib(summary):
    return [summary["mapped"][key] / MIB for key in ("peak-bytes", "live-bytes")]


class Mappings(ProfilingTest):
    def test_mapped_bytes_at_the_peak_and_at_the_end(self):
        wanted = {"partial": [80, 56], "replaced": [64, 60], "failed": [4, 4], "reserved": [5, 5], "by_break": [10, 3],
                  "by_syscall": [6, 5], "forked": [64, 68], "switched_off": [4, 3], "threads": [4, 4]}
        plain = self.compile("memory/mappings.c", instrument=False)
        instrumented = self.compile("memory/mappings.c", compiler="clang")
        for way, sizes in wanted.items():
            with self.subTest(way):
                self.assertEqual(mapped_mib(self.profile(plain, way, HPERF_FOLLOW="all").summary()), sizes)
                self.assertEqual(mapped_mib(self.profile(instrumented, way, LD_PRELOAD=CHECKED_AGENT).summary()), sizes)

    def test_mappings_have_sites_apart_from_the_heap(self):
        for flags in [], ["-ljemalloc"], ["-ltcmalloc_minimal"], ["-lmimalloc"]:
            with self.subTest(flags):
                profile = self.profile(self.compile("memory/mappings.c", *flags), "partial")
                heap = json.loads(hperf("heap", profile.folder, "--json"))
                self.assertEqual(
                    {row["name"]: [row[key] / MIB for key in ("mapped-bytes", "peak-bytes", "live-bytes")]
                     for row in heap["mappings"]},
                    {"make_pool": [64, 56, 56], "make_table": [4, 0, 0], "grow_table": [24, 24, 0]})
                self.assertEqual([row["name"] for row in heap["sites"] if not row["runtime"]], ["partial"])
        pool = profile.functions()["make_pool"]
        self.assertEqual((pool["mapped-bytes"], pool["allocs"]), (64 * MIB, 0))
        self.assertRegex(hperf("heap", profile.folder), r"Mapped .*: 80.0 MiB\n +56.0 MiB .* make_pool")
        self.assertRegex(hperf("report", profile.folder), r"Mapped +80.0 MiB at the peak")

    def test_without_the_heap_they_are_unknown(self):
        summary = self.profile(self.compile("memory/mappings.c"), "partial", HPERF_HEAP="off").summary()
        self.assertEqual((summary["mapped"], summary["resident"]), ({"peak-bytes": None, "live-bytes": None}, None))

    def test_the_resident_size_is_accounted_for(self):
        profile = self.profile(self.compile("memory/mappings.c"), "touched")
        resident = profile.summary()["resident"]
        self.assertEqual([resident[key] / MIB for key in ("heap-bytes", "mapped-bytes")], [10, 30])
        self.assertEqual(resident["peak-bytes"] - resident["other-bytes"], 40 * MIB)
        self.assertIn(resident["other-bytes"], range(1, 6 * MIB))
        self.assertRegex(hperf("heap", profile.folder),
                         r"Resident at most: 4.*\n +10.0 MiB .* heap\n +30.0 MiB .* mapped\n")

    def test_the_profilers_memory_is_stated_apart(self):
        program = self.compile("memory/resident.c")
        alone = int(run([program]).stdout) << 10
        resident = self.profile(program, HPERF_EVENTS=0).summary()["resident"]
        self.assertIn(resident["peak-bytes"], range(15 * MIB, alone + 3 * MIB))
        self.assertGreater(resident["profiler-bytes"], 8 * MIB)
