"""Runs programs in an emulated AArch64 machine. scripts/test-arm64 prepares what it needs."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from harness import ROOT, Profile, ProfilingTest, hperf, run

CROSS_BUILD = ROOT / "build-arm64"
SYSROOT = CROSS_BUILD / "sysroot"
HERE = Path(__file__).resolve().parent
LIBRARIES = [
    CROSS_BUILD / "libagent.so",
    *(Path("/usr/aarch64-linux-gnu/lib") / name
      for name in ("ld-linux-aarch64.so.1", "libc.so.6", "libm.so.6", "libstdc++.so.6", "libgcc_s.so.1")),
    *SYSROOT.glob("**/libunwind*.so.8"),
    *SYSROOT.glob("**/liblzma.so.5"),
]


class GuestTest(ProfilingTest):
    cpu = "cortex-a57"
    collector = None

    def cross_compile(self, source, *flags):
        source = HERE / source
        program = self.work / source.stem
        driver = "aarch64-linux-gnu-g++" if source.suffix == ".cpp" else "aarch64-linux-gnu-gcc"
        done = run([driver, "-O2", "-g", "-fno-builtin", f"-I{ROOT}/agent/include", source, "-o", program, *flags])
        self.assertEqual(done.returncode, 0, done.stderr)
        return program

    def pack(self, root):
        """The guest sees the scratch folder at the host's path, so that the host can name what it recorded."""
        shutil.copy(self.cross_compile("init.c", "-static"), root / "init")
        shutil.copytree(self.work, root / self.work.relative_to("/"))
        for folder in "lib", "proc", "sys", "dev":
            (root / folder).mkdir(exist_ok=True)
        for library in LIBRARIES:
            shutil.copy(library, root / "lib")
        if self.collector:
            shutil.copy(self.collector, root / "lib" / "hperf")
        paths = [root, *root.rglob("*")]
        for path in paths:
            path.chmod(0o777)
        names = "\n".join(str(path.relative_to(root)) for path in paths)
        subprocess.run(["cpio", "--quiet", "-o", "-H", "newc", "-O", "initrd"], input=names, text=True, cwd=root,
                       check=True)
        return root / "initrd"

    def boot(self, *argv, user_reads=True, status=0, **variables):
        """Runs one program and gives the console's lines. With a second CPU, QEMU's counts would not be exact."""
        kernel, = SYSROOT.glob("boot/vmlinuz-*")
        options = ["console=ttyAMA0 quiet panic=-1 sysctl.kernel.perf_event_paranoid=2",
                   # Self-tests, certificates and type data are five sixths of a boot.
                   "cryptomgr.notests initcall_blacklist=load_system_certificate_list,cubictcp_register",
                   f"sysctl.kernel.perf_user_access={int(user_reads)}",
                   *(f"{name}={value}" for name, value in variables.items()), "--", *map(str, argv)]
        with tempfile.TemporaryDirectory() as private:
            root = Path(private) / "root"
            root.mkdir()
            done = run(["qemu-system-aarch64", "-M", "virt", "-cpu", self.cpu, "-smp", "1", "-m", "512",
                        "-icount", "shift=0,sleep=off",
                        "-nic", "none", "-nographic", "-no-reboot", "-kernel", kernel,
                        "-initrd", self.pack(root), "-append", " ".join(options)], timeout=600)
        lines = done.stdout.splitlines()
        self.console = "\n".join(line for line in lines if not line.startswith("@word")) + done.stderr
        self.assertIn(f"@status {status}", lines, self.console)
        return lines

    def record(self, *argv, **settings):
        """Gives the folder of the unfinished recordings."""
        folder = Path(tempfile.mkdtemp(dir=self.work, prefix="run-"))
        lines = self.boot(*argv, LD_PRELOAD="libagent.so", HPERF_OUTPUT=folder, **settings)
        for kind, first, second in (line.split(" ", 2) for line in lines if line.startswith(("@file", "@word"))):
            if kind == "@file":
                recording = self.enterContext(open(folder / second, "wb", buffering=0))
                recording.truncate(int(first))
            else:
                recording.seek(int(first, 16))
                recording.write(int(second, 16).to_bytes(8, "little"))
        self.assertTrue(any(folder.iterdir()), self.console)
        return folder

    def profile(self, *argv, **settings):
        folder = self.record(*argv, **settings)
        for path in list(folder.iterdir()):
            hperf("collect", path)
        return Profile(folder)
