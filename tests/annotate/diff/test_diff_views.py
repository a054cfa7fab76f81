"""The views of --diff: lines across an edit, source, callers, trees, and paths that can be told apart."""

import os
import random
from pathlib import Path

import pytest

from sketch import Sketch, rows, section, show
from support import annotate


def version(folder, lines, costs):
    """A profile in which each line of `costs`, given by its text, costs that much in main."""
    Path(folder).mkdir(exist_ok=True)
    source = Path(folder, "shop.c").absolute()
    source.write_text("".join(line + "\n" for line in lines))
    os.utime(source, (1, 1))
    sketch = Sketch(source=str(source))
    for number, line in enumerate(lines, 1):
        if line.strip() in costs:
            sketch.add(f"main:{number}", costs[line.strip()])
    return sketch.write(f"{folder}.out")


@pytest.fixture
def edited():
    old = ["first(items);", "removed(items);", "second(items);", "for (i = 0; i < 10; i++)", "body(i);", "}"]
    new = ["// note", "", "    first(items);", "second(items);", "added(now);", "for (i = 0; i < 20; i++)",
           "body(i);", "}"]
    same = {old[0]: 1000, old[2]: 2000}
    return (version("old", old, {**same, old[1]: 50, old[3]: 10, old[4]: 400}),
            version("new", new, {**same, new[4]: 70, new[5]: 20, new[6]: 800}))


def test_lines_are_matched_across_an_edit(edited):
    assert section(show("--diff", *edited, "--view=lines"), "Lines,") == [
        "+400 +11.56% +400 shop.c:7 body(i);", "+70 +2.02% +70 shop.c:5 [new] added(now);",
        "-50 -1.45% -50 shop.c:2 [gone] removed(items);", "+10 +0.29% +10 shop.c:6 [edited] for (i = 0; i < 20; i++)"]


@pytest.mark.parametrize("option", ["--source=shop.c", "--source=main", "--view=source"])
def test_source(edited, option):
    assert section(show("--diff", *edited, option, "--context=1"), str(Path("new").absolute())) == [
        "1 3 first(items);", "-50 -50 2 - removed(items);", "3 4 second(items);", "+70 +70 5 + added(now);",
        "+10 +10 4 6 ~ for (i = 0; i < 20; i++)", "+400 +400 5 7 body(i);", "6 8 }"]


@pytest.mark.parametrize("option", ["--source=shop.c", "--source=print", "--view=source"])
def test_source_owns_up_to_a_change_with_no_line(option):
    def sketch(cost):
        return Sketch(library=["write"]).add("main:1;print:0;write:1", cost).add("main:1;print:0", 5).add(
            "main:1;print:7", cost // 100)
    text = show("--diff", sketch(100).write("old"), sketch(400).write("new"), option)
    assert [row for row in rows(text) if "no known line" in row] == [
        "In print, an inclusive change of +300 has no known line."]


@pytest.mark.parametrize("seed", range(8))
def test_lines_that_only_move_show_no_change(seed):
    chance = random.Random(seed)
    blocks = [[f"void function{number}(void)", "{", f"work{number}(1);", "count++;", "}", ""] for number in range(12)]
    costs = {"count++;": 5, **{block[2]: chance.randrange(1, 1000) for block in blocks}}
    moved = list(blocks)
    moved.insert(chance.randrange(12), moved.pop(chance.randrange(12)))
    for _ in range(4):
        moved.insert(chance.randrange(len(moved)), ["// a note", ""])
    text = show("--diff", version("old", sum(blocks, []), costs), version("new", sum(moved, []), costs), "--view=lines")
    assert "shop.c:" not in text


def test_a_source_that_was_edited_in_place():
    """The old version is gone, so lines go by their function, unless --old-sources has it."""
    lines = ["int main() {", "load(items);", "parse(items);"]
    version("kept", lines, {})
    os.rename(version("tree", lines, {lines[0]: 1, lines[1]: 100, lines[2]: 200}), "old.out")
    version("tree", ["// moved", *lines], {lines[0]: 1, lines[1]: 100, lines[2]: 230})
    text = show("--diff", "old.out", "tree.out", "--view=lines")
    assert section(text, "Lines,")[0] == "+30 +9.97% +30 shop.c:4 parse(items);" and "shop.c:3" not in text
    assert "matched by their distance from the start of their function" in text
    text = show("--diff", "old.out", "tree.out", "--view=lines", "--old-sources=kept")
    assert section(text, "Lines,") == ["+30 +9.97% +30 shop.c:4 parse(items);"]


BEFORE = ["int main() {", "load(items);", "removed(items);", "parse(items);", "print(items);"]
AFTER = ["int main() {", "check(items);", "// note", "load(items);", "    parse(items);", "print(items);"]
COSTS = dict(zip([*BEFORE, "check(items);"], [1, 100, 50, 200, 649, 7]))


def save(profile, name):
    annotate("--inlines=no", "--format=ctrace", "-o", name, *profile.split())
    return name


def test_a_saved_profile_follows_lines_that_were_edited_in_place():
    old = save(save(version("tree", BEFORE, COSTS), "first"), "old")
    new = version("tree", AFTER, {**COSTS, "parse(items);": 230})
    assert "load(" not in Path(old).read_text()
    assert section(show("--diff", old, new, "--source=main"), str(Path("tree").absolute())) == [
        "1 1 int main() {", "+7 +7 2 + check(items);", "3 + // note", "2 4 load(items);", "-50 -50 3 -",
        "+30 +30 4 5 parse(items);", "5 6 print(items);"]

    # With both sides saved, the file may hold a third version.
    new = save(new, "new")
    version("tree", BEFORE[::-1], {})
    assert section(show("--diff", old, new, "--view=lines"), "Lines,") == [
        "-50 -5.00% -50 shop.c:3 [gone] in main", "+30 +3.00% +30 shop.c:5 in main",
        "+7 +0.70% +7 shop.c:2 [new] in main"]


def test_digests_are_saved_only_for_the_version_that_ran():
    """The hashes are the published FNV-1a values of "a", "" and "foobar"."""
    def digests(profile):
        return [line.split()[-1] for line in Path(profile).read_text().splitlines() if line.startswith("#ct digests")]

    first = save(version("tree", ["  a", "", "foobar\t"], {"a": 1}), "first")
    assert digests(first) == ["e40c292c811c9dc5bf9cf968"]
    second = save(version("tree", ["a"], {"a": 1}), "second")
    assert digests(save(f"{first} {first}", "same")) == digests(first)
    assert digests(save(f"{first} {second}", "mixed")) == ["-"]
    os.utime("tree.out", (5, 5))
    os.utime("tree/shop.c", (9, 9))
    assert digests(save("tree.out", "late")) == []


@pytest.fixture
def pair():
    def sketch(parse_calls, parse_cost, log_cost):
        return (Sketch().add("main:1;load:5;parse:9", 6000).add("main:2;check:7;parse:9", parse_cost, calls=parse_calls)
                .add("main:2;check:7;parse:10;log:12", log_cost).add("main:3;idle:14", 500))
    return sketch(3, 3000, 500).write("old"), sketch(4, 4000, 300).write("new")


def test_callers(pair):
    text = show("--diff", *pair, "--function=parse")
    assert section(text, "parse") == ["+800 +8.00% 9,500 10,300 4 -> 5 inclusive", "+1,000 +10.00% 9,000 10,000 self"]
    assert section(text, "Its callers") == ["+800 +8.00% 3,500 4,300 3 -> 4 check", "0 0.00% 6,000 6,000 1 load"]
    assert section(text, "Its callees") == ["-200 -2.00% 500 300 1 log"]


def test_trees(pair):
    assert section(show("--diff", *pair, "--view=top-down"), "The call tree") == [
        "+800 +8.00% 1 main", "+800 +8.00% 1 check", "+800 +8.00% +1,000 3 -> 4 parse", "-200 -2.00% -200 1 log"]
    assert section(show("--diff", *pair, "--view=bottom-up", "--limit=1"), "Functions whose") == [
        "+1,000 +10.00% 3 -> 4 parse", "+1,000 +10.00% 3 -> 4 < check", "+1,000 +10.00% 3 -> 4 < main"]
    assert "log" not in show("--diff", *pair, "--view=top-down", "--threshold=80")


def test_every_view_gates(pair):
    for option in ("--view=lines", "--view=source", "--view=functions", "--view=top-down", "--function=log"):
        assert "FAILED: Ir rose by 800" in show("--diff", *pair, option, "--fail-above=1%", status=1)


def test_paths_show_where_they_differ():
    def sketch(cost):
        result = Sketch()
        shared = "".join(f"a_long_name_of_a_layer_{number}:1;" for number in range(6))
        for caller in ("from_header", "from_body"):
            for depth in range(1, 6):
                recursion = ";".join(["match:3"] * depth)
                result.add(f"main:1;{shared}{caller}:2;{shared.replace('layer', 'matcher')}{recursion}", cost)
        return result
    first, second = section(show("--diff", sketch(10).write("old"), sketch(30).write("new"), width=100), "Call paths")
    assert "> from_header >" in first and "> from_body >" in second
    assert first.startswith("+100 +100.00%") and first.endswith("match [recursive]")


@pytest.mark.parametrize("width", range(80, 92))
def test_wide_numbers_leave_the_frames_of_a_path_whole(width):
    names = ["main", *(f"layer_{number}" for number in range(9))]
    stack = [(name, 1) for name in names]
    old, new = Sketch().add(stack, 10 ** 9, calls=10 ** 6), Sketch().add(stack, 2 * 10 ** 9, calls=2 * 10 ** 6)
    (row,) = section(show("--diff", old.write("old"), new.write("new"), width=width), "Call paths")
    frames = row.removeprefix("+1,000,000,000 +100.00% 1,000,000 -> 2,000,000 ").split(" > ")
    assert frames[0] == "..." and frames[1:] == names[1 - len(frames):]


def test_functions_lead_with_causes(pair):
    assert [row.split()[-1] for row in section(show("--diff", *pair), "Functions,")] == ["parse", "log"]
    assert "+800 +8.00% 0 1 check" in rows(show("--diff", *pair, "--inclusive=yes"))


@pytest.mark.parametrize("options, message", [
    (["--view=threads"], "--diff has no view 'threads'"), (["--function=pars"], "no function matches 'pars'"),
    (["--source=absent.c"], "matches no source file and no function"), (["--view=callers"], "needs --function"),
    (["--view=lines", "--context=2"], "--context has no effect on the lines view"),
    (["--view=top-down", "--threshold=x"], "takes a percentage"), (["--view=lines", "--format=json"], "has no effect"),
])
def test_bad_requests(pair, options, message):
    result = annotate("--inlines=no", "--diff", *pair, *options, status=2)
    assert message in result.stderr and result.stdout == ""
