"""`hperf serve`, read by Go's own pprof."""

import http.client
import os
import re
from concurrent.futures import ThreadPoolExecutor, as_completed
from urllib.parse import urlsplit

from harness import AGENT, HPERF, run
from reading import require_program
from serving import ServerTest, wait_for


class ServeTest(ServerTest):
    def serve(self, pid):
        self.url = self.start(HPERF, "serve", pid, "--listen", "127.0.0.1:0").stdout.readline().strip()

    def get(self, route, method="GET", **headers):
        connection = http.client.HTTPConnection(urlsplit(self.url).netloc, timeout=60)
        try:
            connection.request(method, "/debug/pprof/" + route, headers=headers)
            reply = connection.getresponse()
            return reply.status, reply.read().decode(errors="replace")
        finally:
            connection.close()

    def pprof(self, route, *flags):
        require_program("go")
        done = run(["go", "tool", "pprof", *flags, f"{self.url}/debug/pprof/{route}"], env={"PPROF_TMPDIR": self.work})
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def top(self, route, *flags):
        """The sample type, and each function's own value and that with its callees."""
        text = self.pprof(route, "-top", "-nodefraction=0", "-unit=" + ("B" if route in ("heap", "allocs") else "ns"),
                          *flags)
        rows = re.findall(r"^ *(\d+)\w* +\S+% +\S+% +(\d+)\w* +\S+% +(.+)$", text, re.M)
        return re.search(r"Type: (\w+)", text)[1], {name: (int(own), int(whole)) for own, whole, name in rows}


class Routes(ServeTest):
    def test_the_figures_are_exact_and_have_the_types_of_go(self):
        server = self.server(instrument=False)
        server.ask("take 10", "give 4", "contend", "nap 2")
        self.serve(server.pid)
        self.assertEqual(self.top("heap")[1]["take"], (6000, 6000))
        self.assertEqual(self.top("allocs")[1]["take"], (10000, 10000))
        self.assertGreater(self.top("mutex")[1]["hold_table"][1], 0)
        self.assertGreaterEqual(self.top("block")[1]["nap"][1], 300e6)
        self.assertNotIn("nap", self.top("block?seconds=1")[1])
        heap = "alloc_objects/count alloc_space/bytes inuse_objects/count inuse_space/bytes"
        for route, period, types in [("profile?seconds=1", "cpu nanoseconds", "samples/count cpu/nanoseconds"),
                                     ("heap", "space bytes", heap),
                                     ("mutex", "contentions count", "contentions/count delay/nanoseconds")]:
            text = self.pprof(route, "-raw")
            self.assertIn(f"PeriodType: {period}\n", text)
            self.assertIn(f"\n{types}\n", text)

    def test_each_refusal_has_its_status_and_cause(self):
        server = self.server(HPERF_HEAP="off")
        self.serve(server.pid)
        for seconds in "soon", "", "0", "-1", "1.5", "301", "9" * 30:
            self.assertEqual(self.get(f"profile?seconds={seconds}"),
                             (400, "seconds takes a whole number from 1 to 300\n"))
        self.assertEqual(self.get("goroutine")[0], 404)
        self.assertEqual(self.get("block", "DELETE")[0], 405)
        self.assertEqual(self.get("heap"), (409, "the process does not record its heap; see HPERF_HEAP\n"))
        for host, status in ("localhost:1", 200), ("[::1]", 200), ("far.example", 403), ("127.0.0.1.example", 403):
            self.assertEqual(self.get("block", Host=host)[0], status, host)
        server.pause()
        self.assertEqual((self.get("profile")[0], self.get("block")[0]), (409, 200))
        self.assertIn("in use", self.refused("serve", server.pid, "--listen", urlsplit(self.url).netloc))
        self.assertIn("HOST:PORT", self.refused("serve", server.pid, "--listen", "127.0.0.1:65536"))
        self.assertIn("has no recording", self.refused("serve", os.getpid(), "--listen", "127.0.0.1:0"))

    def test_clients_are_limited_and_told_when_the_process_has_gone(self):
        server = self.server()
        self.serve(server.pid)
        with ThreadPoolExecutor(9) as pool:
            replies = as_completed([pool.submit(self.get, "profile?seconds=300") for _ in range(9)])
            self.assertEqual(next(replies).result()[0], 429)
            self.assertEqual(self.get("heap")[0], 200)
            server.finish()
            self.assertEqual({reply.result() for reply in replies}, {(410, f"process {server.pid} has ended\n")})
        self.assertEqual(self.get("heap")[0], 410)


class Redis(ServeTest):
    def test_pprof_reads_every_route_of_a_server_under_load(self):
        require_program("redis-server")
        socket = self.work / "redis.socket"
        redis = self.start("redis-server", "--port", 0, "--unixsocket", socket, "--save", "", "--logfile", "redis.log",
                           LD_PRELOAD=AGENT, HPERF_OUTPUT=self.work / "out")
        wait_for(lambda: run(["redis-cli", "-s", socket, "ping"]).stdout == "PONG\n")
        self.serve(redis.pid)
        load = self.start("redis-benchmark", "-s", socket, "-l", "--csv", "-n", 10**9, "-c", 4, "-r", 1000, "-t", "set")
        wait_for(lambda: int(run(["redis-cli", "-s", socket, "dbsize"]).stdout))

        for route, kind, function in [("profile?seconds=1", "cpu", "aeMain"), ("heap", "inuse_space", "setCommand"),
                                      ("allocs", "alloc_space", "readQueryFromClient"), ("mutex", "delay", None),
                                      ("block", "delay", "bioProcessBackgroundJobs")]:
            with self.subTest(route):
                found, functions = self.top(route)
                self.assertEqual(found, kind)
                if function:  # Redis seldom waits for a lock.
                    self.assertGreater(functions[function][1], 0)
        self.assertIsNone(load.poll())
        load.kill()
        self.assertEqual(run(["redis-cli", "-s", socket, "shutdown"]).returncode, 0)
        self.assertEqual(redis.wait(60), 0)
