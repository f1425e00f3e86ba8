"""Programs that lock themselves in run unharmed, and their reports are finished later."""

from harness import HPERF, Profile, ProfilingTest, run, summed

CANNOT_CONFINE = 77
LEAVES = 1 + 2**13


class Confined(ProfilingTest):
    def confine(self, way, **settings):
        (self.work / "jail").mkdir(exist_ok=True)
        program = self.compile("confined.c")
        if run([program, way], self.work).returncode == CANNOT_CONFINE:
            self.skipTest(f"this user may not use {way}")
        profile = self.profile(program, way, **settings)
        self.assertEqual((profile.done.returncode, profile.done.stdout), (3, "done\n"))
        return profile

    def assert_whole(self, profile, leaves=LEAVES):
        leaf = profile.functions()["leaf"]
        self.assertEqual((leaf["calls"], leaf["allocs"]), (leaves, leaves))
        self.assertEqual(summed((path.endswith("branch;leaf") and path.startswith("main;"), calls)
                                for path, calls in profile.paths().items())[True], 2**13)
        self.assertEqual(sorted(profile.folder.iterdir()), profile.files())
        profile.reports()

    def test_after_setuid(self):
        profile = self.confine("setuid")
        self.assertIn("hperf collect", profile.done.stderr)
        self.assert_whole(profile)

    def test_after_chroot(self):
        self.assert_whole(self.confine("chroot"))
        self.assertEqual(list((self.work / "jail").iterdir()), [])

    def test_as_init_of_a_pid_namespace(self):
        self.assert_whole(self.confine("init"))

    def test_under_a_filter_that_forbids_exec(self):
        self.assert_whole(self.confine("no-exec"), LEAVES + 1)

    def test_under_a_filter_that_allows_next_to_nothing(self):
        for settings in {}, {"HPERF_TIMING": "fast"}:
            self.assert_whole(self.confine("allow-list", **settings))

    def test_counters_are_missing_under_a_filter(self):
        profile = self.confine("allow-list", HPERF_COUNTERS="cpu-time,page-faults")
        self.assertEqual(profile.functions()["leaf"]["counters"], {"cpu-time": None, "page-faults": None})

    def test_strict_seccomp_ends_the_recording_and_says_so(self):
        profile = self.confine("strict")
        self.assertEqual(profile.functions()["leaf"]["calls"], 1)
        self.assertTrue(profile.reports()[0]["process"]["notes"])

    def test_record_finishes_the_reports(self):
        done = run([HPERF, "record", "-o", self.work / "out", self.compile("confined.c"), "allow-list"], self.work)
        [report] = Profile(self.work / "out").reports()
        self.assertEqual((done.returncode, report["process"]["ending"]["status"]), (3, 3))
