"""The profiles that the page's scenarios look at, besides those of samples.py."""

import re
from types import SimpleNamespace

from annotate.suite.test_suites import folder
from profile_writer import ProfileWriter
from sketch import Sketch
from support import compile_text, ctrace

# All of serve's own code, which is at the offset of line 11, is an inlined function.
INLINED = ["function inlined 1 0 1 50 tiny", "scope 0 6 1 11", "scopes 2 200b 1 200c 0"]


def write_huge(path, branches=1200, leaves=1000):
    """More paths than a page has room for."""
    writer = ProfileWriter()
    writer.add("resolved", writer.object("huge"))
    names = ["main", *(f"leaf_{i}" for i in range(leaves)), *(f"branch_{i}" for i in range(branches))]
    main, *others = (writer.function(name, offset=offset) for offset, name in enumerate(names))
    root = writer.context(0, writer.edge(0, main), 1)
    for branch in others[leaves:]:
        parent = writer.context(root, writer.edge(main, branch), 1)
        for index, leaf in enumerate(others[:leaves]):
            writer.context(parent, writer.edge(branch, leaf), 1, [3 if index < 100 else 1])
    return writer.write(path)


def write_deep(path, depth=40):
    """The user's two functions stand between two long chains of a library's."""
    writer = ProfileWriter()
    for binary in ("deep", "/usr/lib/liblayers.so"):
        writer.add("resolved", writer.object(binary))
    file = writer.file("deep.c")
    chain = [(f"layer_{i}", 2, i) for i in range(2 * depth)]
    functions = [*chain[:depth], ("main", 1, 1, file, 1), ("scope::" * 20 + "work", 1, 2, file, 2), *chain[depth:]]
    costs = {depth + 1: 2, len(functions) - 1: 1}
    for level, function in enumerate(functions):
        writer.context(level, writer.edge(level, writer.function(*function)), 1, [costs.get(level, 0)])
    return writer.write(path)


def write_heap(path):
    """The heap holds 1 KiB in the first half of the run, peaks at 3 MiB in the middle, and ends with 100 bytes."""
    writer = ProfileWriter(events=("Ir", "PeakBytes", "LeakBytes"))
    writer.add("resolved", writer.object("holder"))
    main, holder = (writer.function(name, offset=offset) for offset, name in enumerate(["main", "holder"]))
    root = writer.context(0, writer.edge(0, main), 1, [900, 0, 100])
    writer.context(root, writer.edge(main, holder), 2, [100, 3 << 20, 0])
    writer.add("heap", 1, 1, 3 << 20, 500, 100, 7)
    for size in (0, 1024, 1024), (500, 3 << 20, 100), (1000, 100, 100):
        writer.add("heap-size", *size)
    return writer.write(path)


def write_cold(path, hot=1000, name="tiny_too"):
    """Line 11 of serve is the inlined tiny, and all of other is inlined too. Of those, only serve's first path has
    line counts of its own."""
    sketch = Sketch().add("main:2", 1000).add("main:3;serve:11", hot).add("main:3;serve:12", 500)
    sketch.add("main:4;parse:21", 1000).add("main:4;parse:22;serve:11", 1500).add("main:4;parse:22;serve:12", 500)
    sketch.add("main:5;other:31", 3000).add("main:6;other:31", 1000).add("main:7;serve:11", 500)
    sketch.records += ["resolved 1", "function inlined 1 0 1 50 tiny", f"function inlined 1 0 1 55 {name}",
                       "scope 0 5 1 11", "scope 0 6 1 31", "scopes 2 200b 1 200c 0", "scopes 4 401f 2"]
    writer = sketch.writer()
    writer.records = [re.sub("^set [4-7] ", "set 0 ", record) for record in writer.records]
    return writer.write(path)


def write_names(path):
    sketch = Sketch("Ir D1mr").add([("main", 1), ("lookup(char*)", 2)], 2000000, 466938, calls=1251128)
    for name in "Sorter::operator()(int) const", "shop+0x4000", "Cursor::operator*() const", "Cursor::operator++()":
        sketch.add([("main", 1), (name, 3)], 500000, 0)
    sketch.records.append("resolved 1")
    return sketch.write(path)


def write_rebuilt(path):
    """The shop again, from a newer binary, with its functions in another order. parse is gone."""
    sketch = Sketch(program="./shop", homes={"sweep": "broom.c"}).add("main:2;sweep:7", 100).add("main:3;copy:31", 500)
    sketch.add("main:4;shop+0x4000:3", 100).add("main:5;serve:12;copy:31", 200).records.append("resolved 1")
    writer = sketch.writer()
    writer.records = [record.replace("object - 0 0", "object - 1 1") for record in writer.records]
    return writer.write(path)


def write_crowd(path):
    sketch = Sketch()
    for number in range(1, 701):
        sketch.add(f"main:1;caller_{number:03}:2;shared:3", number)
    sketch.records.append("resolved 1")
    return sketch.write(path)


def write_script(path, outer="py::fib:/src/app.py", inner="PyEval"):
    writer = ProfileWriter()
    for binary in "/usr/bin/python3", "<generated>":
        writer.add("resolved", writer.object(binary))
    chain = [(writer.function("Py_Main"), 100), (writer.function(outer, 2, 9, kind="generated"), 0),
             (writer.function(inner, 2, 1, kind="generated"), 900)]
    for level, (function, cost) in enumerate(chain):
        writer.context(level, writer.edge(level, function), 1, [cost])
    return writer.write(path)


def write_tracks(path, depth=60):
    """100,000 instructions. In the first thread, each level begins 500 after its caller and ends 500 before."""
    levels = [(f"level_{level}", level + 1) for level in range(depth)]
    sketch = Sketch().add(levels, 99000).add(levels[:2], 1000, thread=2)
    spans = [f"1 1 0 {500 * level} {100000 - 1000 * level} {level + 1} 0" for level in reversed(range(depth))]
    sketch.records += ["resolved 1", "timeline 0", "span " + ";".join(spans),
                       "span 2 2 0 70000 1000 2 0;2 2 0 70000 1000 1 0", "turn 1 1 0 0 70000;1 1 0 71000 29000",
                       "mark 50000 1 0 first a", "mark 50001 1 0 second b", f"mark 50001 1 0 third {'long' * 200}",
                       f"mark 90000 1 0 last {'long' * 200}needle"]
    return sketch.write(path)


def write_part(number, last=4, begin=None, cost=1000):
    """The part ends after `number` thousand instructions."""
    sketch, end = Sketch().add("main:1", cost), 1000 * number
    begin = end - 1000 if begin is None else begin
    cuts = (number > 1) + 2 * (number < last)
    sketch.records += ["resolved 1", f"clock {begin} {end}", "timeline 0", f"span 1 1 0 {begin} {end - begin} 1 {cuts}"]
    return sketch.write(f"part.{number}", part=number, trigger="Program termination" if number == last else "dump")


def record_traced(path):
    program = compile_text("""
        int t_spin(int n, const char *why) { for (volatile int i = 0; i < n; i++) {} return n; }
        int main(void) { return t_spin(1, "a") + t_spin(1000, "<b>") + t_spin(10, "c") != 1011; }""", "-O0")
    return ctrace("--trace-calls=t_spin", "--timeline=yes", program, output=path).profile


def write_suites():
    loop = {"iterations": 4}
    return (folder("old", {"<i>a&b=c": 10000, "hangs": 5000, "loop": (4000, loop), "left": 3000}),
            folder("new", {"<i>a&b=c": 10620, "hangs": "timed out", "loop": (2000, loop), "added": 2000}))


def write_heap_suite():
    return folder("heap-suite", {"loop": (SimpleNamespace(write=write_heap), {"iterations": 4})})
