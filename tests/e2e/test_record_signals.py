"""Each signal reaches the command of `hperf record` once, however it was addressed."""

import os
import signal
import subprocess
from pathlib import Path

from harness import HPERF, ProfilingTest, environment

KINDS = (signal.SIGUSR1, signal.SIGTERM, signal.SIGRTMIN)


class Signals(ProfilingTest):
    def start(self, *arguments):
        self.record = self.enterContext(subprocess.Popen(
            [HPERF, "record", "--log", "off", self.compile("counts_signals.c"), *arguments], cwd=self.work,
            env=environment(), stdout=subprocess.PIPE, start_new_session=True))
        self.addCleanup(self.record.kill)
        self.program = int(self.record.stdout.readline())
        self.addCleanup(lambda: self.record.poll() is None and os.kill(self.program, signal.SIGKILL))
        children = Path(f"/proc/{self.record.pid}/task/{self.record.pid}/children").read_text().split()
        self.witness, = {int(pid) for pid in children} - {self.program}

    def assert_comes(self, number):
        self.assertEqual(int(self.record.stdout.readline()), number)

    def assert_no_more_come(self):
        """This signal is passed on after any other, and taken after them."""
        self.record.send_signal(signal.SIGRTMAX)
        self.assertEqual((self.record.stdout.read(), self.record.wait(60)), (b"", 0))

    def test_to_the_group(self):
        self.start()
        for number in KINDS * 10:
            os.killpg(self.record.pid, number)
            self.assert_comes(number)
        self.assert_no_more_come()

    def test_to_record_alone(self):
        self.start()
        for number in KINDS * 2:
            self.record.send_signal(number)
            self.assert_comes(number)
        self.assert_no_more_come()

    def test_real_time_signals_to_both_are_counted(self):
        self.start()
        for send in (os.killpg, os.kill, os.killpg) * 10:
            send(self.record.pid, signal.SIGRTMIN)
        for _ in range(30):
            self.assert_comes(signal.SIGRTMIN)
        self.assert_no_more_come()

    def test_to_each_process_as_a_service_manager_does(self):
        self.start()
        for pid in self.witness, self.program, self.record.pid:
            os.kill(pid, signal.SIGTERM)
        self.assert_comes(signal.SIGTERM)
        self.assert_no_more_come()

    def test_to_the_group_that_the_command_has_left(self):
        self.start("own-group")
        os.killpg(self.record.pid, signal.SIGTERM)
        self.assert_comes(signal.SIGTERM)
        self.assert_no_more_come()

    def test_a_search_for_hperf_by_name_does_not_find_the_witness(self):
        self.start()
        for name in "comm", "cmdline":
            self.assertEqual(Path(f"/proc/{self.witness}/{name}").read_text().strip("\0\n"), "signal-witness")
        self.assert_no_more_come()

    def test_without_the_witness_signals_are_still_passed_on(self):
        self.start()
        os.kill(self.witness, signal.SIGKILL)
        self.record.send_signal(signal.SIGTERM)
        self.assert_comes(signal.SIGTERM)
        self.assert_no_more_come()

    def test_the_witness_ends_with_record(self):
        self.start()
        self.record.kill()
        os.kill(self.program, signal.SIGRTMAX)
        self.assertEqual(self.record.stdout.read(), b"")  # all three have closed it
