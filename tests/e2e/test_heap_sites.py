"""Whom `hperf heap` names: wrappers, filtered functions, paths and stacks that were cut."""

import json
import platform
import unittest

from harness import COMPILERS, HPERF, ProfilingTest, hperf, run


def heap_json(profile, *flags):
    return json.loads(hperf("heap", profile.folder, "--json", *flags))


def allocators(profile, *flags):
    return {site["name"]: site["allocs"] for site in heap_json(profile, *flags)["sites"]}


class HeapSites(ProfilingTest):
    def test_wrappers_give_their_allocations_to_their_callers(self):
        for compiler in COMPILERS:
            for instrument in False, True:
                with self.subTest(compiler=compiler, instrument=instrument):
                    profile = self.profile(self.compile("memory/wrappers.c", compiler=compiler, instrument=instrument))
                    self.assertEqual(allocators(profile), {"parse": 30, "obtain": 7})
                    self.assertEqual(allocators(profile, "--alloc-fn", "obt*"), {"parse": 30, "render": 7})
        self.assertRegex(hperf("heap", profile.folder, "--stacks"), r"parse .*\n +through xmalloc")
        self.assertEqual(allocators(profile, "--alloc-fn", "*"), {"xmalloc": 37})
        done = run([HPERF, "heap", profile.folder, "--alloc-fn", "absent"])
        self.assertIn('"absent" matches no function', done.stderr)

    def test_functions_that_are_filtered_out_do_so_too(self):
        for instrument, settings in ((True, {"HPERF_EXCLUDE": "obtain"}), (False, {"HPERF_EXCLUDE": "obtain"}),
                                     (True, {"HPERF_INCLUDE": "parse,render"})):
            profile = self.profile(self.compile("memory/wrappers.c", instrument=instrument), **settings)
            for grouping in "site", "function":
                self.assertEqual(allocators(profile, "--by", grouping), {"parse": 30, "render": 7})

    def test_a_function_that_allocates_for_many_is_proposed(self):
        profile = self.profile(self.compile("memory/deep_paths.c"))
        self.assertEqual(heap_json(profile)["likely-alloc-fns"], ["obtain"])
        self.assertIn("obtain makes 100.0% of the allocations, for 3 callers. "
                      "To see those instead, add --alloc-fn obtain", hperf("heap", profile.folder))
        self.assertEqual(heap_json(self.profile(self.compile("memory/wrappers.c")))["likely-alloc-fns"], [])

    def test_the_nameless_wrappers_of_a_stripped_program_are_proposed(self):
        profile = self.profile(self.compile("memory/two_wrappers.c", "-s", instrument=False, name="app"))
        proposed = heap_json(profile)["likely-alloc-fns"]
        self.assertEqual(allocators(profile), dict(zip(proposed, (60, 60))))
        self.assertIn("2 nameless functions make 100.0% of the allocations, for 3 callers",
                      hperf("heap", profile.folder))
        told = allocators(profile, "--by", "function", "--alloc-fn", proposed[0], "--alloc-fn", proposed[1])
        self.assertEqual(sorted(told.values()), [20, 40, 60])
        self.assertEqual(heap_json(self.profile(self.compile("memory/two_wrappers.c")))["likely-alloc-fns"], [])

    def test_paths_show_what_tells_them_apart(self):
        profile = self.profile(self.compile("memory/deep_paths.c", instrument=False))
        text = hperf("heap", profile.folder, "--by", "path", "--top", 0).partition("Allocations")[2]
        for caller in "load_scene", "load_sounds":
            self.assertRegex(text, rf"from descend.*\n +\.\.\.\n +from {caller} ")
        self.assertLess(text.partition("Temporaries")[0].count("\n"), 40)
        stacks = heap_json(profile, "--by", "path")["sites"]
        self.assertEqual([len(site["stack"]) for site in stacks if site["stack-cut"]], [256])

    @unittest.skipUnless(platform.machine() == "x86_64", "the generated code is x86-64")
    def test_a_stack_through_generated_code_is_whole_or_marked(self):
        profile = self.profile(self.compile("memory/generated_code.cpp", instrument=False))
        self.assertEqual(profile.done.stdout, "5\n5\n5\n")
        [path] = [path for path, size in profile.paths("leaked-bytes").items() if size == 999]
        self.assertRegex(path, r"(^\[|;main;).*runtime_call$")
