"""Names for any instruction of a program that was not rebuilt, as a sample would give it."""

import ctypes
import json
import platform
import re
import subprocess
from pathlib import Path

from harness import BUILD, ProfilingTest, run
from reading import require_program, require_tool
from test_names import NAMES, line_of

X86 = platform.machine() == "x86_64"
CROSS = "aarch64-linux-gnu-"


def frames_at(module, addresses, *build_id):
    done = subprocess.run([BUILD / "tests/unit/symbols/name_instructions", module, *build_id], check=True, text=True,
                          capture_output=True, input=" ".join(f"{address:x}" for address in addresses))
    return [json.loads(line) for line in done.stdout.splitlines()]


def names_at(*arguments):
    return [frames[-1]["name"] for frames in frames_at(*arguments)]


def functions_in(file, *flags, tools=""):
    """The addresses of each function, by nm."""
    rows = re.findall(r"(?m)^(\w+) (\w+) [tTW] ([^@\n]+)", run([f"{tools}nm", "-S", *flags, file]).stdout)
    return {name: range(int(start, 16), int(start, 16) + int(size, 16)) for start, size, name in rows}


def mapping_of(name):
    return next(line.split() for line in Path("/proc/self/maps").read_text().splitlines() if name in line)


def build_id_of(file):
    return re.search(r"Build ID: (\w+)", run(["readelf", "-n", file]).stdout)[1]


class InstructionNames(ProfilingTest):
    def library(self, *flags, tools="", source=NAMES / "sampled.c", name="libsampled.so"):
        file = self.work / name
        done = run([f"{tools}gcc", "-O2", "-shared", "-fPIC", source, "-o", file, *flags])
        self.assertEqual(done.returncode, 0, done.stderr)
        return file

    def test_stripped_code_is_named_after_its_functions_start(self):
        for flags in [], ["-mcmodel=large"] * X86 + ["-fno-dwarf2-cfi-asm"]:
            library = self.library(*flags)
            functions = functions_in(library)
            run(["strip", library])
            hidden = functions["hidden"]
            self.assertEqual(set(names_at(library, hidden)), {f"libsampled.so+{hidden.start:#x}"})
            self.assertEqual(set(names_at(library, functions["exported"])), {"exported"})

    def test_inlined_frames_have_their_lines(self):
        library = self.library("-g")
        stacks = {tuple((frame["name"], frame["line"]) for frame in frames)
                  for frames in frames_at(library, functions_in(library)["hidden"]) if len(frames) > 1}
        self.assertEqual(stacks, {(("tripled", line_of("sampled.c", "// inlined")),
                                   ("hidden", line_of("sampled.c", "// calls inlined")))})

    def test_a_cold_part_is_its_own_functions_and_not_a_namesakes(self):
        twin = self.work / "twin.c"
        twin.write_text(f'\n#define exported exported2\n#define entry entry2\n{(NAMES / "sampled.c").read_text()}')
        for debug in "-g", "-g0":
            library = self.library(debug, "-freorder-blocks-and-partition", twin)
            listing = run(["nm", "-p", library]).stdout
            hot, cold = ([int(start, 16) for start in re.findall(rf"(?m)^(\w+) t hidden{suffix}$", listing)]
                         for suffix in ("", r"\.cold"))
            functions = [(frames[-1]["name"], frames[-1]["id"]) for frames in frames_at(library, hot + cold)]
            of_hot, of_cold = functions[:2], functions[2:]
            self.assertEqual(of_cold, of_hot)
            self.assertEqual(([name for name, _ in of_hot], len(set(of_hot))), (["hidden"] * 2, 2))

    def check_stubs(self, file, tools=""):
        run([f"{tools}strip", file])
        stubs = re.findall(r"(?m)^(\w+) <(\w+@plt)>:", run([f"{tools}objdump", "-d", file]).stdout)
        self.assertIn("outside@plt", [name for _, name in stubs])
        for offset in 0, 4:
            addresses = [int(start, 16) + offset for start, _ in stubs]
            self.assertEqual(names_at(file, addresses), [name for _, name in stubs])

    def test_stubs_of_each_linker_and_layout(self):
        require_program("ld.lld")
        for flags in [[], ["-Wl,-z,now"], ["-fuse-ld=lld"], ["-fuse-ld=gold"]] + [["-Wl,-z,ibtplt"]] * X86:
            with self.subTest(flags):
                self.check_stubs(self.library(*flags))

    def test_stubs_of_aarch64(self):
        require_program(f"{CROSS}gcc")
        for flags in [], ["-Wl,-z,pac-plt"]:
            self.check_stubs(self.library(*flags, tools=CROSS), CROSS)

    def test_the_vdso_is_named_only_if_it_is_the_same(self):
        start, end = (int(bound, 16) for bound in mapping_of("[vdso]")[0].split("-"))
        copy = self.work / "copy"
        copy.write_bytes(ctypes.string_at(start, end - start))
        [code] = {code for name, code in functions_in(copy, "-D").items() if name.endswith("clock_gettime")}
        self.assertRegex(names_at("linux-vdso.so.1", [code[-1]], build_id_of(copy))[0], "^(__kernel_)?clock_gettime$")
        self.assertRegex(names_at("linux-vdso.so.1", [code[-1]], "0123")[0], r"^linux-vdso.so.1\+0x")

    def test_a_vdso_that_exports_only_jumps(self):
        require_program(f"{CROSS}gcc")
        source = self.work / "vdso.c"
        source.write_text("volatile int now; static __attribute__((noinline)) int read_clock(void) { return now; }\n"
                          "int clock_gettime(void) { return read_clock(); }\n")
        for tools in "", CROSS:
            library = self.library(tools=tools, source=source, name="linux-vdso.so.1")
            code = functions_in(library, tools=tools)["read_clock"]
            run([f"{tools}strip", library])
            self.assertEqual(set(names_at(library, code)), {"clock_gettime"})

    def test_libcs_routines_have_their_plainest_names(self):
        span, *_, path = mapping_of("/libc.so.6")
        libc = ctypes.CDLL(path)
        names = ["strlen", "strchr", "memcmp", "memset", "malloc", "free", "write", "strdup"]
        addresses = [ctypes.cast(libc[name], ctypes.c_void_p).value - int(span.split("-")[0], 16) + 1 for name in names]
        self.assertEqual(names_at(path, addresses), names)

    def test_a_system_librarys_debug_file_gives_its_inner_names(self):
        path = mapping_of("/libc.so.6")[-1]
        build_id = build_id_of(path)
        debug_file = Path(f"/usr/lib/debug/.build-id/{build_id[:2]}/{build_id[2:]}.debug")
        require_tool(debug_file.exists(), "libc6-dbg")
        self.assertEqual(set(names_at(path, functions_in(debug_file)["_int_malloc"][::64])), {"_int_malloc"})
