"""Runs the commands of docs/tutorial.md. Each must print the lines that the page shows, give or take its figures."""

import os
import re

from harness import BUILD, ROOT, run
from reading import ReadingTest


def steps():
    """Pairs of a command and the lines shown for it."""
    for block in re.findall(r"```console\n(.*?)```", (ROOT / "docs" / "tutorial.md").read_text(), re.S):
        for step in re.split(r"^\$ ", block.replace("\\\n", " "), flags=re.M)[1:]:
            command, *shown = step.splitlines()
            yield command, [line for line in shown if line.strip() not in ("", "...")]


def steady(line):
    """A line without what changes from run to run: times, shares, ids, and how often and for whom a thread waited."""
    line = re.sub(r"( for [\d.]+%.*|\.)$|(?<=waited )\d+ times|(?<=slept )\d+ times", "", line)
    line = re.sub(r"[-+<~]?[\d.]+( [num]?s\b|%)|\b(worker |order-)\d+|\S*/(?=service.cpp)| \*", "", line)
    return " ".join(re.sub(r"^\d+ calls(?=, up to| took)|for \d+ reasons", "", line).split())


class Tutorial(ReadingTest):
    def test_every_command_does_what_the_page_says(self):
        for folder in ("agent", "examples"):
            (self.work / folder).symlink_to(ROOT / folder)
        commands = list(steps())
        self.assertGreater(len(commands), 10)
        for command, shown in commands:
            done = run(["bash", "-c", command], self.work, {"PATH": f"{BUILD}:{os.environ['PATH']}", "COLUMNS": ""})
            breached = any(line.startswith("FAIL") for line in shown)
            self.assertEqual(done.returncode, int(breached), f"{command}\n{done.stdout}{done.stderr}")
            printed = [steady(line) for line in done.stdout.splitlines()]
            for line in shown:
                self.assertIn(steady(line), printed, f"{command}\n{done.stdout}")
