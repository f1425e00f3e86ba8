"""The check of the layers' order, which scripts/lint runs, finds each way of breaking it."""

import sys

from harness import ROOT, ProfilingTest, run


class Layers(ProfilingTest):
    def check(self, source, header, spelling=None):
        spelling = spelling or f'"{header}"'
        tree = {"collector/CMakeLists.txt": "set(HPERF_COLLECTOR_LAYERS low\n  high)\n", header: "",
                source: f"#include <vector>\n#include {spelling}\n"}
        root = self.work / str(len(list(self.work.iterdir())))
        for name, text in tree.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)
        done = run([sys.executable, ROOT / "scripts" / "check-layers", root])
        self.assertEqual((done.returncode, done.stderr), (int(done.stdout != ""), ""))
        return done.stdout

    def test_includes_may_point_down(self):
        for source, header in [("agent/calls/a.cpp", "agent/base/b.h"), ("shim/a.cpp", "agent/hooks/b.h"),
                               ("collector/high/a.h", "collector/low/b.h"), ("collector/low/a.h", "agent/format/b.h")]:
            self.assertEqual(self.check(source, header), "")

    def test_includes_may_not_point_up_or_across(self):
        for source, header in [("agent/base/a.cpp", "agent/calls/b.h"), ("agent/hooks/a.h", "shim/b.h"),
                               ("collector/low/a.h", "collector/high/b.h"), ("collector/high/a.h", "agent/base/b.h"),
                               ("shim/a.cpp", "collector/low/b.h")]:
            self.assertRegex(self.check(source, header), f"^{source}:2: .* may not include {header}\n$")

    def test_the_spelling_does_not_hide_it(self):
        for spelling in '"../high/b.h"', "<collector/high/b.h>":
            self.assertIn("may not include", self.check("collector/low/a.h", "collector/high/b.h", spelling))

    def test_a_new_folder_needs_a_place(self):
        self.assertIn("agent/new has no place", self.check("agent/new/a.h", "agent/base/b.h"))
