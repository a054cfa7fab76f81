"""What the tests of the direct engine share."""

import re
from collections import Counter
from itertools import accumulate
from pathlib import Path

from support import annotate, ctrace
from tool.callgrind_file import read_parts

ENGINES = ("direct", "vex")


def facts(profile, name):
    return re.findall(rf"^#ct fact {name} (.*)", Path(profile).read_text(errors="replace"), re.MULTILINE)


def on_engine(engine, *arguments, **options):
    """Profiles a program, and asserts that only this engine ran it."""
    result = ctrace(f"--engine={engine}", *arguments, output=f"{engine}.out", **options)
    assert facts(result.profile, "engine") == [engine]
    annotate("--check", result.profile)
    return result


def all_counts(profile):
    """Every count in a profile of one part, under a key that does not depend on how the engine cut its blocks."""
    counts = Counter()
    functions, edges, counters, paths = [None], [None], [None], ["shared"]
    for kind, text in re.findall(r"^#ct (\S+) (.*)", Path(profile).read_text(errors="replace"), re.MULTILINE):
        for fields in map(str.split, text.split(";") if kind in ("edge", "context", "set") else [text]):
            if kind == "function":
                functions.append(f"{' '.join(fields[5:])}@{fields[2]}")
            elif kind == "edge":
                edges.append(f"{fields[2]}/{fields[5]}>{functions[int(fields[1])]}")
            elif kind == "context":
                up, edge, calls, *costs = map(int, fields)
                paths.append(f"{paths[-up] if up else ''} {edges[edge]}")
                counts["calls", paths[-1]] += calls
                counts.update({("self", paths[-1], event): cost for event, cost in enumerate(costs)})
            elif kind == "counter":
                runs = (re.split("[:,]", run) for run in fields[1:])
                counters.append([(functions[int(fields[0])], event, hex(offset)) for event, first, *steps in runs
                                 for offset in accumulate(map(int, steps), initial=int(first, 16))])
            elif kind == "set":
                context, *pairs = map(int, fields)
                for counter, count in zip(pairs[::2], pairs[1::2]):
                    for place in counters[counter]:
                        counts["instruction", paths[context], place] += count
            elif kind == "note":
                counts["note", fields[0]] += int(fields[-1])
    (part,) = read_parts(profile)
    counts.update({("line", *position): cost for position, cost in part.by_position.items()})
    return counts


def assert_same_counts(first, second):
    first, second = all_counts(first), all_counts(second)
    assert {"calls", "self", "instruction", "line"} <= {key[0] for key in first}
    differing = sorted((key for key in {*first, *second} if first[key] != second[key]), key=lambda key: len(str(key)))
    assert not differing, f"{len(differing)} counts differ:\n" + "\n".join(
        f"{first[key]} against {second[key]}: {key[0]} ...{str(key[1:])[-200:]}" for key in differing[:12])
