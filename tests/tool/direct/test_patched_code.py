"""A program that changes its code runs the new code, on both engines, whenever Valgrind can know of the change."""

from pathlib import Path

import pytest

from cases.known_tree import Tree
from support import compile_program, compile_text, run
from tool.direct.direct_support import ENGINES, on_engine

pytestmark = pytest.mark.every_valgrind
ON_BOTH = pytest.mark.parametrize("engine", ["direct", pytest.param("vex", marks=pytest.mark.heavy)])

RESULTS = {
    "flags_through_the_kernel": "1 0 1 0",
    "flags_in_a_new_mapping": "1 0 1 0",
    "stub": "1 7 1 7 1 7",
    "before_first_run": "2",
    "before_first_run_when_writable": "2",
    "under_an_open_call": "2 3 4 5",
    "generated": str(sum(range(1, 71, 3))),
    "in_a_mapping_of_dev_zero": str(sum(range(1, 71, 3))),
    "through_a_second_mapping": "1 2 3",
    "left_writable": "1 2 3 4",
    "on_the_stack": str(sum(range(1, 71, 3))),
    "each_way_in": "1 2 3 4 5 6 7 8 9",
    "under_another_thread": "9",
    "mappings": "1 2 fault 3 4 fault 5",
    "much_code": f"{2 << 20} 20 {2 << 20} 20 7",
}


@pytest.fixture(scope="module")
def program():
    return compile_program(Path(__file__).with_name("patching.c"), "-O0", "-Wl,-z,execstack")


def assert_result(engine, program, way, *options, announces=False):
    command = [program, way, *["announce"] * announces]
    result = on_engine(engine, "--self-check=yes", "--fair-sched=yes", *options, *command)
    assert result.stdout.split() == run(*command).stdout.split() == RESULTS[way].split()
    return result


@ON_BOTH
@pytest.mark.parametrize("way", ["flags_through_the_kernel", "flags_in_a_new_mapping", "stub", "under_an_open_call",
                                 "generated", "each_way_in", "under_another_thread"])
def test_announced_change(engine, program, way):
    assert_result(engine, program, way, "--smc-check=none", announces=True)


@ON_BOTH
@pytest.mark.parametrize("way, check", [
    ("generated", "all-non-file"), ("each_way_in", "all-non-file"), ("under_another_thread", "all-non-file"),
    ("stub", "all"), ("under_an_open_call", "all"), ("on_the_stack", "stack"), ("mappings", "none"),
    ("before_first_run", "all-non-file"), ("before_first_run_when_writable", "none")])
def test_silent_change(engine, program, way, check):
    assert_result(engine, program, way, f"--smc-check={check}")


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("way", ["in_a_mapping_of_dev_zero", "through_a_second_mapping", "left_writable", "stub",
                                 "under_an_open_call"])
def test_silent_change_in_a_file_needs_no_option(engine, program, way):
    assert_result(engine, program, way)


def test_no_check_means_none(program):
    assert on_engine("direct", "--smc-check=none", program, "each_way_in").stdout.split() == ["1"] * 9


def test_open_calls_outlive_the_emptying_of_all_copies(program):
    """Two sectors leave the copies 5 MB, and each round runs 12 MB of code."""
    result = assert_result("direct", program, "much_code", "--num-transtab-sectors=2", "--smc-check=none")
    tree = Tree(result.profile)
    assert not list(tree.faults(["calls much_code;" + "descend;" * 21 + "add_all 2"]))
    assert sum(cost for path, cost in tree.costs if "add_all;<generated>" in path) == 2 * ((2 << 20) + 2)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_wrapper_comes_and_goes_with_its_library(engine):
    Path("wrapper.c").write_text("""
        #include <valgrind/valgrind.h>
        long I_WRAP_SONAME_FNNAME_ZU(NONE, twice)(long value) {
            OrigFn real;
            VALGRIND_GET_ORIG_FN(real);
            CALL_FN_W_W(value, real, value);
            return value + 100;
        }""")
    compile_program("wrapper.c", "-shared", "-fPIC", output="wrapper.so")
    program = compile_text("""
        #include <dlfcn.h>
        #include <stdio.h>
        __attribute__((noipa)) long twice(long value) { return 2 * value; }
        __attribute__((noipa)) long by_tail_call(long value) { return twice(value); }
        long (*volatile by_pointer)(long) = twice;
        __attribute__((noipa)) void show(void) {
            for (int i = 0; i < 2; i++) printf("%ld %ld %ld ", twice(1), by_tail_call(2), by_pointer(3));
        }
        int main(void) {
            show();
            void *library = dlopen("./wrapper.so", RTLD_NOW);
            show();
            dlclose(library);
            show();
        }""", "-O2")
    assert on_engine(engine, program).stdout == "2 4 6 " * 2 + "102 104 106 " * 2 + "2 4 6 " * 2
