"""ctrace.h by itself, and programs that use it outside ctrace."""

import pytest
from api_support import HERE, profile
from support import INCLUDE, ROOT, run, valgrind

STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Wundef", "-Werror", f"-I{INCLUDE}"]
LANGUAGES = [("gcc", "c", "c99"), ("clang", "c", "c99"), ("g++", "c++", "c++11"), ("clang++", "c++", "c++11")]
SOURCE = HERE / "every_request.c"


@pytest.mark.parametrize("compiler, language, standard",
                         [pytest.param(*row, marks=[pytest.mark.heavy] * ("clang" in row[0])) for row in LANGUAGES])
@pytest.mark.parametrize("flag", ["-O0", "-O2", "-DNVALGRIND"])
def test_it_compiles_cleanly_and_does_nothing_natively(compiler, language, standard, flag):
    run(compiler, "-x", language, f"-std={standard}", *STRICT, flag, SOURCE, "-o", "program")
    assert run("./program").stdout == "24 of 24 absent, cost 0\n"


@pytest.mark.heavy
@pytest.mark.parametrize("target", ["i686-linux-gnu", "aarch64-linux-gnu", "riscv64-linux-gnu"])
def test_it_needs_no_other_header(target):
    run("clang", f"--target={target}", "-ffreestanding", "-nostdlibinc", "-std=c99", *STRICT, "-c", SOURCE)


def test_nvalgrind_leaves_no_code():
    run("gcc", "-O2", "-DNVALGRIND", "-ffreestanding", f"-I{INCLUDE}", "-S", SOURCE, "-o", "off.s")
    run("gcc", "-O2", "-ffreestanding", f"-I{INCLUDE}", "-S", SOURCE, "-o", "on.s")
    with open("off.s") as off, open("on.s") as on:
        assert ("some-name" in off.read(), "some-name" in on.read()) == (False, True)


@pytest.mark.heavy
def test_only_ctrace_answers():
    run("gcc", f"-I{INCLUDE}", SOURCE, "-o", "program")
    for tool in ("memcheck", "callgrind"):
        result = valgrind(tool, "-q", "./program")
        assert (result.stdout, result.stderr) == ("24 of 24 absent, cost 0\n", "")
    assert profile("./program", warnings=True).stdout.startswith("0 of 24 absent")


def test_the_manual_names_all_that_is_public():
    manual = (ROOT / "docs/api.md").read_text()
    public = (INCLUDE / "ctrace.h").read_text().split("The rest is how they work")[0]
    names = {word.strip("(),;:.").split("(")[0] for word in public.split() if word.startswith("CTRACE_")}
    names = {name for name in names if not name.endswith("_") and not name.startswith(("CTRACE_REQUEST", "CTRACE_H"))}
    assert len(names) > 30 and [name for name in names if name not in manual] == []
