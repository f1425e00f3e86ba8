"""Names, source lines and allocation stacks, however the program was built."""

import jsonschema

import schema
from harness import COMPILERS, PROGRAMS, ProfilingTest, run

SOURCE = PROGRAMS / "named_sites.cpp"


def line_of(mark):
    [line] = [n for n, text in enumerate(SOURCE.read_text().splitlines(), 1) if text.endswith(f"// {mark}")]
    return line


def chain_of(report, site):
    """Outermost first."""
    frames, chain = report["heap"]["frames"], []
    row = report["heap"]["sites"]["frame"][site]
    while row >= 0:
        chain.insert(0, (report["functions"][frames["function"][row]]["name"], frames["line"][row]))
        row = frames["parent"][row]
    return chain


def leak_of(report, size):
    return report["heap"]["sites"]["leaked-bytes"].index(size)


def timed(report):
    return {function["name"]: function for function in report["functions"] if function["kind"] == "function"}


class Symbols(ProfilingTest):
    def build(self, *flags, **options):
        self.library = self.compile("named_library.c", "-shared", "-fPIC", name="libnamed.so")
        return self.compile(SOURCE, "-std=c++17", self.library, *flags, **options)

    def report_of(self, program, **settings):
        [report] = self.profile(program, **settings).reports()
        return report

    def check_names(self, report):
        functions = timed(report)
        inlined = functions["store::inlined_everywhere"]
        self.assertEqual((inlined["file"], inlined["line"], inlined["system"]),
                         (str(SOURCE), line_of("definition"), False))
        [closure] = [row for name, row in functions.items() if name.startswith("main::")]
        self.assertEqual(closure["line"], line_of("lambda"))
        for name, line in ("doubled", 1), ("in_library", 3):
            self.assertEqual((functions[name]["module"], functions[name]["line"]), (str(self.library), line))
        self.assertTrue(all(row["system"] for name, row in functions.items() if name.startswith("std::")))
        self.assertEqual(chain_of(report, leak_of(report, 1001)),
                         [("store::inlined_everywhere", line_of("plain call")),
                          ("store::plain_helper", line_of("inlined call")),
                          ("store::inlined_helper", line_of("malloc"))])
        self.assertEqual(chain_of(report, leak_of(report, 1002)), [("store::inlined_everywhere", line_of("new"))])

    def test_every_way_of_building(self):
        for compiler in COMPILERS:
            for flags in ["-O0"], ["-O2"], ["-O2", "-gdwarf-4", "-fno-pie", "-no-pie"]:
                with self.subTest(compiler=compiler, flags=flags):
                    self.check_names(self.report_of(self.build(*flags, compiler=compiler)))

    def test_split_dwarf(self):
        self.check_names(self.report_of(self.build("-gsplit-dwarf")))

    def test_a_stub_in_a_program_that_is_not_pie_stands_for_the_librarys_function(self):
        taker = self.work / "taker.cpp"
        taker.write_text('extern "C" int in_library(int);\nint (*take())(int) { return in_library; }\n')
        self.check_names(self.report_of(self.build(taker, "-fno-pie", "-no-pie")))

    def test_a_debug_file_must_be_the_programs_own(self):
        for flag in "-Wl,--build-id", "-Wl,--build-id=none":
            with self.subTest(flag):
                program, debug = self.build(flag), self.work / "app.debug"
                run(["objcopy", "--only-keep-debug", "--compress-debug-sections", program, debug])
                run(["objcopy", "--strip-all", f"--add-gnu-debuglink={debug}", program])
                self.check_names(self.report_of(program))
                run(["objcopy", "--only-keep-debug", self.library, debug])
                report = self.report_of(program)
                self.assertNotIn("main", timed(report))
                self.assertIn("is stripped", report["process"]["notes"][0])

    def test_without_debug_information_a_chain_still_starts_at_its_node(self):
        report = self.report_of(self.build("-g0"))
        self.assertIsNone(timed(report)["main"]["file"])
        self.assertEqual(chain_of(report, leak_of(report, 1001)),
                         [("store::inlined_everywhere", 0), ("store::plain_helper", 0)])

    def test_only_the_programs_own_leaks_are_not_the_runtimes(self):
        for instrument in True, False:
            with self.subTest(instrument=instrument):
                report = self.report_of(self.build(instrument=instrument))
                sites = report["heap"]["sites"]
                leaks = [(size, runtime) for size, runtime in zip(sites["leaked-bytes"], sites["runtime"]) if size]
                self.assertEqual(sorted(size for size, runtime in leaks if not runtime), [1001, 1002, 1101])
                self.assertGreater(len(leaks), 3)
                self.assertEqual(chain_of(report, leak_of(report, 1101))[-1][0], "strdup")
                self.assertFalse([row for row in report["functions"] if "libagent" in (row["module"] or "")])

    def test_what_the_runtime_keeps_is_set_apart_unless_it_piles_up(self):
        program = self.compile("uses_the_runtime.cpp", "-fopenmp", instrument=False)
        for variables, piles_up in (10, False), (2000, True):
            sites = [report["heap"]["sites"] for report in self.profile(program, variables).reports()]
            leaks = [(blocks, runtime) for table in sites for blocks, runtime in zip(table["leaks"], table["runtime"])]
            self.assertEqual(any(blocks for blocks, runtime in leaks if not runtime), piles_up)
            self.assertGreater(sum(blocks for blocks, runtime in leaks if runtime), 100)

    def test_filters_select_by_name_file_and_module(self):
        program = self.build()
        for settings, names in [
            ({"HPERF_INCLUDE": "main,store::*"}, {"main", "store::inlined_everywhere"}),
            ({"HPERF_INCLUDE": "module:libnamed.so", "HPERF_EXCLUDE": "in_*"}, {"doubled"}),
            ({"HPERF_EXCLUDE": "file:named_sites.cpp,file:/usr/*,module:libstdc++*"}, {"in_library", "doubled"}),
        ]:
            with self.subTest(settings):
                report = self.report_of(program, **settings)
                self.assertEqual(set(timed(report)), names)

    def test_the_schema_refuses_a_broken_report(self):
        report = self.report_of(self.build())
        middle = len(report["events"]) // 2
        for holder, key, value in [(report["tree"]["self-ns"], 3, -1), (report["events"][middle], "type", "other"),
                                   (report["process"]["ending"], "kind", None)]:
            good, holder[key] = holder[key], value
            self.assertRaises(jsonschema.ValidationError, schema.validate, report)
            holder[key] = good
