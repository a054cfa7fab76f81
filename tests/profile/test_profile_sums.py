"""In every view and export, the parts of a function or a path add up to its total.

The random profiles share lines and inlined functions among their functions, and have code with no line.
"""

import gzip
import re
from collections import Counter, defaultdict
from pathlib import Path

import pytest

from annotate.samples import page_data, page_lines
from made_profile import MadeProfile
from support import annotate, folded, report

FILTERS = [{}, {"focus": "f3"}, {"hide": "f[24]"}, {"hide": "i*"}, {"depth": 3}, {"thread": 2}]


def options_of(filters):
    return [f"--{name}={value}" for name, value in filters.items()]


def true_lines(made, **filters):
    """The self and inclusive cost of each function's part of each line, where 0 is no line."""
    own, inclusive = Counter(), Counter()
    for frames, last_line, cost in made.stacks(**filters):
        places = list(zip([name for name, _ in frames], [line for _, line in frames[1:]] + [last_line]))
        own[places[-1]] += cost
        inclusive.update(dict.fromkeys(places, cost))
    lines = defaultdict(dict)
    for (name, line), cost in inclusive.items():
        lines[name][line] = own[name, line], cost
    return lines


def json_lines(result):
    lines = defaultdict(dict)
    for row in result["function_lines"]:
        if row["inclusive"]["Ir"]:
            lines[result["functions"][row["function"]]["name"]][row["line"]] = row["self"]["Ir"], row["inclusive"]["Ir"]
    return lines


def number(text):
    return int(text.replace(",", ""))


def listed_lines(path, *options):
    lines = defaultdict(dict)
    for row in annotate(path, "--source=[fi]*", "--show-percs=no", *options).stdout.splitlines():
        if heading := re.match(r"made.c, the lines of (\S+)", row):
            name = heading[1]
        elif (cells := re.fullmatch(r" *([\d,]+) +([\d,]+) +(?:(\d+)|<no known line>)", row)) and number(cells[1]):
            lines[name][int(cells[3] or 0)] = number(cells[2]), number(cells[1])
    return lines


def with_a_line(lines):
    """Listings leave out a function that has no line at all."""
    return {name: rows for name, rows in lines.items() if any(rows)}


@pytest.mark.parametrize("filters", FILTERS, ids=str)
@pytest.mark.parametrize("recursive", [False, True])
def test_each_function_has_its_own_part_of_each_line(filters, recursive):
    for seed in range(3):
        made = MadeProfile(seed, recursive=recursive, shares_lines=True)
        path, options, truth = made.write(), options_of(filters), true_lines(made, **filters)
        assert json_lines(report(path, *options)) == truth
        assert with_a_line(listed_lines(path, *options)) == with_a_line(truth)
        assert with_a_line(page_lines(page_data(path, *options))) == with_a_line(truth)


def test_shared_counts_give_the_same_lines():
    for seed in range(6):
        made = MadeProfile(seed, recursive=False, shares_lines=True)
        assert json_lines(report(made.write(has_own_sets=lambda context: context.calls % 3 == 0))) == true_lines(made)


def assert_functions_add_up(result, recursive):
    """A stack that holds a function twice can pass through two of its lines. And over folded paths, an inlined
    function's inclusive cost is a lower bound, which its lines together may pass."""
    lines = json_lines(result)
    assert sum(entry["self"]["Ir"] for entry in result["functions"]) == result["totals"]["Ir"]
    for entry in result["functions"]:
        rows = lines[entry["name"]].values()
        assert sum(own for own, _ in rows) == entry["self"]["Ir"]
        surplus = sum(inclusive for _, inclusive in rows) - entry["inclusive"]["Ir"]
        assert surplus >= 0 if recursive or (entry["kind"] == "inlined" and result["folded_calls"]) else surplus == 0
        assert all(own <= inclusive <= entry["inclusive"]["Ir"] for own, inclusive in rows)


def assert_paths_add_up(scope):
    """A box of the flame graph is its self cost, its callees and what was cut from under it."""
    tree, lines = scope["tree"], scope["lines"]
    totals, open_rows = [], []
    for row, depth in enumerate(tree["depth"]):
        open_rows[depth:] = [row]
        totals.append(0)
        for above in open_rows:
            totals[above] += tree["self"][0][row] + tree["rest"][0][row]
    assert totals[0] == scope["totals"][0]
    own, whole = Counter(), Counter()
    for row, owner in enumerate(lines["owner"]):
        own[owner] += lines["self"][0][row]
        whole[owner] += lines["total"][0][row]
    for row in range(1, len(totals)):
        assert (own[row], whole[row]) == (tree["self"][0][row], totals[row])


def varint(data, at):
    end = next(index for index in range(at, len(data)) if data[index] < 128) + 1
    return sum((byte & 127) << 7 * index for index, byte in enumerate(data[at:end])), end


def fields(message):
    at = 0
    while at < len(message):
        key, at = varint(message, at)
        value, at = varint(message, at)
        if key & 7 == 2:
            value, at = message[at:at + value], at + value
        yield key >> 3, value


def pprof_total(path, *options):
    """Field 2 of a profile is a sample, and field 2 of that holds its values."""
    annotate("--format=pprof", "-o", "made.pb.gz", path, *options)
    samples = [value for field, value in fields(gzip.decompress(Path("made.pb.gz").read_bytes())) if field == 2]
    return sum(varint(dict(fields(sample))[2], 0)[0] for sample in samples)


def listed_total(path, view, *options):
    text = annotate(path, f"--view={view}", "--show=Ir", "--show-percs=no", "--threshold=100", *options).stdout
    return sum(number(cost) for cost in re.findall(r"^ *[\d,]+ +([\d,]+) ", text, re.MULTILINE))


@pytest.mark.parametrize("seed", range(12))
def test_parts_add_up_however_little_is_known(seed):
    """Counts are shared and paths are folded, so that some cost has no path or no line of its own."""
    recursive, filters = seed >= 6, FILTERS[seed % 6]
    made = MadeProfile(seed, recursive=recursive, folds=seed % 4 != 1, shares_lines=True)
    path, options = made.write(has_own_sets=lambda context: context.calls % 2), options_of(filters)
    result = report(path, *options)
    total = result["totals"]["Ir"]
    assert total == made.total("Ir") or filters.keys() & {"focus", "thread"}
    assert_functions_add_up(result, recursive)
    if not filters:
        found, truth = json_lines(result), true_lines(made)
        assert all(found[name][line][0] == own and found[name][line][1] <= inclusive
                   for name, lines in truth.items() for line, (own, inclusive) in lines.items() if line and own)
    assert with_a_line(listed_lines(path, *options)) == with_a_line(json_lines(result))
    page = page_data(path, *options)
    assert with_a_line(page_lines(page)) == with_a_line(json_lines(result))
    for scope in page["scopes"]:
        assert_paths_add_up(scope)
    assert sum(folded(path, *options).values()) == pprof_total(path, *options) == total
    for view in ("functions", "objects", "files", "top-down"):
        assert listed_total(path, view, *options) == total, view


@pytest.mark.parametrize("seed", range(4))
def test_parts_add_up_without_paths(seed):
    made = MadeProfile(seed, recursive=False, shares_lines=True)
    text = annotate("--format=ctrace", made.write()).stdout
    Path("body.out").write_text(re.sub(r"^(#ct|creator:).*\n", "", text, flags=re.MULTILINE))
    assert json_lines(report("body.out")) == true_lines(made, inlines=False)
