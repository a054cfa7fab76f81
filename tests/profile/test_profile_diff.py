"""Which functions of two profiles match, and what the functions of one match cost together."""

import json
from pathlib import Path

import pytest

from made_profile import MadeProfile
from support import annotate


def changes(old, new):
    result = json.loads(annotate("--diff", "--format=json", old, new).stdout)
    return {entry["name"]: (entry["inclusive"]["old"], entry["inclusive"]["new"]) for entry in result["functions"]}


def flat(path, body):
    Path(path).write_text(f"events: Ir\nob=/lib/libshop.so\nfl=shop.c\n{body}")
    return path


@pytest.mark.parametrize("before, after", [
    ("0x00000000000036d0", "libshop.so+0x36d0"),
    ("std::enable_if<std::__and_<A, B>::value, void>::type std::swap<int>(int&, int&)",
     "std::enable_if<__and_<A, B>::value, void>::type std::swap<int>(int&, int&)"),
])
def test_spellings_of_one_function_match(before, after):
    assert changes(flat("old", f"fn={before}\n1 10\n"), flat("new", f"fn={after}\n1 13\n")) == {after: (10, 13)}


@pytest.mark.parametrize("first, second", [
    ("bool operator< <int>(A<int>)", "bool operator<< <int>(A<int>)"),
    ("void A<int>::f<int>()", "void B<int>::f<int>()"),
    ("f(int)", "f(long)"), ("0x10", "0x100"), ("virtual thunk to A::f<int>()", "A::f<int>()")])
def test_other_functions_stay_apart(first, second):
    assert changes(flat("old", f"fn={first}\n1 10\n"), flat("new", f"fn={second}\n1 13\n")) == {
        first: (10, 0), second: (0, 13)}


def test_a_clone_under_its_function_counts_once_without_paths():
    def body(cost):
        return (f"fn=main\n1 1000\ncfn=run\ncalls=1 1\n1 {cost + 5}\n"
                f"fn=run\n1 5\ncfn=run.part.0\ncalls=1 1\n1 {cost}\nfn=run.part.0\n1 {cost}\n")
    assert changes(flat("old", body(10)), flat("new", body(30)))["run"] == (15, 35)


def renamed(made, path, names, **options):
    text = made.write(path, **options).read_text()
    for old, new in names.items():
        text = text.replace(f" {old}\n", f" {new}\n")
    Path(path).write_text(text)
    return path


@pytest.mark.parametrize("real, inlined", [("work", "work"), ("shop::work(int) const", "shop::work")])
@pytest.mark.parametrize("has_own_sets", [True, False])
def test_a_function_and_its_inlined_copy_count_once(real, inlined, has_own_sets):
    sides = [MadeProfile(seed, program=1, recursive=False) for seed in (1, 2)]
    assert any(place.chain for place in sides[0].places[3])
    paths = [renamed(made, f"{side}.out", {"f3": real, "i3.0": inlined}, has_own_sets=lambda context: has_own_sets)
             for side, made in enumerate(sides)]
    found = changes(*paths)
    assert found[real] == tuple(made.truth()["inclusive"]["f3"] for made in sides)
    assert real == inlined or inlined not in found
