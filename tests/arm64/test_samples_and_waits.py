from guest import GuestTest
from truth import below, waits_in, waits_of


class SamplesAndWaits(GuestTest):
    def test_a_leaf_keeps_its_caller_and_a_lock_names_its_holder(self):
        profile = self.profile(self.cross_compile("busy_and_blocked.c", "-fomit-frame-pointer"))
        paths = profile.paths("cpu-ns")
        self.assertGreater(below(paths, "hold", "leaf"), 0.9 * sum(paths.values()))
        self.assertAlmostEqual(below(paths, "leaf"), 200e6, delta=20e6)  # the emulator runs an instruction a nanosecond
        [wait] = waits_in(waits_of(profile), "queue_up", "lock")
        self.assertEqual((wait["object"], wait["causes"][0]["function"]), ("turn", "hold"))
