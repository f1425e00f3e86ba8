"""For the tests of the reading commands: plain hperf files with known answers, and other projects' programs."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import HPERF, INSTRUMENT, PROGRAMS, ROOT, ProfilingTest, hperf, run

EPOCH_NS = 1_800_000_000 * 10**9


class Trace:
    """Writes one thread's events. Time passes only where a test says so."""

    def __init__(self, thread=1, start=0):
        self.thread, self.now, self.events = thread, start, []

    def event(self, kind, **fields):
        sec, nsec = divmod(EPOCH_NS + self.now, 10**9)
        self.events.append({"type": kind, "timestamp": {"sec": sec, "nsec": nsec},
                            **{key.replace("_", "-"): value for key, value in fields.items()}})
        return self

    def enter(self, name, **fields):
        return self.event("func-enter", func_name=name, **fields)

    def leave(self, name):
        return self.event("func-leave", func_name=name)

    def wait(self, ns):
        self.now += ns
        return self

    def call(self, name, ns):
        return self.enter(name).wait(ns).leave(name)

    def alloc(self, ptr, size):
        return self.event("mem-alloc", ptr=ptr, size=size)

    def free(self, ptr):
        return self.event("mem-free", ptr=ptr)

    def document(self):
        return {"filetype": "hperf-report", "version": 1, "unique-id": self.thread,
                "num-events": len(self.events), "dropped-events": 0, "events": self.events}


def require_tool(present, name):
    """Skips a test whose outside program is absent, but never in CI."""
    if present:
        return
    assert not os.environ.get("HPERF_REQUIRE_TOOLS"), f"{name} is not installed"
    raise unittest.SkipTest(f"{name} is not installed")


def require_program(name):
    require_tool(shutil.which(name), name)


def by_name(rows):
    return {row["name"]: row for row in rows}


def hperf_json(*arguments):
    return json.loads(hperf(*arguments, "--json"))


class ReadingTest(ProfilingTest):
    def save(self, *documents):
        """Writes traces or documents into a new run folder."""
        folder = Path(tempfile.mkdtemp(dir=self.work, prefix="saved-"))
        for number, document in enumerate(documents):
            whole = document.document() if isinstance(document, Trace) else document
            (folder / f"saved-{number}.{whole.get('unique-id')}.hperf.json").write_text(json.dumps(whole))
        return folder

    def command(self, *arguments, status=0, **options):
        done = run([HPERF, *arguments], self.work, **options)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def refused(self, *arguments):
        """The one line with which a command refuses its input."""
        done = self.command(*arguments, status=2)
        self.assertEqual(done.stdout, "")
        self.assertRegex(done.stderr, r"(^|\n)hperf: [^\n]+\n\Z")
        return done.stderr


class KnownShapeTest(ReadingTest):
    """Builds programs/known_shape.cpp once for all its tests."""

    @classmethod
    def setUpClass(cls):
        cls.program = Path(cls.enterClassContext(tempfile.TemporaryDirectory())) / "known_shape"
        subprocess.run(["g++", "-O1", "-g", "-fno-builtin", "-pthread", INSTRUMENT, PROGRAMS / "known_shape.cpp",
                        f"-I{ROOT}/agent/include", "-o", cls.program], check=True)

    def record(self, *arguments, **settings):
        """The program is so brief that a sample would be a stray one, and add rows by chance."""
        return self.profile(self.program, *arguments, **{"HPERF_SAMPLE": "off", **settings}).folder

    def changed_reports(self, folder, change):
        reports = [json.loads(path.read_text()) for path in folder.glob("*.hperf.json")]
        for report in reports:
            change(report)
        return self.save(*reports)
