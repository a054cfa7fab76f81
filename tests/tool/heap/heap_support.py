"""Recording the heap, and reading its five events."""

from collections import namedtuple
from pathlib import Path

from support import annotate, ctrace, report

HERE = Path(__file__).parent
EVENTS = ["Allocs", "AllocBytes", "TempAllocs", "PeakBytes", "LeakBytes"]
Heap = namedtuple("Heap", "allocs bytes temporary peak leak", defaults=[0] * 5)


def heap_of(costs):
    return Heap(*(costs[event] for event in EVENTS))


def record(*arguments, **options):
    """Profiles with --collect-heap, and checks every file that was written."""
    result = ctrace("-q", "--collect-heap=yes", *arguments, **options)
    result.files = sorted(result.profile.parent.glob(result.profile.name + "*"))
    annotate("--check", *result.files)
    return result


def by_function(files, *arguments, cost="inclusive"):
    """Maps the name of each function that has any heap event, without its parameters, to its events."""
    found = {}
    for entry in report(files[0], "--inlines=no", *arguments, *files[1:])["functions"]:
        if any(heap_of(entry[cost])):
            found[entry["name"].split("(")[0]] = heap_of(entry[cost])
    return found


def assert_heap(files, expected, *arguments):
    """`expected` maps functions to their inclusive events."""
    found = by_function(files, *arguments)
    wrong = [f"{name} has {found.get(name)}, not {heap}" for name, heap in expected.items()
             if found.get(name, Heap()) != heap]
    assert not wrong, "\n".join(wrong)
