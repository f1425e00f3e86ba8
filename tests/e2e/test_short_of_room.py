"""Limits, a full disk and other trouble of the agent's own never reach the program."""

import resource
import shutil

from harness import AGENT, HPERF, Profile, ProfilingTest, hperf, run

MEGABYTE = 2**20


class ShortOfRoom(ProfilingTest):
    def setUp(self):
        super().setUp()
        self.program = self.compile("many_paths.c")

    def start(self, out, *argv, agent=AGENT, **options):
        done = run(argv or [self.program, 15], self.work, {"LD_PRELOAD": agent, "HPERF_OUTPUT": out}, **options)
        self.assertEqual((done.returncode, done.stdout), (3, "0\n"), done.stderr)
        return done

    def under_limit(self, limit, value):
        out = self.work / f"out-{limit}-{value}"
        return Profile(out, self.start(out, preexec_fn=lambda: resource.setrlimit(limit, (value, value))))

    def assert_exact_or_says_so(self, profile):
        if not profile.folder.exists() or not any(profile.folder.iterdir()):
            self.assertIn("unprofiled", profile.done.stderr)
            return
        calls = profile.functions().get("leaf", {}).get("calls")
        self.assertTrue(calls == 2**15 or profile.reports()[0]["process"]["notes"], calls)

    def test_little_address_space(self):
        for megabytes in 12, 16, 24, 32, 64, 256:
            self.assert_exact_or_says_so(self.under_limit(resource.RLIMIT_AS, megabytes * MEGABYTE))

    def test_small_files(self):
        for size in 0, 1000, 4096, 20_000, MEGABYTE, 10 * MEGABYTE:
            self.assert_exact_or_says_so(self.under_limit(resource.RLIMIT_FSIZE, size))

    def test_few_descriptors(self):
        for count in 4, 5, 6, 10:
            self.assertEqual(self.under_limit(resource.RLIMIT_NOFILE, count).functions()["leaf"]["calls"], 2**15)

    def test_full_disk(self):
        (self.work / "disk").mkdir()
        trial = run(["unshare", "--mount", "--map-root-user", "mount", "-t", "tmpfs", "none", self.work / "disk"])
        if trial.returncode:
            self.skipTest("this user may not mount a small file system")
        for size in "4k", "64k", "2m":
            script = (f'mount -t tmpfs -o size={size} none disk && LD_PRELOAD="$0" HPERF_OUTPUT=disk/out "$1" 15; '
                      f'status=$?; cp -r disk/out out-{size}; exit $status')
            done = run(["unshare", "--mount", "--map-root-user", "sh", "-c", script, AGENT, self.program], self.work)
            self.assertEqual((done.returncode, done.stdout), (3, "0\n"), done.stderr)
            self.assertIn("No space left on device", done.stderr)
            self.assert_exact_or_says_so(Profile(self.work / f"out-{size}", done))

    def test_past_the_depth_limit_counts_stay_exact(self):
        done = run([self.program, 0, 150_000], self.work, {"LD_PRELOAD": AGENT, "HPERF_OUTPUT": self.work / "out"},
                   preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_STACK, (64 * MEGABYTE, 64 * MEGABYTE)))
        self.assertEqual(done.stdout, "150000\n")
        functions = Profile(self.work / "out").functions("--raw")
        self.assertEqual(functions["descend"]["calls"], 150_001)
        self.assertLessEqual(functions["descend"]["total-ns"], functions["main"]["total-ns"])
        self.assertIn("it was folded", hperf("report", self.work / "out"))
        self.assertNotIn("[paths not kept]", functions)

    def test_unwritable_folder(self):
        [line] = self.start(self.program / "out").stderr.splitlines()
        self.assertRegex(line, "^hperf: cannot record in .*/out: Not a directory")

    def test_missing_collector_leaves_the_command_that_finishes(self):
        out = self.work / "it's here"
        [line] = self.start(out, agent=shutil.copy(AGENT, self.work)).stderr.splitlines()
        self.assertIn("there is no collector", line)
        command = line.partition("Finish it with: ")[2]
        self.assertEqual(run(["sh", "-c", command], env={"PATH": f"{HPERF.parent}:/bin"}).returncode, 0)
        self.assertEqual(len(Profile(out).reports()), 1)
