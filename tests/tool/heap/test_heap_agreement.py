"""Real programs against DHAT and heaptrack. Each difference is asserted to be what docs/heap.md says that it is."""

import re
from pathlib import Path

import pytest

from support import CTRACE, ROOT, compile_program, run, totals, valgrind
from tool.heap.heap_support import Heap, heap_of, record

pytestmark = pytest.mark.heavy

QUERY = "with recursive n(i) as (select 1 union all select i + 1 from n where i < 3000) select group_concat(i) from n"


def orders():
    return [compile_program(ROOT / "examples/orders.cc", "-O2"), "200"]


def unique():
    run("rustc", "-O", "--edition=2021", ROOT / "examples/unique.rs", "-o", "unique")
    return ["./unique"]


def lua():
    return ["lua5.4", "-e", "local t = {} for i = 1, 5000 do t[i % 500] = ('x'):rep(i % 50) .. i end print(#t)"]


def sqlite():
    return ["sqlite3", ":memory:", QUERY]


def xz():
    return ["xz", "-1", "-T1", "-c", ROOT / "COPYING"]


def dhat(*arguments):
    log = valgrind("dhat", "--dhat-out-file=dhat.out", *arguments).stderr.replace(",", "")
    size, count, peak, end = map(int, re.search(
        r"Total: +(\d+) bytes in (\d+) blocks.*t-gmax: +(\d+) .*t-end: +(\d+) ", log, re.DOTALL).groups())
    return Heap(count, size, None, peak, end)


def replay(lines, other_frees_matter):
    """Works out the events from heaptrack's raw record of a program with one thread."""
    live, newest, size, heap = {}, None, 0, dict.fromkeys(Heap._fields, 0)
    for kind, *fields in lines:
        if kind == "+":
            newest = fields[2]
            live[newest] = int(fields[0], 16)
            size += live[newest]
            heap.update(allocs=heap["allocs"] + 1, bytes=heap["bytes"] + live[newest], peak=max(heap["peak"], size))
        else:
            size -= live.pop(fields[0], 0)
            heap["temporary"] += fields[0] == newest
            newest = None if other_frees_matter or fields[0] == newest else newest
    return Heap(**{**heap, "leak": size})


@pytest.mark.parametrize("prepare", [orders, unique, lua, sqlite, xz])
def test_real_program(prepare):
    command = prepare()
    ours = heap_of(totals(record(*command).profile))

    # At the end, DHAT has the C and C++ libraries free what they keep for themselves.
    theirs = dhat(*command)
    assert theirs == ours._replace(temporary=None, leak=theirs.leak)
    assert theirs.leak <= ours.leak == dhat("--run-libc-freeres=no", "--run-cxx-freeres=no", *command).leak

    # heaptrack loads libstdc++, whose first act is to allocate a reserve for exceptions.
    log = run("heaptrack", "-o", "summary", *command).stderr
    allocs, temporary = (int(re.search(rf"\t{name}:\s+(\d+)", log)[1])
                         for name in ("allocations", "temporary allocations"))
    extra = prepare is not orders
    assert allocs == ours.allocs + extra
    # It also takes a block for temporary only if nothing else was freed before it.
    run("heaptrack", "--raw", "-o", "events", *command)
    (raw,) = Path().glob("events.raw.*")
    text = run("zstd" if raw.suffix == ".zst" else "gzip", "-dc", raw).stdout
    lines = [line.split() for line in text.splitlines() if line[:2] in ("+ ", "- ")]
    reserve, lines = int(lines[0][1], 16), lines[extra:]
    assert replay(lines, other_frees_matter=True).temporary == temporary
    # At the end it has libstdc++ free the reserve.
    assert replay(lines, other_frees_matter=False) == ours._replace(leak=ours.leak - (0 if extra else reserve))


def test_memory_for_each_block():
    count, program = 3_000_000, compile_program(ROOT / "perf/workloads/live_blocks.c", "-static")
    peaks = {}
    for choice in "no", "yes":
        run("time", "-f", "%M", "-o", "peak", CTRACE, f"--collect-heap={choice}", "--ctrace-out-file=out",
            program, count)
        peaks[choice] = 1024 * int(Path("peak").read_text())
    assert totals("out")["PeakBytes"] >= 24 * count > 1000 * totals("out")["LeakBytes"]
    assert peaks["yes"] - peaks["no"] <= 48 * count
