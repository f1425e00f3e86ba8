"""`hperf top`. tmux gives it a pseudo-terminal, and tells what a user would see there."""

import json
import os
import re
import shlex
from pathlib import Path

from harness import AGENT, HPERF, Profile, hperf, run
from reading import by_name, require_program
from serving import Server, ServerTest, wait_for


class Printed(ServerTest):
    def test_the_intervals_add_up_to_what_was_done_through_an_exec(self):
        server = self.server()
        server.ask("work 100", "take 3")
        top = self.start(HPERF, "top", server.pid, "--json", "--interval", 0.1)
        seen = {"work": 0, "visit": 0}

        def add_interval():
            functions = by_name(json.loads(top.stdout.readline())["functions"])
            for name in seen.keys() & functions.keys():
                seen[name] += functions[name]["calls"]
            return functions

        take = add_interval()["take"]
        self.assertEqual((seen["work"], take["allocs"], take["leaked-bytes"]), (0, 0, 3000))
        for orders, calls in [(["work 7", "visit 50"], [7, 50]), (["visit 5"], [7, 55]), (["exec", "work 2"], [9, 55])]:
            server.ask(*orders)
            wait_for(add_interval, lambda _, calls=calls: list(seen.values()) == calls)
        server.finish()
        self.assertEqual((top.communicate()[1], top.returncode), (f"hperf: process {server.pid} has ended\n", 0))

    def test_a_pipe_gets_plain_tables(self):
        server = self.server(instrument=False)
        server.ask("spin")
        text = hperf("top", server.pid, "--interval", 0.5, "--count", 2)
        self.assertEqual((text.count("Functions by cpu"), text.count("\x1b"), text.count("calls/s")), (2, 0, 0))
        self.assertRegex(text, r"%.* work\b")

    def test_a_container_is_watched_from_outside(self):
        container = ["unshare", "--map-root-user", "--pid", "--kill-child", "--mount-proc"]
        if run([*container, "true"]).returncode != 0:
            self.skipTest("this user may not make namespaces")
        (self.work / "inside").mkdir()
        script = 'mount -t tmpfs none inside && cd inside && cp "$0" app && LD_PRELOAD=$1 HPERF_OUTPUT=out exec ./app'
        outer = self.start(*container, "sh", "-c", script, self.compile("takes_orders.c"), AGENT)
        server = Server(outer, None)
        server.ask("work 3")
        server.pid = int(Path(f"/proc/{outer.pid}/task/{outer.pid}/children").read_text())
        summary = json.loads(hperf("top", server.pid, "--json", "--interval", 0.2, "--count", 1))
        # Only the kernel knows of the time since a blocked thread last ran.
        self.assertGreater(summary["thread-list"][0]["blocked-ns"], 0.1e9)
        self.assertEqual(Profile(server.snapshot()).functions()["work"]["calls"], 3)

    def test_bad_requests(self):
        self.assertIn("has no recording", self.refused("top", os.getpid()))
        for interval in "0", "nan", "soon":
            self.assertIn("--interval", self.refused("top", os.getpid(), "--interval", interval))


class InATerminal(ServerTest):
    def setUp(self):
        super().setUp()
        require_program("tmux")
        self.watched = self.server()
        self.watched.ask("take 7", "spin")
        top = shlex.join([str(HPERF), "top", str(self.watched.pid), "--interval", "0.3"])
        script = f'trap : INT; was=$(stty -g); {top}; [ "$was" = "$(stty -g)" ] && echo restored; read line'
        self.tmux("new-session", "-d", "-x", 150, "-y", 20, "sh", "-c", script)
        self.addCleanup(self.tmux, "kill-server")
        self.see(r"Functions by cpu\n.*\n.* work\b")

    def tmux(self, *arguments):
        done = run(["tmux", "-u", "-f", "/dev/null", "-S", self.work / "tmux", *arguments])
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def see(self, pattern):
        return wait_for(lambda: self.tmux("capture-pane", "-p"), re.compile(pattern).search)

    def press(self, keys, pattern):
        self.tmux("send-keys", *keys.split())
        return self.see(pattern)

    def test_keys_sort_filter_and_open_callers(self):
        self.press("Left", r"Functions by live\n.*\n.* take\b")
        self.press("Right Right Right", r"Functions by calls/s\n.*\n.* work\b")
        self.press("/ W O x BSpace Enter", r'with "WO"\n.*\n.* work\b.*\n\n')
        self.press("Enter", r"Callers of work by calls/s\n.*\n.* spin\b.*\n\n")
        self.press("Escape", "Functions by calls/s\n")
        self.press("t", r"Threads by calls/s\n.*\n.* spinner\b")
        self.press("Space", r"\(frozen\)")
        self.assertNotIn("Threads", self.press("q", "restored"))

    def test_it_fits_each_size(self):
        self.see("p50")
        for width, height in (60, 10), (3, 2), (100, 30):
            self.tmux("resize-window", "-x", width, "-y", height)
            screen = self.see(rf"\A(.*\n){{{height - 1}}}q ?.*\n\Z")
            if width == 60:
                self.assertNotIn("p50", screen)
                self.assertIn(" work", screen)
        self.press("C-c", "restored")

    def test_it_tells_of_a_pause_and_of_the_end(self):
        self.watched.pause()
        self.see("Recording is paused")
        self.watched.finish()
        self.see(rf"process {self.watched.pid} has ended\nrestored")
