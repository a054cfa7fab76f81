"""The first call from each place takes the general path. Later ones reach the heap through the journal."""

import re

import pytest

from support import compile_program, ctrace, totals
from tool.heap.heap_support import HERE, Heap, heap_of

LIBRARIES = [pytest.param(name, marks=pytest.mark.heavy)
             for name in ("-ljemalloc", "-lmimalloc", "-ltcmalloc_minimal")]


def record_churn(program, engine):
    """Also gives the number of entries that the journal had."""
    result = ctrace("--collect-heap=yes", "--collect-in=churn", "--stats=yes", f"--engine={engine}", program,
                    output=engine)
    assert heap_of(totals(result.profile)) == Heap(*map(int, result.stdout.split()))
    return result.profile.read_text(), int(re.search(r"journal: (\d+) entries", result.stderr)[1])


@pytest.mark.parametrize("link", ["-static", *LIBRARIES])
def test_many_calls(link):
    program = compile_program(HERE / "churn.cc", "-O2", "-fno-builtin", "-Wl,--no-as-needed", link)
    profile, entries = record_churn(program, "direct")
    assert entries > 35_000
    if link == "-static":  # The other allocators do not run the same instructions each time.
        by_vex, entries = record_churn(program, "vex")
        assert entries == 0
        sizes = [re.findall(r"^#ct heap-size .*", text, re.MULTILINE) for text in (profile, by_vex)]
        assert sizes[0] and sizes[0] == sizes[1]
