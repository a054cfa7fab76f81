"""Random profiles written straight from docs/format.md, and what they hold, found by walking every stack."""

import random
from collections import Counter
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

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


def numbers(*values):
    return " ".join(str(value) for value in values)


class MadeProfile:
    """Profiles with the same `program` seed have the same code. Unless `recursive`, nothing is twice on a stack."""

    def __init__(self, seed, program=None, recursive=True, size=40, folds=False):
        code = random.Random(seed if program is None else program)
        self.places = {}
        for function in range(1, FUNCTIONS + 1):
            self.places[function] = []
            for index in range(PLACES):
                names = [f"i{code.randrange(3)}" if recursive else f"i{function}.{level}"
                         for level in range(code.randrange(3))]
                lines = [code.randrange(1, 12) if recursive else 100 * function + 10 * level + code.randrange(2)
                         for level in range(len(names) + 1)]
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

    def code_records(self):
        yield from ("object - 0 0 /made/program", "resolved 1", "file made.c")
        yield from (f"function code 1 {0x1000 * function:x} 1 1 f{function}" for function in self.places)
        inlined, scopes = {}, {(): 0}
        for function, places in self.places.items():
            for place in places:
                for depth, (name, line) in enumerate(place.chain):
                    if name not in inlined:
                        inlined[name] = FUNCTIONS + len(inlined) + 1
                        yield f"function inlined 1 0 1 1 {name}"
                    if place.chain[:depth + 1] not in scopes:
                        scopes[place.chain[:depth + 1]] = len(scopes)
                        yield f"scope {scopes[place.chain[:depth]]} {inlined[name]} 1 {line}"
                yield f"lines {function} {place.offset:x} 1 {place.line}"
                yield f"scopes {function} {place.offset:x} {scopes[place.chain]}"
                yield f"counter {function} 0:{place.offset:x}" + (f" 1:{place.offset:x}" if place.index % 2 else "")

    def tree_records(self, has_own_sets):
        ids, edges = {}, {}
        for context in self.contexts:
            site = context.site
            if (site, context.function) not in edges:
                edges[site, context.function] = len(edges) + 1
                yield (f"edge {site.function} {context.function} {site.offset:x} 1 {site.line} 0" if site
                       else f"edge 0 {context.function} 0 0 0 0")
            edge = edges[site, context.function]
            costs = [context.self_cost(event) for event in EVENTS]
            if context.is_folded:
                above = context.parent.path()
                inclusive = [context.inclusive(event) for event in EVENTS]
                is_nested = any(other.function == context.function for other in above)
                pair_is_nested = any(other.function == context.function and other.site
                                     and other.site.function == site.function for other in above)
                yield f"folded {ids[[other for other in above if not other.is_folded][-1]]} " + numbers(
                    context.calls, *costs)
                yield "folded-edge " + numbers(edge, context.calls, *costs, *([0, 0] if is_nested else inclusive),
                                               *([0, 0] if pair_is_nested else inclusive))
            else:
                ids[context] = len(ids) + 1
                if not context.parent:
                    yield f"thread {context.thread} {context.inclusive('Ir')} worker"
                    yield f"tree {context.thread}"
                yield "context " + numbers(ids[context] - ids[context.parent] if context.parent else 0, edge,
                                           context.calls, *costs)
            owner = ids[context] if not context.is_folded and has_own_sets(context) else 0
            yield from (f"set {owner} {place.counter} {count}" for place, count in context.counts.items())

    def write(self, path="made.out", has_own_sets=lambda context: True, part=1):
        totals = numbers(*(self.total(event) for event in EVENTS))
        records = "".join(f"#ct {record}\n"
                          for record in ("version 1", *self.code_records(), *self.tree_records(has_own_sets)))
        Path(path).write_text(f"# callgrind format\nversion: 1\ncreator: ctrace-1.0.0\npid: 7\ncmd:  made\n"
                              f"part: {part}\npositions: line\nevents: {numbers(*EVENTS)}\nsummary: {totals}\n"
                              f"fl=made.c\nfn=f1\n1 {totals}\n{records}totals: {totals}\n")
        return Path(path)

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
