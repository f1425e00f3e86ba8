"""Libraries of other versions than the installed ones."""

import platform
import re
import subprocess

from harness import HPERF, ROOT, ProfilingTest, run

UNWINDER = f"libunwind-{platform.machine()}.so.8"


class Libunwind(ProfilingTest):
    def doctor_with(self, load_offset, broken=0):
        real = subprocess.check_output(["gcc", f"-print-file-name={UNWINDER}"], text=True).strip()
        self.compile("other_libunwind.c", "-shared", "-fPIC", f'-DREAL_LIBRARY="{real}"', f"-DBROKEN={broken}",
                     f"-DLOAD_OFFSET={load_offset}", instrument=False, name=UNWINDER)
        done = run([HPERF, "doctor"], env={"LD_LIBRARY_PATH": self.work})
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return re.search(r"(?m)^  (\w+) +unwinder +(.*)", done.stdout).groups()

    def test_each_layout_unwinds(self):
        for load_offset in 0, 1:
            self.assertEqual(self.doctor_with(load_offset), ("ok", f"{UNWINDER} unwound a trial stack"))

    def test_doctor_notices_one_that_loads_but_cannot_unwind(self):
        verdict, detail = self.doctor_with(1, broken=1)
        self.assertEqual(verdict, "no")
        self.assertIn("could not unwind", detail)


class Fmt(ProfilingTest):
    def test_sources_include_the_headers_of_version_11_and_later(self):
        sources = {path: path.read_text() for path in (ROOT / "collector").rglob("*") if path.suffix in (".cpp", ".h")}
        self.assertGreater(len(sources), 100)
        self.assertEqual([path for path, text in sources.items()
                          if "<fmt/core.h>" in text or ("fmt::join" in text and "<fmt/ranges.h>" not in text)], [])
