"""Every function has its own name, whatever language, compiler, linker and form of debug data made it."""

import json
import os
import platform
import re
import shutil
import unittest

from harness import AGENT, COMPILERS, HPERF, INSTRUMENT, PROGRAMS, Profile, ProfilingTest, hperf, run
from reading import require_program

NAMES = PROGRAMS / "names"


def line_of(source, text):
    [line] = [number for number, code in enumerate((NAMES / source).read_text().splitlines(), 1) if text in code]
    return line


class NamesTest(ProfilingTest):
    def shell(self, command):
        done = run(["sh", "-ec", command], self.work)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def called(self, profile):
        return [row for row in profile.summary()["functions"] if row["calls"]]

    def notes(self, profile):
        return [note for report in profile.reports()[:1] for note in report["process"]["notes"]]

    def assert_budget_holds(self, profile, budget):
        done = run([HPERF, "check", profile.folder, "--budget", budget])
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)


class Languages(NamesTest):
    def test_the_manglings_of_clang_18(self):
        since_18 = {
            "_Z5twiceIiET_S0_": "_Z5twiceITkSt8integraliET_S0_",
            "_Z5halveIiET_S0_": "_Z5halveIiQgtstT_Li1EES0_S0_",
            "_Z6negateIiLi0EET_S0_": "_Z6negateIiTnNSt9enable_ifIXsr3stdE11is_signed_vIT_EEiE4typeELi0EES1_S1_",
            "_Z7advanceILi3EEii": "_Z7advanceITnDaLi3EEii",
            "_ZNK3BoxIiE3getEv": "_ZNK3BoxIiE3getEvQsr3stdE8integralIT_E",
        }
        assembly = self.shell(f"clang++ -std=c++20 -O1 -g {INSTRUMENT} -S {NAMES}/constrained.cpp -o -")
        (self.work / "main.s").write_text(re.sub(r"_Z\w+", lambda found: since_18.get(found[0], found[0]), assembly))
        self.shell("clang++ main.s -o app")
        profile = self.profile("./app")
        self.assertEqual(set(profile.calls()),
                         {"Box<int>::get", "advance<3>", "halve<int>", "main", "negate<int, 0>", "twice<int>"})
        for name in "twice", "halve", "negate", "advance":
            self.assert_budget_holds(profile, f"{name} calls=1")

    def test_rust(self):
        self.assertEqual(set(self.profile(self.compile(NAMES / "rust_symbols.c")).calls()),
                         {"codec::Queue<u8>::push", "codec::frame::decode", "codec::frame::encode", "main"})

    def test_fortran(self):
        require_program("gfortran")
        self.shell(f"gfortran -O1 -g {INSTRUMENT} {NAMES}/heat.f90 -o app")
        self.assertEqual(self.profile("./app").calls(),
                         {"main": 1, "heat": 1, "heat::iterate": 1, "solver::relax": 4, "show": 1})
        self.assertEqual(self.profile("./app", HPERF_INCLUDE="heat,show,solver::*").calls(),
                         {"heat": 1, "solver::relax": 4, "show": 1})

    def test_a_lambdas_destructor_is_not_its_captures(self):
        for compiler in COMPILERS:
            with self.subTest(compiler):
                profile = self.profile(self.compile(NAMES / "lambda_destructor.cpp", compiler=compiler))
                rows = self.called(profile)
                self.assertEqual([row["name"] for row in rows if "~Ticket" in row["name"] + row["signature"]],
                                 ["Ticket::~Ticket"])
                line = line_of("lambda_destructor.cpp", "[ticket]")
                self.assertEqual([row["calls"] for row in rows if row["line"] == line], [1, 1])
                self.assert_budget_holds(profile, "~Ticket calls=2")


class MovedCode(NamesTest):
    REGION = "grid::smooth::{OpenMP region}"
    LINES = [line_of("regions.cpp", "first region"), line_of("regions.cpp", "second region")]

    def regions(self, compiler, **options):
        program = self.compile(NAMES / "regions.cpp", "-fopenmp", compiler=compiler, **options)
        return self.profile(program, OMP_DYNAMIC="false", OMP_THREAD_LIMIT="4")

    def test_clangs_openmp_regions_are_counted_within_their_function(self):
        profile = self.regions("clang")
        rows = self.called(profile)
        self.assertEqual({row["line"]: row["calls"] for row in rows if row["name"] == self.REGION},
                         dict(zip(self.LINES, [3, 2])))
        self.assertFalse([row["name"] for row in rows if "omp_" in row["name"]])
        self.assertEqual(self.notes(profile), [])

    def test_gccs_openmp_regions_are_named_and_said_to_have_no_hooks(self):
        rows = self.regions("gcc", instrument=False).summary()["functions"]
        self.assertEqual({row["line"]: row["leaked-bytes"] for row in rows if row["name"] == self.REGION},
                         dict(zip(self.LINES, [3000, 2002])))
        [note] = self.notes(self.regions("gcc"))
        self.assertRegex(note, "OpenMP.* of grid::smooth leave out")

    @unittest.skipUnless(platform.machine() == "x86_64", "the targets are those of x86-64")
    def test_target_clones_are_their_function(self):
        for compiler in COMPILERS:
            for flags in [], ["-fno-pie", "-no-pie"]:
                with self.subTest(compiler=compiler, flags=flags):
                    program = self.compile(NAMES / "target_clones.c", *flags, compiler=compiler)
                    rows = self.called(self.profile(program))
                    self.assertEqual({row["name"]: (row["calls"], row["line"]) for row in rows},
                                     {"main": (1, 6), "dot": (2, 3), "norm": (1, 4)})
                    self.assertEqual(self.profile(program, HPERF_EXCLUDE="dot").calls(), {"main": 1, "norm": 1})

    def test_folded_functions_are_named_in_a_note_and_the_row_has_its_own_line(self):
        require_program("ld.lld")
        for linker in "lld", "gold":
            with self.subTest(linker):
                profile = self.profile(self.compile(NAMES / "folded.c", "-ffunction-sections", f"-fuse-ld={linker}",
                                                    "-Wl,--icf=all", compiler="clang"))
                [row] = [row for row in self.called(profile) if row["name"] != "main"]
                self.assertEqual((row["calls"], row["line"]), (4, line_of("folded.c", f"int {row['name']}(")))
                [other] = {"add_tax", "add_tip"} - {row["name"]}
                [note] = self.notes(profile)
                self.assertIn(f"{row['name']} also stands for {other}", note)

    def test_a_plugin_in_a_memfd(self):
        host = self.compile(NAMES / "memfd_host.c")
        # Root could read the plugin through its mapping.
        unprivileged = ["setpriv", "--bounding-set=-all"] if os.geteuid() == 0 else []

        def load(plugin, *arguments):
            folder = self.work / f"out-{plugin.name}-{len(arguments)}"
            run([*unprivileged, "env", f"LD_PRELOAD={AGENT}", f"HPERF_OUTPUT={folder}", host, plugin, *arguments])
            return Profile(folder)

        for build_id in "sha1", "none":
            plugin = self.compile("named_library.c", "-shared", "-fPIC", f"-Wl,--build-id={build_id}", name=build_id)
            self.assertEqual({row["name"]: (row["module"], row["line"]) for row in self.called(load(plugin))
                              if row["name"] != "main"},
                             {"doubled": ("/memfd:plugin", 1), "in_library": ("/memfd:plugin", 3)})
        [note] = self.notes(load(plugin, "close"))
        self.assertIn("/memfd:plugin was loaded from memory", note)


class DebugData(NamesTest):
    INLINED = [("new_polygon", str(NAMES / "shapes.h"), line_of("shapes.h", "new_polygon("))]

    def build(self, name="app", flags=""):
        self.shell(f"gcc -O1 -g {flags} {NAMES}/shapes.c -o {name}")

    def assert_lines_are_known(self, program="./app"):
        profile = self.profile(program)
        self.assertEqual([(row["name"], row["file"], row["line"]) for row in profile.summary()["functions"]
                          if row["leaks"]], self.INLINED)
        self.assertEqual(self.notes(profile), [])

    def assert_unreadable(self, cause, program="./app"):
        [note] = self.notes(self.profile(program))
        self.assertRegex(note, f"the debug information of .*app cannot be read.*{cause}")
        self.assertRegex(run([HPERF, "doctor", program], self.work).stdout.replace("\n", " "), "it cannot be read")

    def share(self, flags=""):
        require_program("dwz")
        self.shell("mkdir -p bin")
        self.build("bin/app")
        self.build("bin/square", "-DCORNERS=4")
        self.shell(f"cd bin; dwz {flags} -m common.debug -M common.debug app square")

    def test_shared_by_dwz(self):
        for flags in "", "--dwarf-5":
            with self.subTest(flags):
                self.share(flags)
                self.assert_lines_are_known("bin/app")

    def test_shared_by_dwz_compressed_and_separate(self):
        self.share()
        self.shell("cd bin; mkdir .debug; objcopy --compress-debug-sections=zstd common.debug .debug/common.debug;"
                   "objcopy --only-keep-debug --compress-debug-sections=zstd app .debug/app.debug; rm common.debug;"
                   "objcopy --strip-all --add-gnu-debuglink=.debug/app.debug app")
        self.assert_lines_are_known("bin/app")

    def test_a_shared_file_that_is_missing_or_of_another_build(self):
        self.share()
        shutil.copy(self.work / "bin/square", self.work / "bin/common.debug")
        self.assert_unreadable("common.debug is of another build", "bin/app")
        (self.work / "bin/common.debug").unlink()
        self.assert_unreadable("common.debug, into which dwz moved part of it, is missing", "bin/app")

    def test_compressed(self):
        for method in "zstd", "zlib", "zlib-gnu":
            with self.subTest(method):
                self.build()
                self.shell(f"objcopy --compress-debug-sections={method} app")
                self.assert_lines_are_known()

    def overwrite(self, section, offset, data):
        start = int(re.search(rf"{section} +\w+ +\w+ (\w+)", self.shell("readelf -SW app"))[1], 16)
        with open(self.work / "app", "r+b") as file:
            file.seek(start + offset)
            file.write(data)

    def test_damaged(self):
        for method, offset, cause in [("zstd", 24, "debug_info is damaged"), ("zlib", 40, "debug_info is damaged"),
                                      ("zstd", 12, "debug_info is damaged"), ("zlib", 0, "neither zlib nor zstd"),
                                      ("none", 4, "")]:
            with self.subTest(method=method, offset=offset):
                self.build()
                self.shell(f"objcopy --compress-debug-sections={method} app")
                self.overwrite(".debug_info", offset, b"\x7f" * 4)
                self.assert_unreadable(cause)

    def test_a_missing_part_of_split_dwarf(self):
        self.build(flags="-gsplit-dwarf")
        self.shell("rm *.dwo")
        self.assert_unreadable(r"\.dwo is missing")

    def test_mini_debug_info(self):
        require_program("xz")
        self.compile("named_library.c", "-shared", "-fPIC", name="plugin.so")
        self.compile(NAMES / "memfd_host.c", name="app")
        # As Fedora does it: the section holds only what the dynamic symbols lack.
        for file, kept in ("plugin.so", "doubled"), ("app", "main"):
            self.shell(f"objcopy --only-keep-debug {file} mini; objcopy -S --keep-symbol={kept} mini; xz -f mini;"
                       f"objcopy --strip-all --add-section .gnu_debugdata=mini.xz {file}")
        profile = self.profile("./app", "plugin.so")
        self.assertEqual((set(profile.calls()), self.notes(profile)), ({"main", "in_library", "doubled"}, []))
        self.overwrite(".gnu_debugdata", 40, b"\x7f" * 4)
        self.assertIn("its MiniDebugInfo is damaged", " ".join(self.notes(self.profile("./app", "plugin.so"))))


class ShownNames(NamesTest):
    def setUp(self):
        super().setUp()
        self.program = self.compile(NAMES / "namesakes.cpp", "-finstrument-functions-exclude-file-list=/usr/include")
        self.recorded = self.profile(self.program, HPERF_SAMPLE="off")  # a stray sample adds a row without calls

    def names_in_tables(self):
        names = set()
        for columns in 200, 110, 60:
            table = hperf("report", self.recorded.folder, "--top", 0, env={"COLUMNS": columns})
            heading, *rows = re.search(r"(?m)^.*  function\n((?!(\*|\.\.) ).+\n)+", table)[0].splitlines()
            names |= {re.sub(r"( \*)?(  .*)?$", "", row[heading.index("function"):]) for row in rows}
        return names - {"", "[runtime]"}

    def test_every_name_in_a_table_or_an_export_can_be_asked_for(self):
        names = self.names_in_tables() | {name for path in self.recorded.paths() for name in path.split(";")}
        speedscope = json.loads(hperf("export", self.recorded.folder, "--format", "speedscope"))
        names |= {frame["name"] for frame in speedscope["shared"]["frames"] if "namesakes" in frame.get("file", "")}
        for mark in "<...>", "…", "lambda at", " #2", "scale(double)":
            self.assertIn(mark, "\n".join(names))
        budgets = self.work / "budgets.txt"
        budgets.write_text("".join(f"{name} calls=2 # as shown\n" for name in names))
        hperf("check", self.recorded.folder, "--budgets", budgets)
        for name in names:
            with self.subTest(name):
                hperf("slow", name, self.recorded.folder)
                hperf("report", self.recorded.folder, "--function", name)
                self.assertTrue(self.recorded.functions("--name", name))

    def test_the_runtimes_row_is_said_to_be_a_sum(self):
        self.assertIn("--no-fold", run([HPERF, "report", self.recorded.folder, "--function", "[runtime]"]).stderr)

    def test_every_name_in_a_table_can_be_left_out_of_a_recording(self):
        self.assertEqual(self.profile(self.program, HPERF_EXCLUDE=",".join(self.names_in_tables() - {"main"})).calls(),
                         {"main": 1})

    def test_so_can_a_stripped_function(self):
        self.shell(f"strip {self.program}")
        name = min(self.profile(self.program).calls())
        self.assertEqual(set(self.profile(self.program, HPERF_INCLUDE=name).calls()), {name})
