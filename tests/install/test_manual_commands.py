"""Runs the commands that the manual's pages on recording and reports give, in the order in which they stand."""

import os
import re
from pathlib import Path

import pytest

from support import PREFIX, ROOT, compile_program, run

PAGES = ["README.md", *(f"docs/{name}.md" for name in ("recording", "regions", "reports", "simulation", "calls"))]
# tests/tool/monitor runs the commands that need a server.
COMMAND = re.compile(r"(?m)^    (?:\$ )?((?:COLUMNS=|ctrace |ctrace_annotate|g\+\+ |gcc )(?!.*\./server).*)$")


def words(text):
    """Figures and the library's own names depend on the compiler, so only the example's names are compared."""
    return set(re.findall(
        r"(?:orders\.cc|slow_line\.c):\d+|\b(?:rank|audit|deep_check|quick_check|Order::~?Order)\b", text))


@pytest.mark.heavy
@pytest.mark.parametrize("page", PAGES)
def test_commands_work_and_show_what_the_page_does(page):
    Path("examples").symlink_to(ROOT / "examples")
    text = (ROOT / page).read_text()
    if "$ g++" not in text:
        compile_program("examples/orders.cc", "-O2")
    _, *steps = COMMAND.split(text)
    assert len(steps) >= 2 * 3
    for command, following in zip(steps[::2], steps[1::2]):
        result = run("bash", "-ec", command, env={"PATH": f"{PREFIX}/bin:{os.environ['PATH']}"})
        assert not re.search("warning|matche[sd] no", result.stderr), command
        shown = re.match(r"(?:\n|    .*)*", following)[0]
        assert words(shown) <= words(result.stdout), command
