"""What ordinary programs do to their surroundings neither harms them nor loses their reports."""

import json
import os
import random
import shutil
import subprocess
import time
import unittest
from pathlib import Path

from harness import AGENT, HPERF, Profile, ProfilingTest, run

NOBODY = 65534


class Surroundings(ProfilingTest):
    def test_a_program_that_reads_its_own_folder_finds_little_of_ours(self):
        program = self.compile("walks_own_folder.c")
        plain = int(run([program], self.work).stdout)
        self.assertLess(int(run([program], self.work, {"LD_PRELOAD": AGENT}).stdout) - plain, 300_000)

    def test_a_large_recording_outlives_the_cleaning_of_its_folder(self):
        script = 'rm -r "$HPERF_OUTPUT"; for ((i = 0; i < 3000; i++)); do x=$i; done'
        profile = self.profile("bash", "-c", script)
        self.assertEqual(profile.reports()[0]["process"]["notes"], [])
        self.assertGreater(len(max(profile.reports(), key=lambda report: report["num-events"])["events"]), 20_000)

    def test_files_follow_the_users_umask_not_the_programs(self):
        program = self.compile("daemon_umask.c")
        for mask, mode in (0o022, 0o644), (0o077, 0o600):
            out = self.work / f"out{mask}"
            run([program], self.work, {"LD_PRELOAD": AGENT, "HPERF_OUTPUT": out}, umask=mask)
            self.assertEqual([path.stat().st_mode & 0o777 for path in Profile(out).files()], [mode, mode])

    def test_calls_are_timed_by_the_real_clock_under_libfaketime(self):
        [library] = Path("/usr/lib").glob("*/faketime/libfaketime.so.1")
        for preload in f"{AGENT}:{library}", f"{library}:{AGENT}":
            profile = self.profile(self.compile("frozen_clock.c"), LD_PRELOAD=preload, TZ="UTC",
                                   FAKETIME="2001-09-09 01:46:40")
            self.assertEqual(profile.done.stdout, "1000000000\n")
            self.assertIn(profile.functions()["nap"]["total-ns"], range(95_000_000, 20_000_000_000))

    def test_settings_reach_a_child_whose_environment_was_cleared(self):
        profile = self.profile("env", "-i", f"LD_PRELOAD={AGENT}", "/bin/sh", "-c", "/bin/true; :", HPERF_FOLLOW="all",
                               HPERF_HEAP="off")
        heaps = {report["process"]["program"]: report["heap"] for report in profile.reports()}
        self.assertEqual(heaps, {"env": None, "sh": None, "true": None})

    def test_a_child_that_is_started_by_a_raw_system_call_stays_in_the_run(self):
        program = self.compile("raw_exec.c", instrument=False)
        run([HPERF, "record", "--follow", "all", "-o", self.work / "recorded", program])
        for profile in self.profile(program, HPERF_FOLLOW="all"), Profile(self.work / "recorded"):
            reports = profile.reports()
            self.assertEqual({report["process"]["program"]: report["process"]["first"] for report in reports},
                             {program.name: True, "true": False})
            self.assertEqual(len({report["run-id"] for report in reports}), 1)

    def test_a_program_goes_by_the_name_that_it_was_started_with(self):
        (self.work / "server").symlink_to(self.compile("frozen_clock.c", name="checker"))
        self.assertEqual(self.profile("./server").reports()[0]["process"]["program"], "server")

    def test_a_nearly_full_disk_is_left_to_the_program(self):
        (self.work / "disk").mkdir()
        script = ('mount -t tmpfs -o size=4m none disk || exit 77; '
                  'LD_PRELOAD="$0" HPERF_OUTPUT=disk/out "$1" disk/data '
                  '4000000; status=$?; cp -r disk/out out; exit $status')
        done = run(["unshare", "--mount", "--map-root-user", "sh", "-c", script, AGENT,
                    self.compile("writes_a_file.c")], self.work)
        if done.returncode == 77 or done.stderr.startswith("unshare"):
            self.skipTest("this user may not mount a small file system")
        self.assertEqual(done.returncode, 0, done.stderr)
        profile = Profile(self.work / "out")
        self.assertEqual(sorted(profile.folder.iterdir()), profile.files())
        self.assertEqual(profile.calls()["step"], 5100)

    @unittest.skipUnless(os.geteuid() == 0, "needs root")
    def test_a_program_that_is_started_as_another_user(self):
        self.work.chmod(0o755)
        for part in AGENT, HPERF:
            shutil.copy(part, self.work)
        profile = self.profile("setpriv", f"--reuid={NOBODY}", self.compile("daemon_umask.c"),
                               LD_PRELOAD=self.work / AGENT.name)
        self.assertEqual(profile.functions()["serve"]["calls"], 1)
        self.assertEqual(sorted(profile.folder.iterdir()), profile.files())
        endings = [report["process"]["ending"]["kind"] for report in profile.reports()]
        self.assertEqual(endings, ["exit", "exit", "exec"])


class Finishing(ProfilingTest):
    def test_a_reader_may_be_stopped_at_any_moment(self):
        program, chance = self.compile("interrupted_finish.c"), random.Random(1)
        for attempt in range(12):
            profile = self.profile(program)
            if attempt < 2:
                run(["prlimit", "--fsize=200000", HPERF, "report", profile.folder])
            else:
                with subprocess.Popen([HPERF, "report", profile.folder], stdout=subprocess.DEVNULL) as reader:
                    while not profile.files():
                        self.assertIn(reader.poll(), (None, 0))
                    time.sleep(chance.uniform(0, 0.002))
                    reader.kill()
            summary = profile.summary()
            self.assertEqual((summary["threads"], profile.calls()["step"]), (4, 5021))
            self.assertEqual(sorted(profile.folder.iterdir()), profile.files())

    def test_it_lists_the_folder_no_more_often_for_more_workers(self):
        def listings(workers):
            folder = self.work / str(workers)
            run([program, workers], self.work, {"LD_PRELOAD": AGENT, "HPERF_OUTPUT": folder})
            done = run(["strace", "-f", "-e", "trace=openat", HPERF, "report", folder, "--json"])
            self.assertEqual(json.loads(done.stdout)["processes"], workers + 1)
            return done.stderr.count(f'"{folder}", ')

        program = self.compile("killed_workers_scale.c")
        self.assertIn(listings(30), range(1, listings(3) + 1))

    def test_a_fork_that_can_record_nowhere_is_named_in_a_note(self):
        done = run(["bash", "-c", "ulimit -S -f 0; (:); :"], self.work,
                   {"LD_PRELOAD": AGENT, "HPERF_OUTPUT": self.work / "out"})
        self.assertEqual(done.returncode, 0)
        self.assertIn("1 forked process could not be recorded", " ".join(Profile(self.work / "out").summary()["notes"]))
