"""The HTML report in headless Chromium and Firefox. Each of scenarios/ also fails on a console error, an uncaught
exception or a request."""

import re
from pathlib import Path

import pytest

import page_samples as samples
from annotate.samples import node, write_hostile, write_shop
from support import annotate, callgrind, compile_program, ctrace

pytestmark = pytest.mark.heavy

HERE = Path(__file__).parent
SCENARIOS = [name for file in sorted(HERE.glob("scenarios/*.js"))
             for name in re.findall(r"^    async (\w+)\(user", file.read_text(), re.MULTILINE)]
# Firefox is much slower to drive, so it plays those that depend on a browser's layout, events, history or storage.
IN_FIREFOX = """zoom heap hostile_text double_click_on_a_callee theme_is_remembered search_box_has_room
    back_gives_the_earlier_view reload_in_an_open_track long_payload run_in_parts suite_comparison""".split()


@pytest.fixture(scope="module")
def pages():
    counted = compile_program(HERE / "../counted.S", "-nostdlib", "-static")
    old, new = samples.write_suites()
    arguments = {
        "shop": [write_shop("shop.out")],
        "diff": ["--diff", write_shop("old.out", audit=1000), write_shop("new.out", parse=3000)],
        "hostile": [write_hostile("hostile.out")],
        "inlined": [write_shop("inlined.out", extra=samples.INLINED)],
        "folded": [ctrace("--max-contexts=100", "true", output="folded.out").profile],
        "callgrind": [callgrind(counted).profile],
        **{name: [getattr(samples, f"write_{name}")(f"{name}.out")]
           for name in "deep huge heap cold names rebuilt crowd script tracks".split()},
        "cold-diff": ["--diff", samples.write_cold("colder.out", hot=400, name="vanished"), "cold.out"],
        "parts": [samples.write_part(number) for number in (4, 1, 2)],
        "traced": [samples.record_traced("traced.out")],
        "suite": [new],
        "heap-suite": [samples.write_heap_suite()],
    }
    for name, rest in arguments.items():
        annotate("--format=html", "-o", f"{name}.html", *rest)
    annotate("--format=html", "-o", "suites.html", "--diff", old, new, "--fail-above=1%", status=2)
    return Path.cwd()


def play(pages, browser, scenarios):
    faults = node(HERE / "drive_page.js", pages, browser, *scenarios)
    assert list(faults) == scenarios
    return faults


@pytest.fixture(scope="module")
def in_chromium(pages):
    return play(pages, "chromium", SCENARIOS)


@pytest.fixture(scope="module")
def in_firefox(pages):
    return play(pages, "firefox-esr", IN_FIREFOX)


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_page(in_chromium, scenario):
    assert in_chromium[scenario] == ""


@pytest.mark.parametrize("scenario", IN_FIREFOX)
def test_page_in_firefox(in_firefox, scenario):
    assert in_firefox[scenario] == ""
