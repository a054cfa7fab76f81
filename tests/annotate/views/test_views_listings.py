"""A function's listing has that function's cost: no other's, and all of its own."""

import re
from pathlib import Path

import pytest

from annotate.samples import page_data, page_lines
from sketch import Sketch, section, show
from support import ROOT, VALGRIND, annotate, callgrind, compile_program, ctrace, run

HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def instances():
    """ctrace's profile and Callgrind's."""
    program = compile_program(HERE / "shared_line.cc", "-O2")
    return ctrace(program, output="instances.out").profile, callgrind(program, output="instances.callgrind").profile


@pytest.mark.parametrize("count", [400000, 600000])
def test_instances_of_a_template_keep_their_own_cost(instances, count):
    counted = run(VALGRIND.parent / "callgrind_annotate", "--inclusive=yes", "--auto=no", instances[1]).stdout
    whole = int(re.search(rf"([\d,]+) .*run<{count}>", counted)[1].replace(",", ""))
    for profile in instances:
        text = annotate(profile, f"--source=*run<{count}>*", "--show-percs=no", "--context=0").stdout
        rows = section(text, str(HERE))
        costs = {match[2]: int(match[1].replace(",", "")) for row in rows
                 if (match := re.match(r"([\d,]+) [\d,]+ (\d+) ", row))}
        assert sum(costs.values()) == whole and 6 * count < costs["5"] <= whole
    on_page = page_lines(page_data(instances[0]))[f"void run<{count}>()"]
    assert sum(total for _, total in on_page.values()) == whole and on_page[5][1] == costs["5"]


def test_a_file_adds_up_the_functions_on_a_line_and_says_who_calls():
    Path("shop.c").write_text("main\nshared\nleaf\n")
    profile = Sketch().add("main:1;one:2;leaf:3", 30).add("main:1;two:2;leaf:3", 50).write()
    assert section(show(profile, "--source=shop.c", "--show-percs=no"), "shop.c")[3:6] == [
        "80 0 2 shared", "50 => leaf from two (1x)", "30 => leaf from one (1x)"]
    Path("shop.c").unlink()
    assert re.search(r"shop.c:2 +in two and others", show(profile, "--view=lines", "--threshold=100"))


@pytest.mark.heavy
@pytest.mark.parametrize("pattern, row", [("main", "1,000 1,000"), ("no_line.c", "1,000")])
def test_cost_without_a_line_has_a_row(pattern, row):
    program = compile_program(HERE / "no_line.c", "-gdwarf-4", compiler="clang")
    profile = ctrace("--collect-in=main", program).profile
    rows = section(annotate(profile, f"--source={pattern}", "--show-percs=no").stdout, str(ROOT))
    assert rows[-1] == f"{row} <no known line>"
    assert page_lines(page_data(profile))["main"][0] == (1000, 1000)


def test_a_function_keeps_its_rows_without_its_source():
    text = show(Sketch().add("main:1", 5).add("main:7", 9).write(), "--source=main", "--show-percs=no")
    assert section(text, "shop.c") == ["5 5 1", "9 9 7"] and "Not found" in text


def test_disassembly_has_a_row_for_cost_that_a_filter_moved_there():
    profile = ctrace(compile_program(HERE / "shared_line.cc", "-O2")).profile
    text = annotate(profile, "--disassemble=main", "--hide=run<400000>", "--hide=burn", "--show-percs=no").stdout
    assert re.search(r"^2,400,0\d\d +<no known address>$", text, re.MULTILINE)
    assert "no known address" not in annotate(profile, "--disassemble=main").stdout


def test_the_source_view_starts_with_the_hottest_file():
    homes = {"main": "main.c", "rank": "rank.c", "parse": "parse.c"}
    for file in homes.values():
        Path(file).write_text("statement();\n" * 9)
    sketch = Sketch(homes=homes, library=["qsort"]).add("main:1", 50).add("main:2;parse:3", 300)
    text = show(sketch.add("main:2;parse:4;rank:5;qsort:1", 650).write(), "--view=source")
    assert re.findall(r"^\w+\.c$", text, re.MULTILINE) == ["rank.c", "parse.c", "main.c"]


@pytest.mark.heavy
def test_a_rust_program_without_lines_gets_advice_for_cargo():
    run("rustc", "-O", "-Cstrip=debuginfo", ROOT / "examples/unique.rs", "-o", "unique")
    text = annotate(ctrace("./unique").profile).stdout
    assert "For the lines of unique, build with -g, or with debug = true in its Cargo profile." in text


def test_a_function_without_its_scope_is_suggested():
    profile = Sketch().add([("main", 1), ("json::Writer::new_line", 2)], 5).write()
    assert "Try 'json::Writer::new_line'" in annotate("--source=new_line", profile, status=2).stderr
