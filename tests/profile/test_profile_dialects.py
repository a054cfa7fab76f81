"""What other producers write, and what --format=ctrace does with the extras of a standard body."""

import os
import re
from pathlib import Path

import pytest

from annotate.samples import page_data
from sketch import section, show
from support import VALGRIND, annotate, callgrind, compile_text, ctrace, function, report, run, valgrind


def write(text):
    Path("input.out").write_text(text)
    return "input.out"


def functions(profile):
    return section(show(profile, "--view=functions", "--threshold=100", "--show-percs=no"), "Functions")


def test_cachegrind_pieces_are_one_function():
    profile = write("desc: I1 cache: x\ncmd: ./a\nevents: Ir\nfl=a.h\nfn=mix\n5 35\nfl=a.c\nfn=flat\n9 40\n"
                    "fn=mix\n3 25\nfn=init\n1 2\nfl=b.c\nfn=init\n1 1\nsummary: 103\n")
    assert functions(profile) == ["60 60 mix a.c:3", "40 40 flat a.c:9", "2 2 init a.c:1", "1 1 init b.c:1"]
    assert {(line["file"], line["line"]): line["self"]["Ir"] for line in report(profile)["function_lines"]
            if line["function"] == 0} == {("a.h", 5): 35, ("a.c", 3): 25}
    assert function(report(profile, profile), "mix")["self"]["Ir"] == 120


def test_cachegrind_agrees_with_callgrind_on_a_function_with_inlined_code():
    Path("twice.h").write_text("static inline void twice(volatile int *cell)\n{\n    *cell += *cell;\n}\n")
    program = compile_text('#include "twice.h"\nint main(void)\n{\n    volatile int cell = 0;\n'
                           "    for (int i = 0; i < 1000; i++)\n        twice(&cell);\n}\n")
    valgrind("cachegrind", "--cachegrind-out-file=cachegrind.out", program)
    assert Path("cachegrind.out").read_text().count("fn=main\n") == 2
    counted = run(VALGRIND.parent / "callgrind_annotate", "--auto=no", "--threshold=100", callgrind(program).profile)
    pieces = re.findall(r"^ *([\d,]+) .*:main\b", counted.stdout, re.MULTILINE)
    assert function(report("cachegrind.out"), "main")["self"]["Ir"] == sum(int(n.replace(",", "")) for n in pieces)


def test_other_producers_keep_namesakes_apart():
    profile = write("creator: pprofile\ncmd: a.py\nevents: us\nfl=a.py\nfn=run\n1 7\nfl=b.py\nfn=run\n1 5\n")
    assert functions(profile) == ["7 7 run a.py:1", "5 5 run b.py:1"]


@pytest.mark.parametrize("creator, warns", [("yappi", False), ("pprofile", False), ("xdebug 3.2.0 (PHP 8.2)", True)])
def test_only_a_producer_that_writes_a_summary_must_have_one(creator, warns):
    result = annotate(write(f"version: 1\ncreator: {creator}\npid: 1\ncmd:  a.py\npart: 1\n\nevents: Ticks\n\n"
                            "fl=(0) a.py\nfn=(0) f a.py:1\nfl=(0)\nfn=(0)\n1 7"))
    assert "7  Ticks" in result.stdout
    assert "may be incomplete" in result.stderr if warns else result.stderr == ""


@pytest.mark.parametrize("start", ["C:\\Projects\\", "c:/Projects\\", "\\\\server\\share\\", ""])
def test_a_path_from_windows_shows_its_file(start):
    profile = write(f"events: ns\nfl={start}" + "a_long_folder_name\\" * 9 + "module\\orbit.py\nfn=step\n2 7\n")
    assert functions(profile) == ["7 7 step orbit.py:2"]
    assert page_data(profile)["files"][1]["name"] == "orbit.py"
    Path("here/module").mkdir(parents=True)
    Path("here/module/orbit.py").write_text("def step():\n    move()\n")
    assert "    move()" in show(profile, "--source=orbit.py", "-Ihere")


LOOP = """__attribute__((noipa)) int spin(int n) { volatile int i = 0; while (i < n) i++; return i; }
int main(void) { return spin(100) != 100; }"""


@pytest.mark.parametrize("option, warning", [
    ("--compress-strings=no", None), ("--collect-jumps=yes", "the jumps of --collect-jumps are left out"),
    ("--separate-callers=2", "not split as --separate-callers")])
def test_writing_warns_of_what_it_drops(option, warning):
    """A name of the program's own may hold an apostrophe."""
    program = compile_text(LOOP)
    run("objcopy", "--redefine-sym=spin=spin<'a>", program)
    complaint = annotate("--format=ctrace", "--inlines=no", ctrace(option, program).profile).stderr
    assert warning in complaint and complaint.count("\n") == 1 if warning else complaint == ""


def test_writing_keeps_instructions():
    program = compile_text(LOOP)
    theirs = callgrind("--dump-instr=yes", "--collect-jumps=yes", program).profile
    result = annotate("--format=ctrace", "--inlines=no", ctrace("--dump-instr=yes", program).profile)
    body = write(re.sub(r"^(#ct|creator:).*\n", "", result.stdout, flags=re.MULTILINE))
    texts = [show(profile, "--disassemble=spin", "--show-percs=no") for profile in (body, theirs)]
    listings = [re.findall(r"^ *([\d,]+) +[\d,]+ +([0-9a-f]+)    \w", text, re.MULTILINE) for text in texts]
    assert result.stderr == "" and listings[0] == listings[1] and "100" in dict(listings[0])
    assert "--collect-jumps" in annotate("--format=ctrace", theirs).stderr
    os.utime(theirs, (1, 1))
    assert "program is newer than the profile" in annotate("--disassemble=spin", theirs, status=2).stderr
