"""Large runs lose no call, and take memory in proportion to what is live. perf/growth measures their time."""

import re
from pathlib import Path

import pytest

from cases.known_tree import Tree, notes
from support import CTRACE, ROOT, annotate, compile_program, compile_text, ctrace, folded, function, report, run

pytestmark = pytest.mark.heavy
MEGABYTE = 1 << 20


@pytest.fixture(scope="module")
def load():
    return compile_program(Path(__file__).with_name("load.c"), "-O2", "-fcf-protection=none")


def peak_memory(*command, tool="--ctrace-out-file=out"):
    """Runs under caps on memory and time."""
    run("time", "-f", "%M", "-o", "peak", "prlimit", f"--data={4096 * MEGABYTE}", "--cpu=240",
        CTRACE, "-q", tool, *command, timeout=900)
    return int(Path("peak").read_text()) * 1024


def assert_tree(path, size):
    tree = Tree(Path("out"))
    assert not list(tree.faults([f"calls {path} {size}", "maxdepth 140"]))


@pytest.mark.parametrize("kind, size, path", [
    ("tail_calls", 10_000_000, "main;**;tail_calls;unit"),
    ("short_coroutines", 1_000_000, "^<coroutine>;coroutine;unit"),
    ("signals_left", 1_000_000, "^<signal SIGTRAP>;jumping_handler;unit"),
    ("signals", 1_000_000, "^<signal SIGTRAP>;returning_handler;unit"),
    ("threads_in_turn", 100_000, "start_thread;thread_unit;unit"),
    ("libraries", 1000, "main;libraries;unit")])
def test_memory_is_flat(load, kind, size, path):
    compile_program(ROOT / "tests/cases/parts/plugin.c", "-shared", "-fPIC", "-DENTRY=entry", "-DINNER=inner",
                    output="plugin.so")
    tenth, whole = (peak_memory(load, kind, count) for count in (size // 10, size))
    assert_tree(path, size)
    # The format has a record for each thread.
    assert whole - tenth < 4 * MEGABYTE + (128 * size if kind == "threads_in_turn" else 0)


@pytest.mark.parametrize("kind, size, path, bytes_each", [
    ("live_threads", 400, "start_thread;waiting_thread;unit", 100_000),
    ("live_coroutines", 100_000, "^<coroutine>;coroutine;unit", 2000),
    ("recursion", 1_000_000, "deep_thread;**;descend;unit", 200)])
def test_memory_is_linear(load, kind, size, path, bytes_each):
    tenth, whole = (peak_memory(load, kind, count) for count in (size // 10, size))
    assert_tree(path, size)
    plain_tenth, plain_whole = (peak_memory(load, kind, count, tool="--tool=none") for count in (size // 10, size))
    assert (whole - tenth) - (plain_whole - plain_tenth) < bytes_each * size


def test_code_is_unmapped_while_coroutines_are_parked(load):
    ctrace("--self-check=yes", load, "parked_unmaps", 4000, output="out")
    assert_tree("^<coroutine>;coroutine;unit", 4000)


def test_folds_do_not_multiply_with_parked_coroutines(load):
    """Each fold visits every parked frame, so ten times the coroutines and contexts must not fold more often."""
    folds = []
    for size in 5000, 50_000:
        ctrace("--self-check=yes", "--max-contexts=1000", load, "parked_folds", size, output="out")
        annotate("--check", "out")
        assert function(report("out"), "branch")["calls"] == 40 * size - 1
        assert function(report("out"), "unit")["calls"] == size
        assert len(folded("out", show="calls")) <= 1000
        folds.append(notes("out")["folds"])
    assert folds[1] < 2 * folds[0]


def test_ten_thousand_dumps(load):
    tenth, whole = (peak_memory("--combine-dumps=yes", load, "dumps", count) for count in (1000, 10_000))
    assert len(re.findall(r"^totals:", Path("out").read_text(), re.MULTILINE)) == 10_001
    annotate("--check", "out")
    assert function(report("out"), "unit")["calls"] == 10_000
    assert whole - tenth < 4 * MEGABYTE


def test_thirty_million_contexts(load):
    # n leaves have 2n - 1 contexts of `split`, and one of `unit` each.
    assert peak_memory(load, "contexts", 10_000_001) < 500 * MEGABYTE
    annotate("--check", "out")
    functions = report("out")
    assert function(functions, "unit")["calls"] == 10_000_001
    assert function(functions, "split")["calls"] == 20_000_001


def test_a_symbol_of_100_kilobytes():
    name = "long" + "_name" * 20_000
    profile = ctrace(compile_text(f"void {name}(void) {{}} int main(void) {{ {name}(); }}", "-O0")).profile
    annotate("--check", profile)
    assert sum(calls for path, calls in folded(profile, show="calls").items() if path.endswith(f"main;{name}")) == 1


def test_more_open_contexts_than_the_limit(load):
    """Contexts with an open frame cannot fold, so the tree may outgrow a limit that is too small."""
    ctrace("--max-contexts=100", load, "recursion", 1000, output="out")
    annotate("--check", "out")
    assert function(report("out"), "unit")["calls"] == 1000


def test_more_threads_than_valgrind_allows(load):
    assert "--max-threads" in ctrace("-q", "--max-threads=20", load, "live_threads", 30, status=1).stderr
