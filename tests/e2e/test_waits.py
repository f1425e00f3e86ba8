"""What threads waited for and who kept them waiting, in programs that measure their own truth."""

import os
from pathlib import Path

from harness import AGENT, CHECKED_AGENT, ROOT, hperf
from truth import TruthTest, below, line_of, waits_in, waits_of


def thread_of(found, thread_id):
    [thread] = [row for row in found["threads"] if row["id"] == thread_id]
    return thread


class Locks(TruthTest):
    def test_the_text_looks_through_a_programs_own_lock_classes(self):
        profile = self.profile(self.build("waits/own_lock_classes.cpp"))
        self.assertRegex(hperf("waits", profile.folder), r"look_up .* the lock table_mutex. It was held by compact ")
        self.assertEqual(len(waits_in(waits_of(profile), "Mutex::Lock", "lock")), 1)

    def test_a_wait_names_the_waiter_the_lock_and_its_holders(self):
        source = "waits/lock_holder.c"
        profile, truth = self.observe(self.build(source))
        found = waits_of(profile)
        totals = [row["total-ns"] for row in found["waits"]]
        self.assertEqual(totals, sorted(totals, reverse=True))
        row = self.waited(found, truth, "serve", "lock", cause="rebuild")
        self.assertEqual((row["object"], row["count"], row["line"]), ("cache_lock", 4, line_of(source, "serve waits")))
        self.assertEqual([cause["function"] for cause in row["causes"]], ["rebuild", "evict"])
        self.assertEqual(row["causes"][0]["line"], line_of(source, "rebuild lets go"))
        self.assert_blocked(sum(cause["total-ns"] for cause in row["causes"]), truth["serve"])
        self.assertEqual(self.waited(found, truth, "append", "lock")["object"], "log_lock")
        self.assert_blocked(below(profile.paths("blocked-ns"), "server", "serve"), truth["serve"])
        self.assertRegex(" ".join(hperf("waits", profile.folder).split()),
                         r"serve \(\S+\) waited 4 times for the lock cache_lock, .*? It was held by rebuild")

    def test_a_queue_is_blamed_on_the_longest_holder(self):
        profile, truth = self.observe(self.build("waits/queue_blames_the_holder.c"))
        row = self.waited(waits_of(profile), truth, "look_up", "lock", cause="compact")
        self.assertGreater(row["causes"][0]["total-ns"], 0.8 * row["total-ns"])

    def test_the_standard_librarys_name_the_users_functions_and_the_allocation(self):
        source = "waits/std_mutex_holder.cpp"
        profile, truth = self.observe(self.build(source))
        found = waits_of(profile)
        row = self.waited(found, truth, "Account::deposit", "lock", cause="Account::audit")
        self.assertEqual(row["line"], line_of(source, "deposit waits"))
        self.assertIn("open_account", row["object"])
        for waiter, holder in ("quote", "update_rates"), ("reset_rates", "print_rates"):
            self.assertEqual(self.waited(found, truth, waiter, "lock", cause=holder)["object"], "rates_lock")

    def test_a_deadlock_is_found_in_a_snapshot_and_after_sigkill(self):
        with self.running(self.build("waits/deadlock.c"), "stuck\n") as (_, killed, snapshot):
            ids = self.told()
        cycle = [(ids["place_order"], "place_order", "stock_lock", ids["restock"]),
                 (ids["restock"], "restock", "orders_lock", ids["place_order"])]
        for profile in snapshot, killed:
            [links] = waits_of(profile)["deadlocks"]
            found = [(link["thread"], link["function"], link["object"], link["held-by"]) for link in links]
            self.assertCountEqual(found, cycle)
            self.assertIn("Deadlock", hperf("waits", profile.folder))


class Kinds(TruthTest):
    def test_conditions_joins_io_and_sleep_are_told_apart(self):
        profile, truth = self.observe(self.build("waits/kinds_apart.c"))
        found = waits_of(profile)
        self.waited(found, truth, "take_job", "condition", cause="give_job")
        self.waited(found, truth, "take_slot", "condition", cause="free_slot")
        for function, kind in ("join_thread", "join"), ("join_child", "join"), ("poll_input", "io"):
            self.waited(found, truth, function, kind)
        objects = [self.waited(found, truth, name, "io")["object"]
                   for name in ("read_pipe", "read_socket", "read_named")]
        self.assertEqual(objects, ["pipe", "socket", str(self.work.resolve() / "orders.fifo")])
        sleep = self.waited(found, truth, "back_off", "sleep")
        self.assertEqual((sleep["object"], sleep["causes"], sleep["count"]), (None, [], 1))
        loner = thread_of(found, truth["loner"])
        self.assert_blocked(loner["blocked-ns"], truth["sleep_unseen"])
        self.assert_between(loner["running-ns"] / truth["running"], 0.8, 1.3)
        self.assertGreater(loner["running-ns"] + loner["preempted-ns"] + loner["blocked-ns"], 0.97 * truth["life"])

    def test_futures_latches_and_atomics_name_who_woke_them(self):
        profile, truth = self.observe(self.build("waits/futures_and_atomics.cpp"))
        found = waits_of(profile)
        for waiter, waker in {"get_result": "give_result", "pass_gate": "open_gate", "await_loading": "finish_loading",
                              "await_news": "announce"}.items():
            self.waited(found, truth, waiter, "condition", cause=waker)
        self.assertEqual(self.waited(found, truth, "give_up", "condition")["causes"], [])
        self.waited(found, truth, "finish", "join")
        self.waited(found, truth, "doze", "sleep")

    def test_the_kinds_of_wait_fit_in_the_blocked_time_on_a_crowded_cpu(self):
        script = "for i in 1 2 3; do timeout 1 sh -c 'while :; do :; done' & done; exec perl -e '%s'"
        naps = "select(undef, undef, undef, 0.0002) for 1 .. 300"
        core = str(min(os.sched_getaffinity(0)))
        profile = self.profile("taskset", "-c", core, "nice", "sh", "-c", script % naps, HPERF_FOLLOW="perl")
        [thread] = [row for row in waits_of(profile)["threads"] if row["name"] == "perl"]
        self.assertGreater(thread["waited-ns"]["io"] + thread["waited-ns"]["sleep"], 50_000_000)
        self.assertLessEqual(sum(thread["waited-ns"].values()), thread["blocked-ns"])

    def test_a_sleep_within_the_work_is_a_delay_and_not_idleness(self):
        for instrument in False, True:
            profile = self.profile(self.build(str(ROOT / "examples/service/service.cpp"), instrument=instrument))
            [query] = waits_in(waits_of(profile), "run_query", "sleep")
            self.assertFalse(query["idle"])

    def test_time_without_a_cpu_is_preempted_and_not_blocked(self):
        profile, truth = self.observe(self.build("waits/preempted_not_blocked.c"))
        found = waits_of(profile)
        for index in range(4):
            row, cpu, life = thread_of(found, truth[f"id {index}"]), truth[f"cpu {index}"], truth[f"life {index}"]
            self.assert_between(row["running-ns"] / cpu, 0.9, 1.1)
            self.assert_between(row["preempted-ns"] / (life - cpu), 0.8, 1.3)
            self.assertLess(row["blocked-ns"], 0.15 * life)
        self.assertLess(sum(row["total-ns"] for row in waits_in(found, "read_noise")), 0.1 * truth["life 0"])

    def test_what_is_ready_is_no_wait(self):
        profile, truth = self.observe(self.build("waits/uncontended.c"))
        found = waits_of(profile)
        self.assertEqual(self.waited(found, truth, "rest", "sleep")["count"], 2)
        self.assertEqual(waits_in(found, "lock_often"), [])
        self.assertLess(sum(row["count"] for row in waits_in(found, "pass_bytes")), 20)

    def test_calls_that_did_not_sleep_hide_no_wait_and_free_locks_make_none(self):
        profile, truth = self.observe(self.build("waits/after_brief_waits.c"))
        found = waits_of(profile)
        self.assertEqual(self.waited(found, truth, "sleep_next", "sleep")["count"], 10)
        self.assertEqual(sum(row["count"] for row in waits_in(found, "poll_next")), 10)
        self.assertEqual(waits_in(found, "take_free_locks"), [])


class WrappersChangeNothing(TruthTest):
    def test_attributes_and_symbol_versions(self):
        profile, truth = self.observe(self.build("waits/lock_attributes.c"), LD_PRELOAD=CHECKED_AGENT)
        found = waits_of(profile)
        self.assertEqual(self.waited(found, truth, "time_out", "condition")["causes"], [])
        self.assertEqual(self.waited(found, truth, "inherit", "lock")["object"], "robust")
        self.waited(found, truth, "lock_shared", "lock")
        self.assertEqual((waits_in(found, "check_errors"), found["deadlocks"]), ([], []))

    def test_cancellation_signals_and_jumps(self):
        profile, truth = self.observe(self.build("waits/cancel_and_signals.cpp"), LD_PRELOAD=CHECKED_AGENT)
        found = waits_of(profile)
        self.waited(found, truth, "read_interrupted", "io")
        self.waited(found, truth, "sleep_interrupted", "sleep")
        self.waited(found, truth, "sleep_afterwards", "sleep")
        self.waited(found, truth, "read_abandoned", "io")

    def test_an_allocator_that_takes_locks(self):
        [library] = Path("/usr/lib").glob("*/libjemalloc.so.2")
        program = self.build("waits/allocator_locks.c")
        for preload in f"{AGENT}:{library}", f"{library}:{AGENT}":
            profile, truth = self.observe(program, LD_PRELOAD=preload,
                                          MALLOC_CONF="narenas:1,tcache:false,background_thread:true")
            row = self.waited(waits_of(profile), truth, "look_up", "lock", cause="grow_table")
            self.assertEqual(row["object"], "table_lock")
