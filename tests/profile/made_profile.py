"""Random profiles, and what they hold, found by walking every stack."""

import random
from collections import Counter
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from profile_writer import ProfileWriter

FUNCTIONS = 6
PLACES = 4
EVENTS = ("Ir", "Dr")


@dataclass(frozen=True)
class Place:
    """An instruction. `chain` holds the (inlined function, calling line) pairs that lead to it."""

    function: int
    index: int
    chain: tuple
    line: int

    @property
    def offset(self):
        return 0x1000 * self.function + 4 * self.index

    @property
    def counter(self):
        return (self.function - 1) * PLACES + self.index + 1

    def cost(self, count, event):
        """The odd instructions read memory."""
        return count if event == "Ir" or self.index % 2 else 0


@dataclass(eq=False)
class Context:
    parent: "Context"
    site: Place
    function: int
    calls: int
    thread: int
    counts: dict
    is_folded: bool = False
    children: list = field(default_factory=list)

    def path(self):
        return (self.parent.path() if self.parent else []) + [self]

    def subtree(self):
        return [self] + [below for child in self.children for below in child.subtree()]

    def self_cost(self, event):
        return sum(place.cost(count, event) for place, count in self.counts.items())

    def inclusive(self, event):
        return sum(context.self_cost(event) for context in self.subtree())

    def frames(self, inlines=True):
        """The stack, as (function, the line that called it)."""
        frames = []
        for context in self.path():
            if context.site and inlines:
                frames += context.site.chain
            frames.append((f"f{context.function}", context.site.line if context.site else None))
        return frames


class MadeProfile:
    """Profiles with the same `program` seed have the same code. Unless `recursive`, nothing is twice on a stack.

    With `shares_lines`, all functions draw on the same few lines, and line 0 is among them.
    """

    def __init__(self, seed, program=None, recursive=True, size=40, folds=False, shares_lines=False):
        code = random.Random(seed if program is None else program)
        self.places = {}
        for function in range(1, FUNCTIONS + 1):
            self.places[function] = []
            for index in range(PLACES):
                names = [f"i{code.randrange(3)}" if recursive else f"i{function}.{level}"
                         for level in range(code.randrange(3))]
                lines = [code.randrange(1, 12) if recursive else 100 * function + 10 * level + code.randrange(2)
                         for level in range(len(names) + 1)]
                if shares_lines:
                    lines = [code.randrange(5) for _ in lines]
                self.places[function].append(Place(function, index, tuple(zip(names, lines)), lines[-1]))

        choose = random.Random(seed)
        self.contexts = []
        for number in range(size):
            callers = [context for context in self.contexts if recursive or context.function < FUNCTIONS]
            parent = choose.choice(callers) if number >= 2 else None
            function = choose.randint(1 if recursive else parent.function + 1, FUNCTIONS) if parent else 1
            context = Context(
                parent, choose.choice(self.places[parent.function]) if parent else None, function,
                choose.randint(1, 9), parent.thread if parent else number + 1,
                {place: choose.randint(1, 99) for place in self.places[function] if choose.random() < 0.7},
                folds and parent is not None and (parent.is_folded or choose.random() < 0.2))
            if parent:
                parent.children.append(context)
            self.contexts.append(context)
        self.contexts.sort(key=lambda context: context.thread)

    def total(self, event):
        return sum(context.self_cost(event) for context in self.contexts)

    def write_code(self, writer):
        writer.add("resolved", writer.object("/made/program"))
        file = writer.file("made.c")
        for function in self.places:
            writer.function(f"f{function}", 1, 0x1000 * function, file, 1)
        for function, places in self.places.items():
            for place in places:
                scope = 0
                for name, line in place.chain:
                    scope = writer.once("scope", scope, writer.function(name, 1, 0, file, 1, "inlined"), file, line)
                offset = f"{place.offset:x}"
                writer.add("lines", function, offset, file, place.line)
                writer.add("scopes", function, offset, scope)
                writer.add("counter", function, f"0:{offset}", *([f"1:{offset}"] if place.index % 2 else []))

    def write_trees(self, writer, has_own_sets):
        ids = {None: 0}
        for context in self.contexts:
            site = context.site
            edge = (writer.edge(site.function, context.function, site.offset, 1, site.line) if site
                    else writer.edge(0, context.function))
            costs = [context.self_cost(event) for event in EVENTS]
            if context.is_folded:
                above = context.parent.path()
                inclusive = [context.inclusive(event) for event in EVENTS]
                is_nested = any(other.function == context.function for other in above)
                pair_is_nested = any(other.function == context.function and other.site
                                     and other.site.function == site.function for other in above)
                writer.folded(ids[[other for other in above if not other.is_folded][-1]], context.calls, costs)
                writer.add("folded-edge", edge, context.calls, *costs, *([0, 0] if is_nested else inclusive),
                           *([0, 0] if pair_is_nested else inclusive))
            else:
                if not context.parent:
                    writer.add("thread", context.thread, context.inclusive("Ir"), "worker")
                    writer.add("tree", context.thread)
                ids[context] = writer.context(ids[context.parent], edge, context.calls, costs)
            owner = ids[context] if not context.is_folded and has_own_sets(context) else 0
            for place, count in context.counts.items():
                writer.add("set", owner, place.counter, count)

    def write(self, path="made.out", has_own_sets=lambda context: True, part=1):
        writer = ProfileWriter(EVENTS, "made")
        self.write_code(writer)
        self.write_trees(writer, has_own_sets)
        return writer.write(Path(path), part=part)

    def stacks(self, event="Ir", inlines=True, focus=None, hide=None, depth=None, thread=None):
        """Yields (frames, the line that spends the cost, cost)."""
        for context in self.contexts:
            for place, count in context.counts.items():
                frames = context.frames(inlines) + list(place.chain if inlines else ())
                matches = [index for index, (name, _) in enumerate(frames) if not focus or fnmatchcase(name, focus)]
                if not matches or thread not in (None, context.thread) or not place.cost(count, event):
                    continue
                shown, levels, skipped = [], 0, []
                for index, (name, line) in enumerate(frames):
                    if (hide and fnmatchcase(name, hide)) or levels == depth:
                        skipped.append(line)
                    else:
                        shown.append((name, skipped[0] if skipped else line))
                        levels += index >= matches[0]
                        skipped = []
                yield shown, skipped[0] if skipped else place.line, place.cost(count, event)

    def truth(self, event="Ir", **filters):
        tables = {name: Counter() for name in ("paths", "self", "inclusive", "pairs", "line self", "line inclusive")}
        for frames, line, cost in self.stacks(event, **filters):
            names = [name for name, _ in frames]
            tables["paths"][";".join(names)] += cost
            tables["self"][names[-1]] += cost
            tables["line self"][line] += cost
            tables["inclusive"].update(dict.fromkeys(names, cost))
            tables["pairs"].update(dict.fromkeys(zip(names, names[1:]), cost))
            tables["line inclusive"].update(dict.fromkeys([line] + [line for _, line in frames[1:]], cost))
        return tables

    def calls(self):
        paths = Counter()
        for context in self.contexts:
            paths[";".join(name for name, _ in context.frames(inlines=False))] += context.calls
        return paths
