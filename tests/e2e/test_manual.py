"""Every link between the manual's pages leads somewhere."""

import re
import unittest

from harness import ROOT


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text())


def anchors(page):
    titles = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


class Manual(unittest.TestCase):
    def test_links(self):
        links = [(page, file, anchor) for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
                 for file, anchor in re.findall(r"]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose(page))]
        self.assertGreater(len(links), 100)
        for page, file, anchor in links:
            target = page.parent / file if file else page
            with self.subTest(f"{page.name}: {file}#{anchor}"):
                self.assertTrue(target.exists())
                self.assertTrue(not anchor or anchor in anchors(target))
