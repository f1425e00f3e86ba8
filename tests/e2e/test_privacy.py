"""Nothing private travels unasked, and no output destroys an input."""

import gzip
import json
import os
import shutil
import stat
import struct
import subprocess
import time
from pathlib import Path

from answers import page_data
from harness import HPERF, ROOT, environment, hperf
from reading import ReadingTest, hperf_json

SECRET = "correct-horse-7f3a"
FORMATS = ("folded", "chrome", "speedscope", "pprof", "callgrind", "csv")


class PrivacyTest(ReadingTest):
    def build(self, text, *flags, name="app.c", **options):
        (self.work / name).write_text(text)
        return self.compile(self.work / name, *flags, **options)

    def page(self, folder, *flags):
        done = self.command("view", folder, "-o", "-", *flags)
        self.notice = done.stderr
        return page_data(done.stdout)

    def rewrite(self, folder, change):
        reports = [json.loads(path.read_text()) for path in folder.glob("*.hperf.json")]
        for report in reports:
            change(report)
        return self.save(*reports)


class Arguments(PrivacyTest):
    def setUp(self):
        super().setUp()
        self.program = self.build("#include <stdio.h>\nint main(void) { puts(\"ready\"); fflush(0); getchar(); }")

    def made_to_be_passed_on(self, folder, *flags):
        texts = {"page": json.dumps(self.page(folder, *flags))}
        for name in FORMATS:
            hperf("export", folder, "-f", name, "-o", self.work / name, *flags)
            contents = (self.work / name).read_bytes()
            texts[name] = (gzip.decompress(contents) if name == "pprof" else contents).decode(errors="replace")
        return texts

    def test_a_report_masks_secrets_and_keeps_the_rest(self):
        report, = self.profile(self.program, "--user=ann", f"--password={SECRET}", f"db://ann:{SECRET}@host").reports()
        self.assertEqual(report["process"]["command"][1:], ["--user=ann", "--password=***", "db://ann:***@host"])

    def test_a_script_and_the_programs_that_it_starts(self):
        script = f"TOKEN={SECRET} env API_KEY={SECRET} {self.program} --token '{SECRET}'; true"
        files = self.profile("sh", "-c", script, HPERF_FOLLOW="all").files()
        self.assertGreaterEqual(len(files), 3)
        for file in files:
            self.assertNotIn(SECRET, file.read_text())

    def test_pages_and_exports_have_arguments_only_when_asked(self):
        def as_release_one_wrote_it(report):
            report["process"]["command"] += ["patient-17.csv", f"--password={SECRET}"]
        folder = self.rewrite(self.profile(self.program).folder, as_release_one_wrote_it)
        for name, text in self.made_to_be_passed_on(folder).items():
            self.assertNotRegex(text, f"patient-17|{SECRET}", name)
        asked = self.made_to_be_passed_on(folder, "--arguments")
        self.assertEqual({name for name in asked if "patient-17" in asked[name]}, {"page", "speedscope", "callgrind"})
        for text in [*asked.values(), hperf("report", folder), json.dumps(hperf_json("report", folder))]:
            self.assertNotIn(SECRET, text)

    def test_ps_does_not_show_the_secret_in_records_own_arguments(self):
        with subprocess.Popen([HPERF, "record", "--log", "off", self.program, f"--password={SECRET}"], cwd=self.work,
                              env=environment(), stdin=subprocess.PIPE, stdout=subprocess.PIPE) as record:
            record.stdout.readline()
            self.assertEqual(Path(f"/proc/{record.pid}/cmdline").read_text().rstrip("\0").split("\0")[-2:],
                             [str(self.program), "--password=***"])


class Source(PrivacyTest):
    PLAIN = "int handle(void) {\n  return 0;\n}\nint main(void) { return handle(); }\n"

    def lines(self, folder, *flags):
        return {Path(path).name: [text for _, text in sorted((int(at), text) for at, text in source["lines"].items())]
                for path, source in self.page(folder, *flags)["sources"].items()}

    def test_a_page_holds_the_functions_that_ran_and_nothing_beside_them(self):
        text = """#include <cstdlib>
const char* before = "PRIVATE";
// Shown with it.
int braces_in_text() {
  const char* open[] = {"{", R"x(")" {
  )x"}; /* {
  { */ return *open[0] + '{' + 1'000;  // {
}
const char* after = "PRIVATE";
void* one_line() { return malloc(5); }
const char* after_a_site = "PRIVATE";
struct Shape {
  int a, b;
  Shape() : a{1},
            b{2} {
#ifdef NEVER
    if (a) {
#else
    if (b) {
#endif
      ++a;
    }
  }
  const char* unused() { return "PRIVATE"; }
};
#define DEFINE(name) int name() { return 0; }
DEFINE(by_macro)

const char* signing_key() {
  return "PRIVATE";
}
int main() { return braces_in_text() * 0 + !one_line() + Shape().a * 0 + by_macro(); }
const char* last = "PRIVATE";
"""
        everything = text.splitlines()
        for compiler in "gcc", "clang":
            folder = self.profile(self.build(text, name="app.cpp", compiler=compiler)).folder
            self.assertEqual(self.lines(folder)["app.cpp"],
                             [everything[at - 1] for at in (*range(3, 9), 10, *range(14, 24), 27, 32)], compiler)

    def test_the_runs_own_source_is_found_however_it_was_built(self):
        (self.work / "grow.h").write_text("#include <stdlib.h>\nstatic inline __attribute__((always_inline))\n"
                                          "void* grow(void) { return malloc(9); }\n")
        text = '#include "grow.h"\nvoid* volatile kept;\nint main(void) { kept = grow(); }\n'
        for flags in [], ["-gsplit-dwarf"], ["-gdwarf-4"], ["-flto"], ["-Wl,--build-id=none", "-no-pie"]:
            for instrument in True, False:
                folder = self.profile(self.build(text, *flags, instrument=instrument)).folder
                self.assertIn("grow.h", self.lines(folder), (flags, instrument, self.notice))

    def test_a_report_cannot_name_another_file(self):
        folder, private = self.profile(self.build(self.PLAIN)).folder, self.work / "id_rsa"
        private.write_text("PRIVATE\n" * 9)
        named = self.rewrite(folder, lambda report: report["functions"][0].update(file=str(private)))
        self.assertEqual(set(self.lines(named)), {"app.c"})
        self.assertRegex(self.notice, "left out 1 source file, such as .*id_rsa.*--source FOLDER")

    def test_a_run_from_another_host_has_source_only_when_asked(self):
        folder = self.rewrite(self.profile(self.build(self.PLAIN)).folder,
                              lambda report: report["process"].update(host="elsewhere"))
        self.assertEqual(self.lines(folder), {})
        self.assertEqual(self.lines(folder, "--source", folder), {})
        self.assertEqual(self.lines(folder, "--source", self.work), {"app.c": self.PLAIN.splitlines()})

    def test_a_program_that_came_with_the_reports_proves_nothing(self):
        program = self.build(self.PLAIN)
        folder = self.profile(program).folder
        time.sleep(0.02)  # files' times are coarse
        os.replace(shutil.copy2(program, self.work / "unpacked"), program)
        self.assertEqual(self.lines(folder), {})
        postdated = self.rewrite(folder, lambda report: report["process"]["end"].update(sec=2**32))
        self.assertEqual(self.lines(postdated), {})


class Output(PrivacyTest):
    def setUp(self):
        super().setUp()
        self.program = self.build("int main(void) {}")
        self.folder = self.profile(self.program).folder
        self.writers = (["view"], ["export", "-f", "csv"], ["diff", "--html", self.folder])

    def test_a_new_file_follows_the_umask_and_a_replaced_one_keeps_its_mode(self):
        output = self.work / "output"
        for command in self.writers:
            output.unlink(missing_ok=True)
            self.command(*command, self.folder, "-o", output, umask=0o027)
            self.assertEqual(stat.S_IMODE(output.stat().st_mode), 0o640)
            for mode in 0o600, 0o400, 0o664:
                output.chmod(mode)
                self.command(*command, self.folder, "-o", output, umask=0o022)
                self.assertEqual(stat.S_IMODE(output.stat().st_mode), mode)

    def test_a_replaced_file_keeps_its_access_list(self):
        output, nobody = self.work / "output", 0xffffffff
        output.touch(0o600)
        entries = ((0x01, 6, nobody), (0x02, 4, 4242), (0x04, 0, nobody), (0x10, 4, nobody), (0x20, 0, nobody))
        one_reader = struct.pack("<I", 2) + b"".join(struct.pack("<HHI", *entry) for entry in entries)
        try:
            os.setxattr(output, "system.posix_acl_access", one_reader)
        except OSError as error:
            self.skipTest(f"no access lists here: {error}")
        self.command("view", self.folder, "-o", output)
        self.assertEqual(os.getxattr(output, "system.posix_acl_access"), one_reader)

    def test_no_input_is_overwritten_under_any_name(self):
        report, = self.folder.glob("*.hperf.json")
        (self.work / "soft").symlink_to(report)
        os.link(report, self.work / "hard")
        unread = Path(shutil.copy(next((ROOT / "tests/fixtures/1.0/fast").iterdir()), self.folder))
        for output in report, self.work / "soft", self.work / "hard", unread, self.program, self.work / "app.c":
            before = output.read_bytes()
            for command in self.writers:
                self.assertIn("would overwrite", self.refused(*command, self.folder, "-o", output))
            self.assertEqual(output.read_bytes(), before)

    def test_a_link_in_the_runs_folder_is_not_followed(self):
        (self.work / "notes").write_text("mine")
        (self.folder / "hperf-view.html").symlink_to(self.work / "notes")
        self.command("view", self.folder, env={"DISPLAY": "", "WAYLAND_DISPLAY": ""})
        self.assertEqual((self.work / "notes").read_text(), "mine")
        self.assertEqual(page_data((self.folder / "hperf-view.html").read_text())["kind"], "run")
