"""Writes a small profile from a sketch of its stacks, and reads the rows of a text report."""

import re
from pathlib import Path

from support import annotate

LIBRARY = "/usr/lib/libsketch.so"


def field(text):
    return "".join(chr(byte) if 32 < byte < 127 and byte != 92 else f"\\x{byte:02x}"
                   for byte in text.encode(errors="surrogateescape")) or "-"


class Sketch:
    """A stack is a list of (function, line) frames. A frame's line makes the next call, or has the self cost.

    Functions in `library` are in a system library without lines; the others are in `source`, or where `homes` says.
    """

    def __init__(self, events="Ir", source="shop.c", program="/build/shop", library=(), homes=None, command="./shop"):
        self.events, self.source, self.program, self.command = events.split(), source, program, command
        self.library, self.homes = set(library), homes or {}
        self.stacks, self.records = [], []

    def add(self, frames, *costs, calls=1, thread=1):
        """`frames` is a list, or text such as "main:3;parse:12"."""
        if isinstance(frames, str):
            frames = [(name, int(line)) for name, line in (frame.rsplit(":", 1) for frame in frames.split(";"))]
        self.stacks.append((frames, costs, calls, thread))
        return self

    def text(self, part=1, trigger="Program termination"):
        functions, files, contexts, edges = {}, {}, {}, {}
        for frames, costs, calls, thread in sorted(self.stacks, key=lambda stack: stack[3]):
            parent, caller, site = None, 0, 0
            for name, line in frames:
                function = functions.setdefault(name, {"id": len(functions) + 1, "name": name, "lines": set()})
                function["file"] = 0 if name in self.library else files.setdefault(self.homes.get(name, self.source),
                                                                                   len(files) + 1)
                function["lines"].add(line)
                file = caller and caller["file"]
                key = (caller and caller["id"], function["id"], site and caller["id"] * 0x1000 + site, file,
                       site if file else 0)
                edge = edges.setdefault(key, len(edges) + 1)
                parent = contexts.setdefault((thread, parent and parent["id"], edge), {
                    "id": len(contexts) + 1, "parent": parent, "edge": edge, "thread": thread, "calls": 1, "costs": []})
                caller, site = function, line
            parent["calls"] = calls
            parent["costs"].append((caller["id"], site, costs))
        totals = self.sum(stack[1] for stack in self.stacks)
        records = ["version 1", f"object - 0 0 {field(self.program)}", f"object - 0 0 {LIBRARY}",
                   *(f"file {field(path)}" for path in files), *self.code(functions.values()),
                   *(f"edge {a} {b} {site:x} {file} {line} 0" for a, b, site, file, line in edges),
                   *self.tree(contexts.values()), *self.records]
        return (f"# callgrind format\nversion: 1\ncreator: ctrace-1.0.0\npid: 1\ncmd:  {self.command}\npart: {part}\n"
                f"desc: Trigger: {trigger}\npositions: line\nevents: {' '.join(self.events)}\nsummary: {totals}\n"
                f"fn=all\n0 {totals}\n" + "".join(f"#ct {record}\n" for record in records) + f"totals: {totals}\n")

    def sum(self, lists):
        return " ".join(str(sum(column)) for column in zip([0] * len(self.events), *lists))

    @staticmethod
    def code(functions):
        for function in functions:
            start, file, lines = function["id"] * 0x1000, function["file"], sorted(function["lines"])
            if function["name"] == "<asleep>":
                yield "function label 0 0 0 0 <asleep>"
                continue
            name = field(function["name"].partition("@")[0])
            yield f"function code {1 if file else 2} {start:x} {file} {lines[0] if file else 0} {name}"
            if file:
                yield f"lines {function['id']} " + " ".join(f"{start + line:x} {file} {line}" for line in lines)

    def tree(self, contexts):
        thread, counters = None, 0
        for number in sorted({context["thread"] for context in contexts}):
            total = sum(stack[1][0] for stack in self.stacks if stack[3] == number)
            yield f"thread {number} {total} worker-{number}"
        for context in contexts:
            if context["thread"] != thread:
                thread = context["thread"]
                yield f"tree {thread}"
            up = context["id"] - context["parent"]["id"] if context["parent"] else 0
            yield f"context {up} {context['edge']} {context['calls']} {self.sum(cost[2] for cost in context['costs'])}"
            for function, line, costs in context["costs"]:
                for event, cost in enumerate(costs):
                    counters += 1
                    yield f"counter {function} {event}:{function * 0x1000 + line:x}"
                    yield f"set {context['id']} {counters} {cost}"

    def write(self, path="sketch.out", **options):
        Path(path).write_text(self.text(**options), errors="surrogateescape")
        return path


def show(*arguments, width=200, **options):
    """The text report on a sketch, whose binaries do not exist."""
    return annotate("--inlines=no", *arguments, env={"COLUMNS": width}, **options).stdout


def section(text, heading):
    """The rows under a heading and its titles, up to the next blank line, each with single spaces."""
    lines = text.splitlines() + [""]
    start = next(index for index, line in enumerate(lines) if line.startswith(heading))
    return [re.sub(" +", " ", line.strip()) for line in lines[start + 2:lines.index("", start)]]


def rows(text):
    return [re.sub(" +", " ", line.strip()) for line in text.splitlines()]
