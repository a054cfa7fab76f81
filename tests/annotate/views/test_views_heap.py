"""The heap in the reports, on examples/sessions.cc, whose counts follow from its loops."""

import gzip
import re
from itertools import permutations
from pathlib import Path

import pytest

from sketch import section
from support import ROOT, annotate, compile_program, compile_text, ctrace, folded, parse_folded, run

SOURCE = ROOT / "examples/sessions.cc"
COPY, LEAK = "auto pages =", "new Session"
COPIES = 5000 * 39  # A user's first visit copies an empty vector, which allocates nothing.


def place_of(text):
    (number,) = [number for number, line in enumerate(SOURCE.read_text().splitlines(), 1) if text in line]
    return f"sessions.cc:{number}"


def record(program, output, *arguments):
    return ctrace("--collect-heap=yes", program, *arguments, output=output).profile


@pytest.fixture(scope="module")
def sessions():
    return record(compile_program(SOURCE, "-O2"), "sessions.out")


def test_the_copy_and_the_leak_are_on_the_first_screen(sessions):
    screen = annotate(sessions, env={"COLUMNS": 80}).stdout.splitlines()[:24]
    assert max(map(len, screen)) <= 80
    rows = {re.search(r"sessions\.cc:\d+|the rest", row)[0]: row for row in section("\n".join(screen), "Heap:")}
    assert rows[place_of(COPY)].split()[0] == f"{COPIES:,}"
    # Each of the 4,900 sessions that were logged out has 56 bytes.
    assert f"{4900 * 56 / 1024:.0f} KiB {place_of(LEAK)}" in rows[place_of(LEAK)]


def test_the_heap_view(sessions):
    (row,) = [row for row in section(annotate("--view=heap", sessions).stdout, "Heap:") if place_of(COPY) in row]
    assert row.split()[:2] == [f"{COPIES:,}"] * 2
    assert "record it with --collect-heap=yes" in annotate("--view=heap", ctrace("true").profile, status=2).stderr


def test_functions_stand_in_for_missing_lines():
    source = "#include <stdlib.h>\nvoid *take() { return malloc(90000); }\nint main() { take(); }"
    text = annotate(record(compile_text(source, "-O0", "-g0"), "out")).stdout
    assert section(text, "Heap:") == ["1 87.9 KiB 87.9 KiB 87.9 KiB take program"]


@pytest.mark.heavy
def test_rust_lines():
    Path("words.rs").write_text("fn main() {\n    let mut all = Vec::new();\n    for i in 0..100 {\n"
                                "        all.push(vec![i as u8; 1000]);\n    }\n    std::mem::forget(all);\n}\n")
    run("rustc", "-g", "words.rs")
    assert "words.rs:4" in section(annotate(record("./words", "out")).stdout, "Heap:")[0]


def test_bytes_gates_and_exports():
    source = """#include <stdlib.h>
        void *wrapper(size_t size) { return malloc(size); }
        int main(int count, char **arguments) { while (count--) wrapper(1536 * 1024); }"""
    program = compile_text(source, "-O0", "-static")
    old, new = record(program, "old"), record(program, "new", "one more")
    assert re.search(r"3\.00 MiB .* wrapper", annotate("--view=functions", "--show=LeakBytes", new).stdout)
    paths = folded(new, "--hide=wrapper", show="Allocs")
    assert [cost for path, cost in paths.items() if path.endswith(";main")] == [2]

    annotate("--diff", old, new, "--fail-above=Allocs:1")
    assert "rose by 1 " in annotate("--diff", old, new, "--fail-above=Allocs:0", status=1).stdout
    assert "rose by 1,572,864 B" in annotate("--diff", old, new, "--fail-above=PeakBytes:1%", status=1).stdout

    # No share may pass 100%, although the inputs' peaks sum to more than the total.
    spread = annotate("--view=spread", "--show=PeakBytes", old, new).stdout
    assert re.search(r"\b(100|99\.9)% +1\.50 MiB +2\.25 MiB +3\.00 MiB .* wrapper", spread)

    annotate("--format=pprof", "-o", "new.pb.gz", new)
    assert b"\x05bytes" in gzip.decompress(Path("new.pb.gz").read_bytes())


def test_leaks_of_unfinished_processes_do_not_depend_on_the_order_of_files():
    source = """#include <stdlib.h>
        #include <valgrind/callgrind.h>
        int main(int count, char **arguments) {
            for (int i = 1; i < count; i++) {
                void *block = malloc(atoi(arguments[i]));
                CALLGRIND_DUMP_STATS;
                free(block);
            }
        }"""
    program = compile_text(source, "-O0", "-static")
    record(program, "a", "9000", "1000")
    record(program, "b", "5000", "3000")
    for files, size in (["a.1", "a.2", "b.1"], 1000), (["a.1", "a.2", "b.2"], 3000), (["a.1", "b.1"], 9000):
        for order in permutations(files):
            paths = parse_folded(annotate("--format=folded", "--show=LeakBytes", "--focus=main", *order).stdout)
            assert sum(paths.values()) == size, order
