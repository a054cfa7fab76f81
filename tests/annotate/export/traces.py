"""Reads the two forms of a timeline."""

import json
import re
from collections import namedtuple
from decimal import Decimal

from support import annotate

Line = namedtuple("Line", "track begin length depth name")


def replay(profile, *arguments):
    text = annotate("--replay", *arguments, profile).stdout
    heading = re.search(r"^( *begin)  ( *length)  call\n", text, re.MULTILINE)
    width, lines = len(heading[1]), []
    for line in text[heading.end():].splitlines():
        if line.startswith("-- "):
            track = line[3:]
            continue
        begin, length = (int(line[at:at + width].replace(",", "").strip() or 0) for at in (0, width + 2))
        name = line[2 * width + 4:]
        lines.append(Line(track, begin, length, (len(name) - len(name.lstrip())) // 2, name.lstrip()))
    return lines


def trace_events(profile, *arguments):
    """The events of the Perfetto export, with `ts` and `dur` in instructions and the name of their `track`."""
    trace = json.loads(annotate("--format=perfetto", *arguments, profile).stdout, parse_float=Decimal)
    tracks = {event["tid"]: event["args"]["name"] for event in trace["traceEvents"] if event["name"] == "thread_name"}
    return [{**event, "track": tracks[event["tid"]], "ts": event["ts"] * 1000, "dur": event.get("dur", 0) * 1000}
            for event in trace["traceEvents"] if event["ph"] != "M"]


def assert_nested(events):
    """Perfetto itself does not complain of events that overlap."""
    open_ends = {}
    for event in events:
        ends = open_ends.setdefault(event["tid"], [])
        while ends and ends[-1] <= event["ts"]:
            ends.pop()
        assert not ends or event["ts"] + event["dur"] <= ends[-1], event
        ends.append(event["ts"] + event["dur"])
