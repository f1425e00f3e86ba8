"""A forked process has figures and notes of its own, and sums over processes say that they are sums."""

from harness import hperf
from reading import ReadingTest, by_name


class ForkedFigures(ReadingTest):
    def worker_of(self, source):
        profile = self.profile(self.compile(source))
        return profile, ["--process", profile.done.stdout.strip()]

    def test_time_in_a_call_that_was_inherited(self):
        profile, worker = self.worker_of("numbers/inherited_call.c")
        self.assertGreater(profile.functions(*worker)["start_worker"]["self-ns"], 190_000_000)
        self.assertRegex(hperf("report", profile.folder, *worker), r"\d m?s .*start_worker")
        self.command("check", profile.folder, *worker, "--budget", "self=1ms", status=1)

    def test_the_note_that_recording_was_off(self):
        profile, worker = self.worker_of("numbers/off_across_fork.c")
        summary = profile.summary(*worker)
        self.assertEqual(by_name(summary["functions"])["serve"]["calls"], 3)
        self.assertIn("switched recording off", " ".join(summary["notes"]))

    def test_one_processs_peak_beside_the_leaks_of_all(self):
        folder = self.profile(self.compile("half_instrumented.cpp"), "fork").folder
        self.assertRegex(hperf("report", folder),
                         r"50\.\d MiB at the largest process's peak, .*90\.\d MiB .* by all processes together")
