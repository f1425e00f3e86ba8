"""CPU time by samples, in programs that were not rebuilt and that measure their own truth."""

from harness import CHECKED_AGENT, hperf, run, sized
from truth import PERIOD_NS, TruthTest, below, line_of

HIGHEST_RATE = 10_000


class Shares(TruthTest):
    def test_functions_get_their_true_shares_at_any_rate(self):
        program = self.build("sampling/known_shares.c")
        for period_ns, settings in (PERIOD_NS, {}), (20e6, {"HPERF_SAMPLE": 50}):
            profile, truth = self.observe(program, 8, **settings)
            cpu, functions, whole = profile.summary()["cpu"], profile.functions(), sum(truth.values())
            due = whole / period_ns
            self.assert_between(cpu["ns"] / whole, 0.93, 1.1)
            self.assert_between(cpu["samples"] / due, 0.35, 1.4)
            for name, true_ns in truth.items():
                share = true_ns / whole
                self.assertAlmostEqual(functions[name]["cpu-self-ns"] / cpu["ns"], share,
                                       delta=4 * (share * (1 - share) / due) ** 0.5 + 0.01)
            self.assertEqual([functions["parse"][key] for key in ("kind", "calls", "self-ns")], ["unwound", None, None])
        text = hperf("report", profile.folder)
        self.assertLess(text.index("parse"), text.index("solve"))
        self.assertNotIn("-finstrument-functions", text[:text.index("parse")])

    def test_with_sampling_off_the_figures_are_null(self):
        profile, _ = self.observe(self.build("sampling/known_shares.c"), 1, HPERF_SAMPLE="off")
        self.assertEqual({row[key] for row in profile.summary()["functions"]
                          for key in ("cpu-self-ns", "cpu-total-ns", "samples")}, {None})

    def test_time_in_the_kernel_belongs_to_the_function_that_entered_it(self):
        profile, truth = self.observe(self.build("sampling/kernel_time.c"))
        cpu = profile.summary()["cpu"]
        self.assert_sampled(cpu["user-ns"], truth.pop("user"))
        self.assert_sampled(cpu["kernel-ns"], truth.pop("kernel"))
        self.assert_all_sampled(profile, truth, "cpu-total-ns")
        self.assertLess(cpu["profiler-ns"], 0.1 * cpu["ns"])


class Threads(TruthTest):
    def test_each_is_sampled_by_its_own_cpu_time(self):
        profile, truth = self.observe(self.build("sampling/unequal_threads.c"))
        self.assert_all_sampled(profile, truth)
        alone = profile.summary("--thread", "encoder")
        self.assert_sampled(alone["cpu"]["ns"], truth["encode"])
        self.assertNotIn("resize", [row["name"] for row in alone["functions"]])

    def test_those_that_block_every_signal_are_sampled(self):
        self.assert_all_sampled(*self.observe(self.build("sampling/masked_threads.c")))

    def test_those_shorter_than_a_period_share_their_time(self):
        profile, truth = self.observe(self.build("sampling/short_threads.c"))
        # On a busy machine they tend to fall between the scheduler's ticks.
        least, most = sorted((truth["ticked"], truth["answer_request"]))
        found = profile.functions()["answer_request"]["cpu-self-ns"]
        self.assert_sampled(found, min(max(found, least), most))


class Processes(TruthTest):
    def test_a_busy_program_behind_a_script_is_reported_and_brief_helpers_are_not(self):
        program = self.build("sampling/behind_a_script.c")
        profile, truth = self.observe("sh", "-c", '/bin/true; "$0"; /bin/true', program)
        self.assertEqual(profile.summary()["processes"], 2)
        self.assert_all_sampled(profile, truth)

    def test_subshells_share_few_collectors_and_each_has_its_report(self):
        script = 'i=0; while [ $i -lt 300 ]; do i=$(echo $((i + 1))); done; ls "$HPERF_OUTPUT" | grep -c json'
        profile = self.profile("sh", "-c", script)
        self.assertEqual(profile.done.stdout, "257\n")
        self.assertEqual((len(profile.files()), len(list(profile.folder.iterdir()))), (301, 301))

    def test_a_subshell_that_outlives_its_shell_writes_its_own_report(self):
        profile = self.profile("sh", "-c", "(while kill -0 $$ 2>/dev/null && ! grep -q Z /proc/$$/stat; do :; done) &",
                               HPERF_HEAP="off")
        self.assertEqual([path.suffix for path in profile.folder.iterdir()], [".json", ".json"])

    def test_the_first_process_can_be_followed_alone(self):
        self.assertEqual(len(self.profile("sh", "-c", "x=$(echo 1); true", HPERF_FOLLOW="first").files()), 1)

    def test_sampling_follows_fork_and_exec_and_counts_nothing_twice(self):
        program = self.build("sampling/exec_and_fork.c")
        signal_states = run([program], self.work).stdout
        self.assertIn("SigPnd", signal_states)
        self.told()
        profile = self.profile(program, HPERF_FOLLOW="all")
        self.assertEqual((profile.done.stdout, profile.done.returncode), (signal_states, 0))
        truth = self.told()
        self.assertEqual(len(truth), 4)
        self.assert_all_sampled(profile, truth)

    def test_a_snapshot_and_sigkill_lose_no_sample(self):
        with self.running(self.build("sampling/sigkill.c"), "ready\n") as (process, profile, snapshot):
            process.communicate("\n", timeout=120)
        truth = self.told()
        self.assert_all_sampled(profile, truth)
        del truth["last_work"]
        self.assert_all_sampled(snapshot, truth)
        self.assertNotIn("last_work", snapshot.functions())


class Stacks(TruthTest):
    def test_they_pass_through_libc_the_vdso_and_signal_frames_with_inlined_frames_and_lines(self):
        source = "sampling/whole_stacks.c"
        profile, truth = self.observe(self.build(source, "-fomit-frame-pointer", compiler="gcc"))
        paths = profile.paths("cpu-ns")
        for caller in "sort_orders", "sort_names":
            self.assert_sampled(below(paths, "main", caller, "shuffle_and_sort", "compare"), truth[caller], caller)
        self.assert_sampled(below(paths, "main", "watch_clock"), truth["watch_clock"])
        self.assert_sampled(below(paths, "main", "ask_for_reload", "reload"), truth["reload"])
        self.assertGreater(below(paths, "main"), 0.97 * sum(paths.values()))
        self.assert_sampled(below(paths, "store", "checksum"), truth["hot line"] + truth["warm line"])
        lines = {(row["function"], row["line"]): row["cpu-self-ns"] for row in profile.summary("--lines")["lines"]}
        for name in "hot line", "warm line":
            self.assert_sampled(lines["checksum", line_of(source, name)], truth[name], name)
        self.assertIn("hot line", hperf("report", profile.folder, "--lines"))

    def test_a_librarys_samples_hang_below_the_exact_call(self):
        library = self.build("sampling/joint_tree_library.c", "-shared", "-fPIC", name="libcrunch.so")
        profile, truth = self.observe(self.build("sampling/joint_tree.c", library, instrument=True))
        rows, paths = profile.summary()["functions"], profile.paths("cpu-ns")
        for name, calls in {**dict.fromkeys(truth, 10), "crunch": None}.items():
            self.assertEqual([row["calls"] for row in rows if row["name"] == name], [calls])
        self.assert_all_sampled(profile, truth, "cpu-total-ns")
        for caller in "encode", "verify":
            self.assert_sampled(below({path: ns for path, ns in paths.items() if path.endswith(f";{caller};crunch")},
                                      "main"), truth[caller])
        self.assertEqual(below(paths, "main", "main"), 0)

    def test_a_stripped_librarys_functions_go_by_their_starts(self):
        library = self.build("sampling/stripped_library_codec.c", "-fno-toplevel-reorder", "-shared", "-fPIC",
                             compiler="gcc", name="libcodec.so")
        symbols = map(str.split, run(["nm", "--defined-only", library]).stdout.splitlines())
        names = {name: f"libcodec.so+{int(start, 16):#x}" for start, _, name in symbols}
        run(["strip", library])
        profile, truth = self.observe(self.build("sampling/stripped_library.c", library))
        self.assert_all_sampled(profile, {names[function]: true_ns for function, true_ns in truth.items()})
        self.assertNotIn("codec_version", profile.functions())


class TheProgramDoesNotNotice(TruthTest):
    def test_no_call_is_interrupted_at_any_rate(self):
        program = self.build("sampling/no_interruptions.c")
        for rate in "on", HIGHEST_RATE:
            self.assert_all_sampled(*self.observe(program, HPERF_SAMPLE=rate, LD_PRELOAD=CHECKED_AGENT))

    def test_its_own_signals_and_timers_are_untouched(self):
        self.assert_all_sampled(*self.observe(self.build("sampling/own_signals.c")))

    def test_a_signal_of_its_own_at_the_same_tick_takes_no_sample_away(self):
        self.assert_all_sampled(*self.observe(self.build("sampling/own_cpu_timer.c")))

    def test_on_full_stacks_and_in_a_throw_malloc_or_the_loader(self):
        self.build("sampling/tight_spots_plugin.c", "-shared", "-fPIC", name="plugin.so")
        self.assert_all_sampled(*self.observe(self.build("sampling/tight_spots.cpp"), LD_PRELOAD=CHECKED_AGENT))

    def test_in_a_storm_of_throws_forks_plugins_and_allocations(self):
        self.build("sampling/tight_spots_plugin.c", "-shared", "-fPIC", name="plugin.so")
        program = self.build("sampling/storm.cpp")
        for _ in range(sized(1, 10)):
            profile = self.profile(program, sized(2, 60), HPERF_SAMPLE=HIGHEST_RATE, HPERF_EVENTS=1000)
            self.assertEqual((profile.done.stdout, profile.done.returncode), ("", 0), profile.done.stderr)
            self.assertGreater(profile.functions()["plugin_run"]["samples"], 0)
