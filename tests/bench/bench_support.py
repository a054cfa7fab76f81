"""What the tests of ctrace_bench share."""

import json
import shutil
from pathlib import Path

from support import BENCH, annotate, run

HERE = Path(__file__).resolve().parent

# What a timed loop costs besides its work: its counter, and the call that ends it.
LOOP_OVERHEAD = 40


def bench(*arguments, **options):
    return run(BENCH, *arguments, **options)


def by_name(*arguments, **options):
    """Maps each name in a JSON report on a suite to its entry."""
    entries = json.loads(annotate("--format=json", *arguments, **options).stdout)["benchmarks"]
    return {entry["name"]: entry for entry in entries}


def costs(*folders):
    """The instructions of each benchmark, or None if it failed."""
    return {name: entry["totals"].get("Ir") for name, entry in by_name(*folders).items()}


def assert_costs(actual, work):
    assert work <= actual <= work + LOOP_OVERHEAD


def assert_no_change(old, new):
    entries = by_name("--diff", old, new)
    assert {entry["totals"]["Ir"]["change"] for entry in entries.values() if entry["state"] != "broken"} == {0}


def assert_fails_alone(old, new, name, source, text):
    """The gate fails only `name`, and first blames the line of `source` that has `text`."""
    (line,) = [number for number, line in enumerate(Path(source).read_text().splitlines(), 1) if text in line]
    entries = by_name("--diff", old, new, "--fail-above=1%", status=1)
    assert [each for each, entry in entries.items() if entry["failed"]] == [name] == list(entries)[:1]
    blamed = entries[name]["cause"]["lines"][0]
    assert (Path(blamed["file"]).name, blamed["line"], blamed["edited"]) == (Path(source).name, line, True)
    report = annotate("--diff", old, new, "--fail-above=1%", status=1).stdout
    assert f"{Path(source).name}:{line} " in report and text in report and "built in folders" not in report


def copy_sources(folder, *names):
    Path(folder).mkdir(parents=True, exist_ok=True)
    return [Path(shutil.copy(HERE / name, folder)).absolute() for name in names]


def edit(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new, 1))
