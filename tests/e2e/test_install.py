import json
import os
import re
import shlex
import shutil
import unittest

from harness import AGENT, BUILD, INSTRUMENT, ROOT, Profile, ProfilingTest, hperf, run, sized

CONSUMER = ROOT / "examples" / "consumer"
MEASURE_EXAMPLE = ROOT / "examples" / "measure" / "measure.c"


class BuildingTest(ProfilingTest):
    def succeed(self, *argv, **env):
        done = run(argv, self.work, env, timeout=900)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def configure(self, name, *options):
        self.succeed("cmake", "-S", CONSUMER, "-B", self.work / name, "-G", "Ninja", *options)
        return self.work / name

    def consume(self, build):
        self.succeed("cmake", "--build", build, "--target", "measure", "profile", HPERF_OUTPUT=build / "run")
        return self.check_results(build)

    def check_results(self, build):
        self.assertIn("strlen takes", self.succeed(build / "measure"))
        functions = Profile(build / "run").functions()
        self.assertEqual(functions["index_book"]["calls"], 720)
        self.assertTrue(functions["index_book"]["file"].endswith("word_index.cpp"))
        return {name for name, row in functions.items() if row["calls"]}


class MovedInstallationTest(BuildingTest):
    def setUp(self):
        super().setUp()
        self.succeed("cmake", "--install", BUILD, "--prefix", self.work / "first")
        self.prefix = (self.work / "first").rename(self.work / "moved")
        self.libraries = next(self.prefix.rglob("libagent.so")).parent

    def test_profiles_by_bare_name_and_through_record(self):
        program = self.compile(MEASURE_EXAMPLE, f"-L{self.libraries}", "-lhperf-measure")
        self.succeed(program, LD_LIBRARY_PATH=self.libraries, LD_PRELOAD="libagent.so", HPERF_OUTPUT="bare")
        self.assertEqual(len(Profile(self.work / "bare").files()), 1)
        self.succeed(self.prefix / "bin/hperf", "record", "--", program)
        self.succeed(self.prefix / "bin/hperf-view", "-o", "page.html")
        self.assertTrue((self.work / "page.html").stat().st_size)
        self.assertIn(str(self.libraries / "libagent.so"), self.succeed(self.prefix / "bin/hperf", "doctor"))
        self.assertTrue((self.libraries / "libhperf-http.so").is_file())

    def test_find_package_with_gcc_leaves_out_system_headers_and_exclusions(self):
        names = self.consume(self.configure("gcc", f"-DCMAKE_PREFIX_PATH={self.prefix}"))
        self.assertEqual([name for name in names if name.startswith("std::") or "score_word" in name], [])

    def test_find_package_with_clang(self):
        self.consume(self.configure("clang", f"-DCMAKE_PREFIX_PATH={self.prefix}", "-DCMAKE_CXX_COMPILER=clang++",
                                    "-DCMAKE_C_COMPILER=clang", "-DCMAKE_BUILD_TYPE=Release"))

    def test_pkg_config(self):
        def pkg_config(*arguments):
            return shlex.split(self.succeed("pkg-config", *arguments, PKG_CONFIG_PATH=self.libraries / "pkgconfig"))

        self.succeed("gcc", MEASURE_EXAMPLE, "-o", "measure", *pkg_config("--cflags", "--libs", "hperf-measure"))
        self.assertGreater(json.loads(self.succeed("./measure").rpartition("}")[0] + "}")["ns"]["min"], 0)
        self.assertTrue((self.libraries / "libagent.so").samefile(*pkg_config("--variable=agent", "hperf")))
        self.assertEqual(hperf("--version").split()[1:], pkg_config("--modversion", "hperf"))

    def complete(self, *words):
        script = ('source "$0"; compopt() { echo "<$2>"; }\n'
                  'COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _hperf "$1" "${@: -1}" "${@: -2:1}";'
                  'echo "${COMPREPLY[@]}"')
        return self.succeed("bash", "-c", script, self.prefix / "share/bash-completion/completions/hperf",
                            *words).split()

    def test_completion(self):
        self.assertEqual(self.complete("hperf", "do"), ["doctor"])
        self.assertEqual(self.complete("hperf", "report", "--js"), ["--json"])
        self.assertEqual(self.complete("hperf", "export", "--format", "fo"), ["folded"])
        self.assertEqual(self.complete("hperf", "record", "--counters", "cycles,pa"), ["cycles,page-faults"])
        self.assertEqual(self.complete("hperf", "record", "--log", "w"), ["warn"])
        self.assertEqual(self.complete("hperf", "record", "--events", ""), ["all"])
        self.assertEqual(self.complete("hperf", "report", "--sort", "cal"), ["calls"])
        self.assertEqual(self.complete("hperf", "heap", "--by", ""), ["site", "function", "path"])
        self.assertEqual(self.complete("hperf", "report", "--thread", ""), [])
        self.assertIn("-o", self.complete("hperf-view", "-"))
        for command in "snapshot", "top", "serve", "pause", "resume":
            self.assertIn(str(os.getpid()), self.complete("hperf", command, ""))
        self.assertEqual(self.complete("hperf", "waits", "--since", ""), ["<dirnames>"])
        self.assertEqual(self.complete("hperf", "record", "-o", ""), ["<dirnames>"])
        for words in ["report"], ["report", "--json"], ["slow", "f"], ["export", "-o"], ["record", "--"], ["collect"]:
            self.assertEqual(self.complete("hperf", *words, ""), ["<default>"], words)

    def test_man_page_has_every_command_option_and_variable(self):
        done = run(["man", "--warnings", "-l", self.prefix / "share/man/man1/hperf.1.gz"], env={"MANWIDTH": 500})
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        commands = re.findall(r"(?m)^  (\w+) ", hperf("--help").partition("Subcommands:")[2])
        self.assertIn("report", commands)
        for command in commands:
            self.assertIn(f"hperf {command}\n", done.stdout)
            for option in set(re.findall(r"--[\w-]+", hperf(command, "--help"))) - {"--help"}:
                self.assertIn(option, done.stdout)
        variables = {name for path in (ROOT / "agent").rglob("*.[ch]*")
                     for name in re.findall(r'"(HPERF_\w+)', path.read_text())}
        self.assertIn("HPERF_HEAP", variables)
        self.assertEqual(set(re.findall(r"(?m)^ +(HPERF_\w+)", done.stdout.partition("ENVIRONMENT")[2])), variables)


class DistributionTest(BuildingTest):
    # Other libraries allocate before the agent's constructors run, so an initialiser would wipe live state.
    def test_the_agent_needs_only_libc_and_has_no_initialisers(self):
        needed = re.findall(r"NEEDED +(\S+)", self.succeed("objdump", "-p", AGENT))
        self.assertEqual([name for name in needed if not name.startswith("ld-linux")], ["libc.so.6"])
        symbols = self.succeed("nm", AGENT)
        self.assertIn("start_agent", symbols)
        self.assertEqual(re.findall(r"_GLOBAL__sub_I\S+", symbols), [])

    @unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "dpkg-dev is not installed")
    def test_debian_package(self):
        self.succeed("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.work)
        package, = self.work.glob("hperf_*.deb")
        for name in "libunwind8", "libdw1", "libc6":
            self.assertIn(name, self.succeed("dpkg-deb", "--field", package, "Depends"))
        self.succeed("dpkg-deb", "--extract", package, "root")
        doctor = run(["root/usr/bin/hperf", "doctor"], self.work)
        self.assertRegex(doctor.stdout, "ok +hooks")
        self.assertEqual(doctor.stderr, "")

    @unittest.skipUnless((ROOT / ".git").exists(), "this is not a git checkout")
    def test_fetch_content_into_a_project_that_instruments_everything(self):
        """The agent and hperf are compiled once more only at full size. Else their commands are read."""
        build = self.configure("fetched", f"-DHPERF_GIT_URL={ROOT.as_uri()}", f"-DCMAKE_CXX_FLAGS={INSTRUMENT}")
        commands = self.succeed("ninja", "-C", build, "-t", "commands", "profile").splitlines()
        ours = [command for command in commands if " -o _deps/hperf-build/" in command]
        for made in "libagent.so", "hperf":
            self.assertTrue(any(f" -o _deps/hperf-build/{made} " in command for command in ours), made)
        # hperf doctor measures the hooks on a loop of its own.
        self.assertEqual([command.rpartition("/")[2] for command in ours if INSTRUMENT in command],
                         ["instrumented_loop.cpp"])
        self.assertEqual([command for command in ours if " -c " in command and " -O2 " not in command], [])
        self.assertIn(f"LD_PRELOAD={build}/_deps/hperf-build/libagent.so {build}/app", commands[-1])
        if sized(False, True):
            self.consume(build)
        else:
            self.succeed("cmake", "--build", build, "--target", "measure", "app")
            self.succeed(build / "app", LD_PRELOAD=AGENT, HPERF_OUTPUT=build / "run")
            self.check_results(build)
