"""Runs the recipe of docs/ci.md. Each command must print the lines that the page shows."""

import os
import re

from harness import BUILD, ROOT, run
from reading import ReadingTest

PAGE = (ROOT / "docs" / "ci.md").read_text()


def blocks(language):
    return [text for kind, text in re.findall(r"^```(\w*)\n(.*?)^```", PAGE, re.S | re.M) if kind == language]


def without_paths(line):
    return " ".join(re.sub(r"[^\s(]*/(?=service.cpp)", "", line).split())


class Recipe(ReadingTest):
    def test_every_command_does_what_the_page_says(self):
        for folder in "agent", "examples":
            (self.work / folder).symlink_to(ROOT / folder)
        (self.work / "ci").mkdir()
        for text in blocks("sh") + blocks(""):
            (self.work / re.match(r"# (ci/\S+)", text)[1]).write_text(text)
        steps = [step.splitlines() for block in blocks("console") for step in re.split(r"^\$ ", block, flags=re.M)[1:]]
        for command, *shown in steps:
            done = run(["bash", "-c", command], self.work, {"PATH": f"{BUILD}:{os.environ['PATH']}", "COLUMNS": ""})
            self.assertEqual(done.returncode, any(line.startswith("FAIL") for line in shown), done.stdout + done.stderr)
            printed = [without_paths(line) for line in done.stdout.splitlines()]
            for line in shown:
                if line not in ("", "..."):
                    self.assertIn(without_paths(line), printed, command)
        workflow = re.findall(r"run: (.*)", blocks("yaml")[0])
        self.assertEqual(len(workflow), 3)
        self.assertLessEqual(set(workflow), {command for command, *_ in steps})
