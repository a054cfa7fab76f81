"""The HTML report in headless Chromium. The scenarios are in drive_page.js; each also fails on a console error, an
uncaught exception or a request."""

import re
from pathlib import Path

import pytest

from annotate.samples import Call, node, write_hostile, write_shop
from support import annotate, callgrind, compile_program, ctrace

pytestmark = pytest.mark.heavy

HERE = Path(__file__).parent
SCENARIOS = re.findall(r"^    async (\w+)\(user", (HERE / "drive_page.js").read_text(), re.MULTILINE)

# All of serve's own code, which is at the offset of line 11, is an inlined function.
INLINED = ["function inlined 1 0 1 50 tiny", "scope 0 6 1 11", "scopes {serve} 200b 1 200c 0"]


def write_records(path, records, total):
    Path(path).write_text(f"version: 1\ncreator: ctrace-1.0.0\nevents: Ir\nsummary: {total}\nfn=all\n0 {total}\n" +
                          "".join(f"#ct {record}\n" for record in records) + f"totals: {total}\n")
    return path


def write_huge(path, branches=1200, leaves=1000):
    """More paths than a page has room for."""
    names = ["main", *(f"leaf_{i}" for i in range(leaves)), *(f"branch_{i}" for i in range(branches))]
    records = ["version 1", "object - 0 0 huge", "resolved 1",
               *(f"function code 1 {i:x} 0 0 {name}" for i, name in enumerate(names)),
               "edge 0 1 0 0 0 0", "context 0 1 1"]
    for branch in range(branches):
        function, first = 2 + leaves + branch, 2 + branch * (leaves + 1)
        records.append(f"edge 1 {function} 0 0 0 0;" + ";".join(f"{function} {2 + i} 0 0 0 0" for i in range(leaves)))
        records.append(f"context {first - 1} {first} 1;" +
                       ";".join(f"{1 + i} {first + 1 + i} 1 {3 if i < 100 else 1}" for i in range(leaves)))
    total = branches * (leaves + 200)
    return write_records(path, records, total)


def write_deep(path, depth=40):
    """The user's two functions stand between two long chains of a library's."""
    chain = [f"2 {i:x} 0 0 layer_{i}" for i in range(2 * depth)]
    functions = [*chain[:depth], "1 1 1 1 main", f"1 2 1 2 {'scope::' * 20}work", *chain[depth:]]
    costs = {depth + 1: 2, len(functions) - 1: 1}
    records = ["version 1", "object - 0 0 deep", "object - 0 0 /usr/lib/liblayers.so", "resolved 1", "resolved 2",
               "file deep.c", *(f"function code {function}" for function in functions),
               *(f"edge {i} {i + 1} 0 0 0 0" for i in range(len(functions))),
               *(f"context {min(i, 1)} {i + 1} 1 {costs.get(i, 0)}" for i in range(len(functions)))]
    return write_records(path, records, 3)


@pytest.fixture(scope="module")
def results():
    counted = compile_program(HERE / "../counted.S", "-nostdlib", "-static")
    pages = {
        "shop": [write_shop("shop.out")],
        "diff": ["--diff", write_shop("old.out", extra_calls=[Call("audit", 5, 1, 51, (1000, 0))]),
                 write_shop("new.out", parse=3000)],
        "hostile": [write_hostile("hostile.out")],
        "inlined": [write_shop("inlined.out", extra=INLINED)],
        "folded": [ctrace("--max-contexts=100", "true", output="folded.out").profile],
        "deep": [write_deep("deep.out")],
        "huge": [write_huge("huge.out")],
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
