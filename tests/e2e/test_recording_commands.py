"""hperf record, snapshot and collect."""

import os
import pty
import resource
import select
import shutil
import signal
import stat
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from harness import AGENT, HPERF, Profile, ProfilingTest, environment, hperf, run


class ServedTest(ProfilingTest):
    """Drives programs/obeys_input.c."""

    def setUp(self):
        super().setUp()
        self.out = self.work / "out"

    def start(self, *argv, **settings):
        self.child = self.enterContext(subprocess.Popen(
            argv, cwd=self.work, env=environment(**settings), stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            stderr=subprocess.PIPE, bufsize=0))
        self.pid = int(self.child.stdout.readline().split()[1])

    def preload(self, program=None, *arguments, **settings):
        self.start(program or self.compile("obeys_input.c"), *arguments, LD_PRELOAD=AGENT, HPERF_OUTPUT=self.out,
                   **settings)

    def order(self, letters):
        for letter in letters:
            self.child.stdin.write(letter.encode())
            self.child.stdout.readline()

    def finish(self):
        return self.child.communicate(timeout=60)[1].decode()

    def kill(self):
        """Gives the recording that is left."""
        os.kill(self.pid, signal.SIGKILL)
        self.finish()
        [recording] = self.out.glob("*.hperf.re[cf]")
        return recording

    def only_report(self, folder=None):
        [report] = Profile(folder or self.out).reports()
        return report


class Record(ServedTest):
    def test_the_default_folder_is_new_hidden_and_announced(self):
        done = run([HPERF, "record", self.compile("obeys_input.c", name="app")], self.work, {"HPERF_RUN": "outer"})
        [folder] = self.work.glob("hperf-out/app-*")
        self.assertRegex(folder.name, r"^app-\d{8}-\d{6}-\d+$")
        self.assertEqual((self.work / "hperf-out" / ".gitignore").read_text(), "*\n")
        self.assertEqual((done.returncode, done.stderr.count("\n")), (0, 1))
        self.assertIn(f"report {folder}", done.stderr)
        self.assertTrue(self.only_report(folder)["process"]["first"])

    def test_arguments_variables_and_status_pass_through(self):
        script = 'printf "%s|" "$LD_PRELOAD" "$HPERF_EXCLUDE" "$HPERF_EVENTS" "$@"; exit 7'
        done = run([HPERF, "record", "-o", self.out, "--exclude", "[ab]", "--exclude", "c", "--events=5", "--log",
                    "off", "sh", "-c", script, "sh", "[a,b]", "--", "-o", "", "report", "--help"],
                   env={"LD_PRELOAD": "libm.so.6", "HPERF_EVENTS": "9"})
        self.assertEqual((done.returncode, done.stderr), (7, ""))
        self.assertEqual(done.stdout, f"{AGENT}:libm.so.6|[ab],c|5|[a,b]|--|-o||report|--help|")

    def test_a_missing_command_leaves_no_folder(self):
        done = run([HPERF, "record", "-o", self.out, "--", "./missing"], self.work)
        self.assertEqual((done.returncode, done.stderr),
                         (127, "hperf: cannot run ./missing: No such file or directory\n"))
        self.assertFalse(self.out.exists())

    def test_a_static_program_is_explained(self):
        done = run([HPERF, "record", "-o", self.out, self.compile("obeys_input.c", "-static", instrument=False)])
        self.assertEqual(done.returncode, 0)
        self.assertIn("static", done.stderr)

    def test_an_installation_in_a_folder_with_a_space_works(self):
        home = self.work / "my tools"
        home.mkdir()
        for part in HPERF, AGENT:
            shutil.copy(part, home)
        run([home / "hperf", "record", "-o", self.out, self.compile("obeys_input.c")])
        self.assertEqual(Profile(self.out).calls()["main"], 1)

    def test_a_signal_is_passed_on_and_ends_both(self):
        self.start(HPERF, "record", "-o", self.out, self.compile("obeys_input.c"))
        self.child.terminate()
        self.assertEqual(self.child.wait(60), -signal.SIGTERM)
        self.assertEqual(self.only_report()["process"]["ending"]["signal"], "SIGTERM")

    def test_a_killed_command_gets_its_reports_and_its_ending(self):
        self.start(HPERF, "record", "-o", self.out, self.compile("obeys_input.c"))
        self.order("sss")
        os.kill(self.pid, signal.SIGKILL)
        self.assertIn(str(self.out), self.finish())
        self.assertEqual(self.child.returncode, -signal.SIGKILL)
        self.assertEqual(self.only_report()["process"]["ending"]["signal"], "SIGKILL")
        self.assertEqual((Profile(self.out).calls()["step"], len(os.listdir(self.out))), (3, 1))


class OnATerminal(ProfilingTest):
    def start(self, *argv):
        self.out = self.work / "out"
        self.terminal, their_end = pty.openpty()
        self.addCleanup(os.close, self.terminal)
        self.child = subprocess.Popen([HPERF, "record", "-o", self.out, *argv], env=environment(),
                                      preexec_fn=lambda: os.login_tty(their_end))
        self.addCleanup(self.child.kill)
        os.close(their_end)

    def read_until(self, end):
        text = b""
        with suppress(OSError):  # the last writer has gone
            while end not in text:
                self.assertTrue(select.select([self.terminal], [], [], 60)[0], text)
                text += os.read(self.terminal, 4096)
        return text.decode()

    def test_ctrl_c_ends_both_and_leaves_reports(self):
        self.start(self.compile("obeys_input.c"))
        self.read_until(b"ready")
        os.write(self.terminal, b"\x03")
        self.assertIn(f"report {self.out}", self.read_until(b"page)"))
        self.assertEqual(self.child.wait(60), -signal.SIGINT)
        self.assertEqual(Profile(self.out).reports()[0]["process"]["ending"]["signal"], "SIGINT")

    def test_ctrl_c_reaches_a_handler_once(self):
        self.start("perl", "-e", "$| = 1; $SIG{INT} = sub { ++$count }; print 'ready'; 1 until $count; print 'got';"
                   "<STDIN>; exit $count")
        self.read_until(b"ready")
        os.write(self.terminal, b"\x03")
        self.read_until(b"got")
        time.sleep(0.1)
        os.write(self.terminal, b"\n")
        self.assertEqual(self.child.wait(60), 1)

    def test_long_work_shows_progress_and_clears_it(self):
        self.start("--events", "all", self.compile("grows.c"), "paths", "300000")
        while not any(self.out.glob("*.part")):
            self.assertIsNone(self.child.poll())
        collector = self.child.pid
        while children := Path(f"/proc/{collector}/task/{collector}/children").read_text().split():
            collector = int(children[0])
        os.kill(collector, signal.SIGSTOP)  # so that the work is long on any machine
        time.sleep(0.6)
        os.kill(collector, signal.SIGCONT)
        self.assertRegex(self.read_until(b"page)"), r"\A(hperf: [a-z ]+: \d+%\x1b\[K\r)+\x1b\[Khperf: [^%]*\Z")
        self.assertEqual(self.child.wait(60), 0)


class Snapshot(ServedTest):
    def snapshot(self, *flags):
        return Path(hperf("snapshot", self.pid, *flags).strip())

    def test_it_shows_the_open_calls_and_changes_nothing(self):
        self.preload(HPERF_COUNTERS="cpu-time")
        self.order("ss")
        time.sleep(0.3)
        self.assertEqual(self.snapshot(), self.out / "snapshot-1")
        report = self.only_report(self.out / "snapshot-1")
        self.assertEqual((report["snapshot"], report["process"]["ending"]["kind"]), (True, "running"))
        stack = report["thread"]["open"]
        self.assertEqual([report["functions"][index]["name"] for index in stack], ["main", "serve", "wait_for_order"])
        row = report["tree"]["function"].index(stack[-1])
        self.assertGreater(report["tree"]["self-ns"][row], 0.25e9)
        self.assertLess(report["tree"]["counters"]["cpu-time"][row], 0.05e9)
        self.order("s")
        self.assertEqual(Profile(self.snapshot()).calls()["step"], 3)
        self.finish()
        self.assertEqual((Profile(self.out / "snapshot-1").calls()["step"], Profile(self.out).calls()["step"]), (2, 3))

    def test_a_busy_process_gives_consistent_reports(self):
        self.preload(HPERF_EVENTS="last:3000")
        self.order("bb")
        for _ in range(10):
            for report in Profile(self.snapshot()).reports():
                self.assertEqual(report["process"]["notes"], [])
                tree, times = report["tree"], [report["thread"][key] for key in ("start", "end")]
                lifetime = (times[1]["sec"] - times[0]["sec"]) * 10**9 + times[1]["nsec"] - times[0]["nsec"]
                self.assertLessEqual(sum(tree["raw-self-ns"]), lifetime + 1000)

    def test_it_works_after_the_main_thread_has_exited(self):
        self.preload()
        self.child.stdin.write(b"m")
        self.order("s")
        self.assertEqual(Profile(self.snapshot()).calls()["step"], 1)

    def test_a_prefix_stays_inside_the_run_and_is_made_unique(self):
        self.preload()
        folders = [self.snapshot("--prefix", "../warm") for _ in range(2)]
        self.assertEqual(folders, [self.out / "_._warm", self.out / "_._warm-2"])

    def test_a_process_without_the_agent_is_refused(self):
        self.start(self.compile("obeys_input.c"))
        done = run([HPERF, "snapshot", self.pid])
        self.assertEqual(done.returncode, 2)
        self.assertIn("has no recording", done.stderr)


class Collect(ServedTest):
    def test_a_live_recording_is_left_alone(self):
        self.preload()
        [recording] = self.out.iterdir()
        self.assertIn(f"hperf snapshot {self.pid}", run([HPERF, "collect", recording]).stderr)
        run([HPERF, "report", self.out])
        self.assertEqual(list(self.out.iterdir()), [recording])

    def test_a_recording_is_private_whatever_the_umask(self):
        self.addCleanup(os.umask, os.umask(0))
        self.preload()
        self.assertEqual([stat.S_IMODE(file.stat().st_mode) for file in self.out.iterdir()], [0o600])

    def test_a_link_in_place_of_a_removed_recording_is_not_followed(self):
        self.preload()
        [recording], target = self.out.iterdir(), self.work / "target"
        target.write_text("precious")
        recording.unlink()
        recording.symlink_to(target)
        self.order("s")
        self.finish()
        self.assertEqual((target.read_text(), Profile(self.out).calls()["step"]), ("precious", 1))

    def test_a_reference_leads_to_a_recording_elsewhere(self):
        self.preload()
        recording = self.kill()
        elsewhere, reference = self.work / recording.name, recording.with_suffix(".ref")
        reference.write_text(str(elsewhere))
        held = recording.rename(self.work / "held")
        self.assertIn("not on this machine", run([HPERF, "report", self.out]).stderr)
        held.rename(elsewhere)
        self.assertEqual(Profile(self.out).functions()["main"]["calls"], 1)
        self.assertEqual((elsewhere.exists(), reference.exists()), (False, False))

    def test_a_file_that_is_no_whole_recording_is_explained(self):
        self.preload()
        recording = self.kill()
        with recording.open("rb") as file:
            start = file.read(8192)
        for content, status, words in [(b"", 2, "holds no recording"), (b"{}" * 4000, 2, "not an hperf recording"),
                                       (start[:100], 2, "cut short"), (start[:8] + b"\x63" + start[9:], 2, "version"),
                                       (start, 0, "damaged")]:
            with self.subTest(words):
                recording.write_bytes(content)
                done = run([HPERF, "collect", recording])
                self.assertEqual((done.returncode, recording.exists()), (status, status != 0))
                self.assertIn(words, done.stderr)

    def test_a_moved_folder_gets_the_reports(self):
        self.preload()
        name = self.kill().name
        moved = self.out.rename(self.work / "moved")
        hperf("collect", moved / name)
        self.assertEqual(self.only_report(moved)["process"]["ending"]["kind"], "killed")
        self.assertFalse(self.out.exists())

    def test_racing_collectors_count_once(self):
        self.preload()
        self.order("ssbb")
        recording = self.kill()
        for racer in [subprocess.Popen([HPERF, "collect", recording], stderr=subprocess.DEVNULL) for _ in range(4)]:
            racer.wait(60)
        self.assertEqual(Profile(self.out).calls()["step"], 2)
        self.assertEqual(sorted(self.out.iterdir()), Profile(self.out).files())

    def test_a_failed_write_keeps_the_recording_and_names_the_cure(self):
        self.preload()
        recording = self.kill()
        done = run([HPERF, "collect", recording],
                   preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
        self.assertEqual((done.returncode, done.stderr.count("\n"), list(self.out.iterdir())), (2, 1, [recording]))
        run(["sh", "-c", done.stderr.partition("finished with: ")[2]])
        self.assertEqual(Profile(self.out).calls()["main"], 1)

    def test_links_are_neither_read_nor_written_through(self):
        self.preload()
        recording = self.kill()
        other = self.work / "other"
        other.mkdir()
        (other / recording.name).symlink_to(recording)
        self.assertIn("symbolic link", run([HPERF, "report", other]).stderr)
        self.assertEqual(os.listdir(other), [recording.name])
        (self.out / f"{recording.name[:-len('.hperf.rec')]}.{self.pid}.hperf.json").symlink_to(other / "target")
        self.assertEqual(run([HPERF, "collect", recording]).returncode, 2)
        self.assertEqual((recording.exists(), (other / "target").exists()), (True, False))

    def test_odd_bytes_anywhere_give_valid_json_and_a_harmless_line(self):
        odd = os.fsdecode(b"a \"'\\\x1b\xff")
        self.out = self.work / f"out{odd}"
        self.preload(self.compile("obeys_input.c", name=odd), odd + "\n")
        self.order("n")
        self.assertRegex(self.finish(), r"\Ahperf: [ -~]*\n\Z")
        report = self.only_report()
        self.assertEqual(report["process"]["command"][1], "a \"'\\\x1b\ufffd\n")
        self.assertEqual(report["thread"]["name"], "odd\"\\\ufffd\n")
        self.assertEqual(Profile(self.out).calls()["main"], 1)

    def test_a_rebuilt_program_keeps_its_names_while_it_lives(self):
        self.preload(self.compile("obeys_input.c", name="app"))
        self.compile("obeys_input.c", "-Dstep=renamed", name="app")
        self.order("s")
        self.finish()
        self.assertEqual(Profile(self.out).calls()["step"], 1)

    def test_a_rebuilt_program_never_lends_its_names(self):
        for flag in "-Wl,--build-id", "-Wl,--build-id=none":
            with self.subTest(flag):
                self.out = self.work / flag
                self.preload(self.compile("obeys_input.c", flag, name="app"))
                recording = self.kill()
                self.compile("obeys_input.c", flag, "-Dstep=renamed", name="app")
                hperf("collect", recording)
                self.assertEqual({name[:6] for name in Profile(self.out).calls()}, {"app+0x"})
                self.assertIn("was rebuilt", self.only_report()["process"]["notes"][0])

    def test_notes_get_a_line_each_unless_the_log_is_off(self):
        plain = self.compile("obeys_input.c", instrument=False, name="plain")
        unsampled = self.profile(plain, HPERF_LOG="warn", HPERF_SAMPLE="off")
        self.assertIn("-finstrument-functions", unsampled.done.stderr)
        self.assertEqual(self.profile(plain, HPERF_LOG="off", HPERF_SAMPLE="off").done.stderr, "")
        done = self.profile(self.compile("obeys_input.c"), HPERF_EXCLUDE="serve,nothing*", HPERF_LOG="warn").done
        self.assertRegex(done.stderr, r"\Ahperf: HPERF_EXCLUDE: 'nothing\*' matched no .*\n\Z")
