"""Reads the standard part of a Callgrind-format file, from its specification and without using ctrace."""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

NAME_KINDS = {"ob": "object", "cob": "object", "fl": "file", "fi": "file", "fe": "file", "cfi": "file", "cfl": "file",
              "jfi": "file", "fn": "function", "cfn": "function", "jfn": "function"}


@dataclass
class Part:
    """Costs are those of the first event."""

    header: dict = field(default_factory=dict)
    self_cost: Counter = field(default_factory=Counter)  # by function
    by_position: Counter = field(default_factory=Counter)  # by (function, file, position...)
    calls: Counter = field(default_factory=Counter)  # by (caller, callee)
    call_cost: Counter = field(default_factory=Counter)
    objects: dict = field(default_factory=dict)  # by function

    @property
    def total(self):
        return int(self.header["totals"].split()[0])

    @property
    def trigger(self):
        return self.header["Trigger"]


def read_position(word, last):
    if word == "*":
        return last
    return last + int(word, 0) if word[0] in "+-" else int(word, 0)


def read_parts(path):
    parts, shared, names, current = [], {}, {}, {}
    last, pending_calls = [0, 0], None
    for line in Path(path).read_text(errors="surrogateescape").split("\n"):
        if not line or line.startswith("#"):
            continue
        if header := re.match(r"(?:desc: )?([A-Za-z][\w ]*): *(.*)", line):
            if header[1] == "part":
                parts.append(Part(dict(shared)))
            (parts[-1].header if parts else shared)[header[1]] = header[2]
            continue
        part = parts[-1]
        if setting := re.match(r"([a-z]+)=(.*)", line):
            key, value = setting.groups()
            if key == "calls":
                pending_calls = int(value.split()[0])
            elif key not in ("jump", "jcnd"):
                if short := re.match(r"\((\d+)\)(?: (.*))?$", value):
                    if short[2] is not None:
                        names[NAME_KINDS[key], short[1]] = short[2]
                    value = names[NAME_KINDS[key], short[1]]
                current["fl" if key in ("fi", "fe") else key] = value
                if key == "fn":
                    part.objects[value] = current.get("ob")
            continue
        words = line.split()
        count = len(part.header["positions"].split())
        last = [read_position(word, before) for word, before in zip(words[:count], last)]
        cost = int(words[count]) if words[count:] else 0
        if pending_calls is not None:
            part.calls[current["fn"], current["cfn"]] += pending_calls
            part.call_cost[current["fn"], current["cfn"]] += cost
        elif cost:
            part.self_cost[current["fn"]] += cost
            part.by_position[(current["fn"], current["fl"], *last)] += cost
        pending_calls = None
    return parts
