"""The HTML report in headless Chromium. The scenarios are in drive_page.js; each also fails on a console error, an
uncaught exception or a request."""

import re
from pathlib import Path

import pytest

from annotate.samples import node, write_hostile, write_shop
from profile_writer import ProfileWriter
from support import annotate, callgrind, compile_program, ctrace

pytestmark = pytest.mark.heavy

HERE = Path(__file__).parent
SCENARIOS = re.findall(r"^    async (\w+)\(user", (HERE / "drive_page.js").read_text(), re.MULTILINE)

# All of serve's own code, which is at the offset of line 11, is an inlined function.
INLINED = ["function inlined 1 0 1 50 tiny", "scope 0 6 1 11", "scopes 2 200b 1 200c 0"]


def write_huge(path, branches=1200, leaves=1000):
    """More paths than a page has room for."""
    writer = ProfileWriter()
    writer.add("resolved", writer.object("huge"))
    names = ["main", *(f"leaf_{i}" for i in range(leaves)), *(f"branch_{i}" for i in range(branches))]
    main, *others = (writer.function(name, offset=offset) for offset, name in enumerate(names))
    root = writer.context(0, writer.edge(0, main), 1)
    for branch in others[leaves:]:
        parent = writer.context(root, writer.edge(main, branch), 1)
        for index, leaf in enumerate(others[:leaves]):
            writer.context(parent, writer.edge(branch, leaf), 1, [3 if index < 100 else 1])
    return writer.write(path)


def write_deep(path, depth=40):
    """The user's two functions stand between two long chains of a library's."""
    writer = ProfileWriter()
    for binary in ("deep", "/usr/lib/liblayers.so"):
        writer.add("resolved", writer.object(binary))
    file = writer.file("deep.c")
    chain = [(f"layer_{i}", 2, i) for i in range(2 * depth)]
    functions = [*chain[:depth], ("main", 1, 1, file, 1), ("scope::" * 20 + "work", 1, 2, file, 2), *chain[depth:]]
    costs = {depth + 1: 2, len(functions) - 1: 1}
    for level, function in enumerate(functions):
        writer.context(level, writer.edge(level, writer.function(*function)), 1, [costs.get(level, 0)])
    return writer.write(path)


def write_heap(path):
    """The heap holds 1 KiB in the first half of the run, peaks at 3 MiB in the middle, and ends with 100 bytes."""
    writer = ProfileWriter(events=("Ir", "PeakBytes", "LeakBytes"))
    writer.add("resolved", writer.object("holder"))
    main, holder = (writer.function(name, offset=offset) for offset, name in enumerate(["main", "holder"]))
    root = writer.context(0, writer.edge(0, main), 1, [900, 0, 100])
    writer.context(root, writer.edge(main, holder), 2, [100, 3 << 20, 0])
    writer.add("heap", 1, 1, 3 << 20, 500, 100, 7)
    for size in (0, 1024, 1024), (500, 3 << 20, 100), (1000, 100, 100):
        writer.add("heap-size", *size)
    return writer.write(path)


@pytest.fixture(scope="module")
def results():
    counted = compile_program(HERE / "../counted.S", "-nostdlib", "-static")
    pages = {
        "shop": [write_shop("shop.out")],
        "diff": ["--diff", write_shop("old.out", audit=1000), write_shop("new.out", parse=3000)],
        "hostile": [write_hostile("hostile.out")],
        "inlined": [write_shop("inlined.out", extra=INLINED)],
        "folded": [ctrace("--max-contexts=100", "true", output="folded.out").profile],
        "deep": [write_deep("deep.out")],
        "huge": [write_huge("huge.out")],
        "heap": [write_heap("heap.out")],
        "callgrind": [callgrind(counted).profile],
    }
    for name, arguments in pages.items():
        annotate("--format=html", "-o", f"{name}.html", *arguments)
    faults = node(HERE / "drive_page.js", Path.cwd())
    assert list(faults) == SCENARIOS
    return faults


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_page(results, scenario):
    assert results[scenario] == ""
