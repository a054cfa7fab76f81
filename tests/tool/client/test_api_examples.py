"""Runs each example of docs/api.md and docs/heap.md as it is printed, and the examples folder's programs in depth."""

import os
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest
from api_support import HERE, paths_to, profile, records
from support import INCLUDE, PREFIX, ROOT, annotate, compile_program, folded, report, run

SECTIONS = {section.split("\n")[0]: section for page in ("api", "heap")
            for section in re.split(r"\n##+ ", (ROOT / f"docs/{page}.md").read_text()) if "```console" in section}


def blocks(section, language):
    return re.findall(rf"^```{language}\n(.*?)^```", section, re.MULTILINE | re.DOTALL)


def with_wildcards(text):
    """`...` stands for any text, and a run of blanks for any other."""
    return ".*".join(r"\s+".join(map(re.escape, piece.split())) for piece in text.split("..."))


@pytest.mark.heavy
@pytest.mark.parametrize("title", SECTIONS)
def test_the_manual(title):
    Path("examples").symlink_to(ROOT / "examples")
    for source in blocks(SECTIONS[title], "c"):
        Path(re.match(r"/\* (\S+) \*/", source)[1]).write_text(source)
    steps = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks(SECTIONS[title], "console")), re.MULTILINE)
    script = "\n".join(command for command, _ in steps)
    result = run("bash", "-ec", script, env={"PATH": f"{PREFIX}/bin:{os.environ['PATH']}", "CPATH": INCLUDE})
    assert result.stderr == ""
    assert re.fullmatch(with_wildcards("".join(output for _, output in steps)), result.stdout.strip(), re.DOTALL)
    annotate("--check", "out")


@pytest.mark.heavy
def test_lua_functions_have_their_calls_and_paths():
    compile_program(ROOT / "examples/lua/ctrace.c", "-shared", "-fPIC", "-I/usr/include/lua5.4", output="ctrace.so")
    shutil.copy(HERE / "shapes.lua", "s.lua")
    run("lua5.4", "-l", "ctrace", "s.lua")
    path = profile("lua5.4", "-l", "ctrace", "s.lua").profile
    calls = {entry["name"]: entry["calls"] for entry in report(path)["functions"] if "(s.lua:" in entry["name"]}
    assert calls == {"chunk (s.lua:0)": 1, "fib (s.lua:1)": 465, "leaf (s.lua:6)": 11, "countdown (s.lua:8)": 51,
                     "fail (s.lua:13)": 4, "function (s.lua:18)": 4, "compare (s.lua:22)": 2, "inner (s.lua:27)": 2,
                     "outer (s.lua:32)": 1, "function (s.lua:34)": 1, "function (s.lua:43)": 1}

    leaves = Counter()
    for frames, count in folded(path, show="calls").items():
        if frames.endswith("leaf (s.lua:6)"):
            leaves[" ".join(re.findall(r"(\w+) \(s\.lua", frames))] += count
    # The frames below a pcall come back only once it has returned, so one `inner` lacks its callers.
    assert leaves == {"chunk leaf": 1, "chunk countdown leaf": 1, "chunk function fail leaf": 4,
                      "chunk compare leaf": 2, "chunk function outer inner leaf": 1,
                      "chunk function inner leaf": 1, "chunk function outer leaf": 1}


@pytest.mark.heavy
@pytest.mark.parametrize("compiler, flag", [("gcc", "-O0"), ("gcc", "-O2"), ("clang", "-O2")])
def test_the_live_update(compiler, flag):
    program = compile_program(ROOT / "examples/live_update.c", flag, "-gdwarf-4", compiler=compiler)
    assert run(program).stdout == "moved 0 of 0 frames\nprices: 110 110 110 110\n"
    result = profile(program)
    assert result.stdout == "moved 4 of 4 frames\nprices: 125 125 125 125\n"
    assert paths_to(result.profile, "tax_new", "thread") == {"thread;price_new;tax_new": 3}
    assert paths_to(result.profile, "tax_new", "<coroutine>") == {"<coroutine>;coroutine;price_new;tax_new": 1}
    assert records(result.profile, "note") == []
