"""The standard part of the file, as each option shapes it, against the real Callgrind's."""

import re

import pytest
from tool.compat_support import heavy, profile, profile_with_both, program
from support import VALGRIND, folded, run, valgrind

pytestmark = pytest.mark.every_valgrind

OWN = re.compile(r"(leaf|direct|ping|pong|dispatch|compare|library|top)\b")
# Callers above `top` have other names in Callgrind.
ABOVE_TOP = re.compile(r"'main.*")


def own(counts):
    """The entries of shapes.c's functions."""
    result = {}
    for key, count in counts.items():
        key = key if isinstance(key, tuple) else (key,)
        if OWN.match(key[0]) and count:
            result[tuple(ABOVE_TOP.sub("", word) if isinstance(word, str) else word for word in key)] = count
    return result


def dynamic():
    return program("dump/shapes.c", "-Wl,-z,now")


@pytest.mark.parametrize("options", [
    [],
    ["--dump-instr=yes"],
    heavy(["--dump-instr=yes", "--dump-line=no"]),
    heavy(["--dump-instr=yes", "--compress-pos=no", "--compress-strings=no"]),
    ["--separate-recs=3"],
    heavy(["--separate-recs=3", "--skip-direct-rec=no"]),
    heavy(["--separate-recs=3", "--skip-direct-rec=yes"]),
    heavy(["--separate-recs=2", "--skip-direct-rec=yes", "--separate-callers=2"]),
    ["--separate-callers=2"],
    heavy(["--separate-callers=3", "--skip-direct-rec=no"]),
    heavy(["--separate-callers=2", "--separate-recs=2"]),
    heavy(["--separate-callers3=leaf"]),
    ["--fn-skip=dispatch"],
    heavy(["--fn-skip=dispatch", "--fn-skip=pong", "--separate-callers=2"]),
    heavy(["--separate-threads=yes"]),
], ids=" ".join)
def test_same_as_callgrind(options):
    ours, theirs = (each.part for each in profile_with_both(*options, program("dump/shapes.c")))
    assert ours.header["positions"] == theirs.header["positions"]
    assert len(own(theirs.self_cost)) >= 5
    assert own(ours.self_cost) == own(theirs.self_cost)
    assert own(ours.by_position) == own(theirs.by_position)
    assert own(ours.calls) == own(theirs.calls)
    # Calls into a cycle are where ctrace means to differ.
    once = [pair for pair in own(theirs.call_cost) if pair[0] in ("top", "library") or pair[1].startswith("leaf")]
    assert [own(ours.call_cost)[pair] for pair in once] == [own(theirs.call_cost)[pair] for pair in once]


@pytest.mark.heavy
def test_recursion_of_chosen_functions():
    """Callgrind's own --separate-recsN mixes up unrelated functions, so its global option gives the values."""
    ours = own(profile("--separate-recs4=p?ng", program("dump/shapes.c")).part.self_cost)
    split, whole = (own(profile(f"--separate-recs={levels}", program("dump/shapes.c"), tool="callgrind").part.self_cost)
                    for levels in (4, 1))
    assert ("ping'4",) in ours
    assert ours == {**{key: cost for key, cost in whole.items() if key[0][0] != "p"},
                    **{key: cost for key, cost in split.items() if key[0][0] == "p"}}


def test_no_suffix_by_default():
    assert {name for name, in own(profile(program("dump/shapes.c")).part.self_cost)} == {
        "leaf", "direct", "ping", "pong", "dispatch", "compare", "library", "top"}


def test_uncompressed():
    text = (profile("--compress-pos=no", "--compress-strings=no", program("dump/shapes.c")).folder / "out").read_text()
    assert "\nfn=leaf\n" in text
    assert not re.search(r"^([a-z]+=\(\d|[-+*])", text, re.MULTILINE)


@pytest.mark.heavy
def test_without_lines_as_codspeed_asks():
    ours, theirs = (each.part for each in profile_with_both("--dump-line=no", program("dump/shapes.c")))
    assert ours.header["positions"] == theirs.header["positions"]
    assert own(ours.by_position) == own(theirs.by_position)


@pytest.mark.heavy
def test_plt_counts_at_the_call_site():
    ours, theirs = (each.part for each in profile_with_both(dynamic()))
    assert own(ours.by_position) == own(theirs.by_position)
    assert ours.calls["library", "qsort"] == theirs.calls["library", "qsort"] == 1


@pytest.mark.heavy
def test_plt_as_a_function():
    ours, theirs = (each.part for each in profile_with_both("--skip-plt=no", dynamic()))
    [stub] = [callee for caller, callee in theirs.calls if caller == "library"]
    assert own(ours.self_cost) == own(theirs.self_cost)
    assert ours.self_cost["qsort@plt"] == theirs.self_cost[stub] > 0
    assert ours.call_cost["library", "qsort@plt"] == theirs.call_cost["library", stub]
    assert ours.call_cost["qsort@plt", "qsort"] == theirs.call_cost[stub, "qsort"]
    assert ours.calls["library", "qsort@plt"] == ours.calls["qsort@plt", "qsort"] == 1


@pytest.mark.heavy
def test_skipped_object_counts_at_the_call_site():
    ours = profile("--obj-skip=*/libc.so*", dynamic()).part
    theirs = profile(dynamic(), tool="callgrind").part
    sorting = theirs.self_cost["library"] + theirs.call_cost["library", "qsort"]
    assert ours.self_cost["library"] == sorting - theirs.self_cost["compare"]
    assert {pair: count for pair, count in ours.calls.items() if pair[0] == "library"} == {
        ("library", "compare"): sum(count for pair, count in theirs.calls.items() if pair[1] == "compare")}


def test_shaping_leaves_the_tree_whole():
    shaped = profile("--separate-callers=2", "--separate-recs=3", "--fn-skip=dispatch", program("dump/shapes.c"))
    assert folded(shaped.folder / "out") == folded(profile(program("dump/shapes.c")).folder / "out")


def test_every_option_of_callgrind_exists():
    def options(text):
        return set(re.findall(r"^ +(--[\w<>-]+)=", text.split("user options for")[-1], re.MULTILINE))

    theirs = options(run(VALGRIND, "--tool=callgrind", "--help").stdout)
    assert len(theirs) > 25
    assert theirs <= options(valgrind("ctrace", "--help").stdout)
