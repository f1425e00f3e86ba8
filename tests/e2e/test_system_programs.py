"""Debian's own programs, unmodified, under the agent."""

import bisect
import os
import re
import shutil
from collections import Counter

from harness import AGENT, Profile, ProfilingTest, run, sized

SYSTEM = {"PATH": "/usr/bin:/bin", "LC_ALL": "C.UTF-8", "PERL_HASH_SEED": "1", "GIT_CONFIG_GLOBAL": "/dev/null",
          "GIT_AUTHOR_DATE": "2020-01-01T00:00Z", "GIT_COMMITTER_DATE": "2020-01-01T00:00Z"}

BASH = r"""
set -o pipefail; trap 'echo usr1' USR1; trap 'echo leaving' EXIT
seq 1000 | sort -r | awk '{ s += $1 } END { print s }'
yes | head -n 2; echo "${PIPESTATUS[*]}"
diff <(echo a) <(echo b); echo "$(echo $(echo nested) | tr a-z A-Z)"
kill -USR1 $$; (exit 3) & wait $!; echo $?; wait; jobs
no-such-command; echo $?; sh -c 'kill -TERM $$'; echo $?
exec 3>file 4<file; echo text >&3; read -r line <&4; echo "$line" >&2
ls /proc/self/fd; grep -E 'SigBlk|SigIgn' /proc/self/status; trap -p; ulimit -a; umask
exit 5
"""

PYTHON = """
import concurrent.futures as futures, ctypes, decimal, json, os, signal, sqlite3, subprocess, sys, zlib
print([signal.getsignal(number) for number in range(1, 32) if number != signal.SIGINT], os.listdir('/proc/self/fd'))
for pool in futures.ThreadPoolExecutor(3), futures.ProcessPoolExecutor(2):
    with pool:
        print(list(pool.map(zlib.crc32, [json.dumps(list(range(n))).encode() for n in range(0, 5000, 1000)])))
print(subprocess.run(['sh', '-c', 'echo out; exit 4'], capture_output=True), os.system('true'))
print(ctypes.CDLL('libm.so.6').ilogb(ctypes.c_double(8)), decimal.Decimal(1) / 7)
print(sqlite3.connect(':memory:').execute('select 6 * 7').fetchall())
try:
    os.wait()
except ChildProcessError as error:
    sys.exit(str(error))
"""

PERL = r"""
use POSIX; use threads; use Data::Dumper; $| = 1; $Data::Dumper::Sortkeys = 1;
print Dumper({map { $_ => [1 .. $_] } 1 .. 3}), threads->create(sub { 6 * 7 })->join, "\n";
eval { local $SIG{ALRM} = sub { die "alarm\n" }; kill ALRM => $$; sleep 5 }; print $@;
if (!fork) { print "child\n"; POSIX::_exit(3) } wait; print $? >> 8, wait, "\n", `echo back | tr a-z A-Z`;
exec { "no-such-command" } "x" or print "$!\n"; open(my $file, "<", "missing") or die "$!";
"""

GIT = """
git() { command git -c user.name=test -c user.email=test@example.invalid "$@"; }
git init -q -b main . && seq 500 >a && git add . && git commit -qm one && git checkout -qb side && seq 2 501 >a &&
git commit -qam two && git gc -q && git clone -q --no-local . copy && git -C copy log -p --stat | tail -n 600 &&
git grep -c 4 && git checkout -q main && git merge side && git fsck && git status --short && git show missing
"""

MAKEFILE = """
run: app
\t./app; echo $$?; $(MAKE) -s fails
app: a.o b.o
\tgcc -finstrument-functions $^ -o $@
%.o: %.c
\t@gcc -finstrument-functions -c $<
a.c:
\t@echo 'int b(void); int main(void) { return b(); }' >$@
b.c:
\t@echo 'int b(void) { return $(shell expr 3 + 4); }' >$@
fails:
\tfalse
"""


class SystemTest(ProfilingTest):
    def outcome(self, argv, **settings):
        """Runs in an empty folder, which always has the same name."""
        folder = self.work / "folder"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        (self.work / "Makefile").write_text(MAKEFILE)
        done = run(argv, folder, {**SYSTEM, **settings})
        return done.returncode, done.stdout, re.sub(r"\d+ Terminated", "Terminated", done.stderr)

    def record(self, argv, **settings):
        self.out = self.work / "out"
        shutil.rmtree(self.out, ignore_errors=True)
        return self.outcome(argv, **{"LD_PRELOAD": AGENT, "HPERF_OUTPUT": self.out, "HPERF_LOG": "off", **settings})


class Behaviour(SystemTest):
    maxDiff = None

    def check_the_same(self, status, *argv):
        plain = self.outcome(argv)
        self.assertEqual(plain[0], status, plain)
        for follow in "auto", "all":
            with self.subTest(follow):
                self.assertEqual(self.record(argv, HPERF_FOLLOW=follow, HPERF_EVENTS=sized(500, 200_000)), plain)
                self.assertEqual(sorted(self.out.iterdir()), Profile(self.out).files())
                self.assertEqual([note for report in Profile(self.out).reports()
                                  for note in report["process"]["notes"]], [])

    def test_bash(self):
        self.check_the_same(5, "bash", "-c", BASH)

    def test_python(self):
        self.check_the_same(1, "python3", "-c", PYTHON)

    def test_perl(self):
        self.check_the_same(2, "perl", "-e", PERL)

    def test_git(self):
        self.check_the_same(128, "sh", "-c", GIT)

    def test_make(self):
        self.check_the_same(2, "make", "-j2", "-f", "../Makefile", "MAKE=make -f ../Makefile")


class Follow(SystemTest):
    def test_which_programs_of_a_build_get_reports(self):
        for follow, programs in [("instrumented", {"make", "app"}), ("none", {"make"}),
                                 (" CC1, as", {"make", "cc1", "as"})]:
            with self.subTest(follow):
                self.record(["make", "-f", "../Makefile", "run", "MAKE=true"], HPERF_FOLLOW=follow, HPERF_EVENTS=0)
                reports = Profile(self.out).reports()
                self.assertEqual({os.path.basename(report["process"]["command"][0]) for report in reports}, programs)
                self.assertEqual(len({report["run-id"] for report in reports}), 1)
                self.assertEqual(sum(report["process"]["first"] for report in reports), 1)


ROWS = sized(2000, 50_000)
HEAP_USERS = [
    ["sqlite3", ":memory:", "create table t(id integer primary key, name text); create index by_name on t(name);"
     f"insert into t select value, printf('name %d', value * 7919 % 10007) from generate_series(1, {ROWS});"
     "select count(distinct name), length(group_concat(upper(name))) from t"],
    ["perl", "-e", "use List::Util 'sum'; my %h; "
     f"push @{{$h{{$_ % 997}}}}, 'x' x ($_ % 50) . $_ for 1 .. {ROWS}; "
     r"print sum(map { length join ',', sort map { s/x+/y/r } @$_ } values %h)"],
]


def stacks_in(report):
    """Allocations by stack: outermost first, each frame a module and its function's address."""
    frames, sites, stacks = report["heap"]["frames"], report["heap"]["sites"], []
    for parent, index in zip(frames["parent"], frames["function"]):
        function = report["functions"][index]
        stacks.append((*(stacks[parent] if parent >= 0 else ()), (function["module"], function["address"])))
    counts = Counter()
    for frame, allocs in zip(sites["frame"], sites["allocs"]):
        counts[stacks[frame]] += allocs
    return counts


class Heap(SystemTest):
    def test_totals_agree_with_valgrind(self):
        for argv in HEAP_USERS:
            with self.subTest(argv[0]):
                _, output, log = self.outcome(["valgrind", "--undef-value-errors=no", "--run-libc-freeres=no", *argv])
                expected = re.search(r"usage: (\d+) allocs, (\d+) frees, (\d+) bytes", re.sub(r",(?=\d)", "", log))
                self.assertEqual(self.record(argv), (0, output, ""))
                heap = Profile(self.out).summary()["heap"]
                for key, figure in zip(["allocs", "frees", "alloc-bytes"], expected.groups()):
                    print(argv[0], key, heap[key], "and by valgrind", figure)
                    self.assertAlmostEqual(heap[key] / int(figure), 1, delta=0.01)

    def test_stacks_agree_with_backtrace(self):
        tracer = self.compile("backtracer.c", "-shared", "-fPIC", instrument=False)
        for argv in HEAP_USERS:
            with self.subTest(argv[0]):
                self.record(argv, LD_PRELOAD=f"{AGENT} {tracer}", BACKTRACES=self.work / "traces", HPERF_EVENTS=0)
                [report] = Profile(self.out).reports()
                program = os.path.realpath(shutil.which(argv[0], path=SYSTEM["PATH"]))
                starts = sorted((function["module"], function["address"]) for function in report["functions"]
                                if function["module"])
                traced = Counter()
                for line, count in Counter((self.work / "traces").read_text().splitlines()).items():
                    words = [word.rpartition("+") for word in line.split()]
                    returns = [(module or program, int(address)) for module, _, address in words
                               if module not in (str(AGENT), str(tracer))]
                    traced[tuple(starts[bisect.bisect(starts, address) - 1] for address in returns)] += count
                # What runs before main is before the tracer, or is the agent's own.
                ours, theirs = (Counter({stack: count for stack, count in stacks.items() if stack[0][0] == program})
                                for stacks in (stacks_in(report), traced))
                print(argv[0], f"has {theirs.total()} allocations on {len(theirs)} stacks")
                self.assertGreater(len(theirs), 100)
                self.assertEqual((ours - theirs, theirs - ours), ({}, {}))
