import os
import re
import shutil
import unittest

from harness import HPERF, ProfilingTest, run


class DoctorTest(ProfilingTest):
    def setUp(self):
        super().setUp()
        self.source = self.work / "empty.c"
        self.source.write_text("int main(void) { return 0; }\n")

    def doctor(self, *arguments, status=0, program=HPERF, **env):
        done = run([program, "doctor", *arguments], self.work, env)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        rows = re.findall(r"(?m)^  (ok|no|FAIL) +(\S.*?)  +(.*)$", done.stdout)
        return {subject: f"{verdict}: {detail}" for verdict, subject, detail in rows}

    def test_measures_the_machine_and_leaves_nothing(self):
        rows = self.doctor(TMPDIR=self.work, HPERF_EVENTS="nonsense")
        for subject in "hooks", "unknown system call", "bad prctl", "page-faults":
            self.assertRegex(rows[subject], r"^ok: .* [1-9][\d.]* [nµu]s")
        self.assertLessEqual({"clock", "cycles", "cache-misses", "rdpmc", "permission", "cpu-time"}, set(rows))
        self.assertEqual(list(self.work.iterdir()), [self.source])

    def test_tries_patching(self):
        self.assertRegex(self.doctor()["patching"], "^ok")
        sealed = run([self.compile("sealed.c", instrument=False), HPERF, "doctor"], self.work)
        if sealed.returncode == 77:
            self.skipTest("this kernel cannot forbid changes of code")
        self.assertRegex(sealed.stdout, r"no +patching +lean timing falls back to fast; a security\s+policy")

    def test_agrees_with_the_agent_on_counters(self):
        rows = self.doctor()
        report, = self.profile(self.compile(self.source), HPERF_COUNTERS="cycles,page-faults").reports()
        self.assertEqual({counter["name"]: counter["available"] for counter in report["process"]["counters"]},
                         {name: rows[name].startswith("ok") for name in ("cycles", "page-faults")})

    def test_fails_without_the_agent(self):
        alone = shutil.copy(HPERF, self.work)
        self.assertRegex(self.doctor(status=1, program=alone)["library"], "^FAIL: .*libagent.so")

    def test_says_why_a_trial_run_failed(self):
        (self.work / "libagent.so").write_text("not a library")
        self.assertRegex(self.doctor(status=1, program=shutil.copy(HPERF, self.work))["hooks"], "^FAIL: .*preloaded")

    def test_a_ready_program(self):
        for compiler in "gcc", "clang":
            rows = self.doctor(self.compile(self.source, compiler=compiler))
            for subject in "preload", "instrumented", "debug information":
                self.assertRegex(rows[subject], "^ok")

    def test_names_the_missing_flags(self):
        rows = self.doctor(self.compile(self.source, "-g0", instrument=False))
        self.assertRegex(rows["instrumented"], "^no: .*-finstrument-functions")
        self.assertRegex(rows["debug information"], "^no: .*no files or lines.*-g")
        self.assertIn("stripped", self.doctor(self.compile(self.source, "-s"))["debug information"])

    def test_programs_that_cannot_be_preloaded(self):
        for flag, cause in ("-static", "static"), ("-static-pie", "static"), ("-fsanitize=address", "Sanitizer"):
            with self.subTest(flag):
                self.assertRegex(self.doctor(self.compile(self.source, flag), status=1)["preload"], f"^FAIL: .*{cause}")

    @unittest.skipUnless(os.getuid() == 0, "only root can give a file away")
    def test_a_set_user_id_program(self):
        program = self.compile(self.source)
        os.chown(program, 65534, -1)
        program.chmod(0o4700)
        self.assertRegex(self.doctor(program, status=1)["preload"], "^FAIL: .*set-user-ID")

    def test_libraries_scripts_and_names_in_path(self):
        self.assertIn("library", self.doctor(self.compile(self.source, "-shared", "-fPIC"))["preload"])
        self.assertRegex(self.doctor("ls")["preload"], "^ok")
        (self.work / "script").write_text("#!/bin/sh\n")
        self.assertIn("script", self.doctor("script")["instrumented"])

    def test_refuses_what_is_no_program(self):
        os.mkfifo(self.work / "pipe")
        for name, cause in ("absent", "No such file"), ("empty.c", "not a"), (".", "not a"), ("pipe", "not a"):
            done = run([HPERF, "doctor", f"./{name}"], self.work)
            self.assertEqual((done.returncode, done.stdout), (2, ""))
            self.assertIn(cause, done.stderr)
