"""For the tests that watch or control a process while it runs."""

import subprocess
import tempfile
import time
from pathlib import Path

from harness import AGENT, Profile, environment, hperf
from reading import ReadingTest

PATIENCE_SECONDS = 60


def wait_for(look, is_done=bool):
    """Gives the first result of `look` that passes."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not is_done(seen := look()):
        assert time.monotonic() < deadline, f"gave up waiting, at:\n{seen}"
        time.sleep(0.05)
    return seen


class Server:
    """A running takes_orders.c. `pid` is of the process that takes the orders."""

    def __init__(self, process, folder):
        self.process, self.folder = process, folder
        self.pid = int(process.stdout.readline())

    def ask(self, *orders):
        for order in orders:
            print(order, file=self.process.stdin, flush=True)
            self.pid = int(self.process.stdout.readline())

    def pause(self):
        hperf("pause", self.pid)

    def resume(self):
        hperf("resume", self.pid)

    def snapshot(self):
        return Path(hperf("snapshot", self.pid).strip())

    def finish(self):
        self.process.stdin.close()
        assert self.process.wait(PATIENCE_SECONDS) == 0, self.process.stderr.read()
        return Profile(self.folder)


class ServerTest(ReadingTest):
    def start(self, *argv, **variables):
        """Starts a program that is killed at the test's end."""
        process = self.enterContext(subprocess.Popen(
            [str(word) for word in argv], cwd=self.work, env=environment(**variables), text=True,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE))
        self.addCleanup(process.kill)
        return process

    def server(self, compiler="gcc", instrument=True, allocator="", **settings):
        folder = Path(tempfile.mkdtemp(dir=self.work, prefix="run-"))
        program = self.compile("takes_orders.c", compiler=compiler, instrument=instrument)
        return Server(self.start(program, LD_PRELOAD=f"{AGENT} {allocator}", HPERF_OUTPUT=folder, **settings), folder)
