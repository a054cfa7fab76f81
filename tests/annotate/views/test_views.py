"""Each text view, on a profile of 10,000 instructions whose every figure is known by construction."""

import os
import pty
import re
import subprocess
from pathlib import Path

import pytest

from sketch import Sketch, rows, section, show
from support import ANNOTATE, annotate, callgrind, compile_text, ctrace, run

VIEWS = ["summary", "functions", "top-down", "bottom-up", "lines", "objects", "files", "threads", "parts", "marks",
         "source"]


def shop():
    return (Sketch(library=["qsort", "malloc", "_start"])
            .add("_start:0;main:2", 100)
            .add("_start:0;main:3;rank:11;qsort:0", 5000)
            .add("_start:0;main:3;rank:11;qsort:0;compare:21", 1000, calls=250)
            .add("_start:0;main:3;rank:12;malloc:0", 400, calls=4)
            .add("_start:0;main:4;load:31", 1400)
            .add("_start:0;main:4;load:32;malloc:0", 1600, calls=10)
            .add("poll:41", 500, thread=2))


@pytest.fixture
def profile():
    Path("shop.c").write_text("".join(f"\tstatement_{line}();\n" for line in range(1, 51)))
    return shop().write()


def test_summary(profile):
    text = show(profile, width=80)
    assert rows(text)[:2] == ["./shop (2 threads in sketch.out)", "10,000 Ir (instructions)"]
    assert section(text, "Hot path") == ["95.0% 1.0% 1 main", "64.0% 0.0% 1 rank shop.c:3",
                                         "60.0% 50.0% 1 qsort shop.c:11", "10.0% 10.0% 250 compare"]
    assert section(text, "Top functions")[:3] == ["60.0% 50.0% 1 qsort libsketch.so",
                                                  "20.0% 20.0% 14 malloc libsketch.so",
                                                  "30.0% 14.0% 1 load shop.c:31"]
    assert section(text, "Hottest lines")[:4] == ["60.0% 50.0% shop.c:11 statement_11();",
                                                  "16.0% 16.0% shop.c:32 statement_32();",
                                                  "14.0% 14.0% shop.c:31 statement_31();",
                                                  "10.0% 10.0% shop.c:21 statement_21();"]
    assert "Note" not in text


def test_hot_path_joins_recursion_and_call_sites():
    sketch = Sketch().add("main:1;other:9", 400).add("main:2;walk:5", 100)
    sketch.add("main:3;walk:6;walk:6;walk:7;leaf:8", 300)
    text = show(sketch.add("main:3;walk:7;leaf:8", 200).write(), width=80)
    assert section(text, "Hot path") == ["100% 0.0% 1 main", "60.0% 10.0% 4 walk shop.c:3",
                                         "50.0% 50.0% 2 leaf shop.c:7"]


def test_hot_path_skips_the_repeats_of_a_mutual_recursion():
    text = show(Sketch().add("main:1;eval:2;call:3;eval:2;call:3;eval:4;add:5", 10).write(), width=80)
    assert [row.split(" ", 3)[3] for row in section(text, "Hot path")] == [
        "main", "eval shop.c:1", "call shop.c:2", "... add shop.c:4"]


@pytest.mark.parametrize("record, statement", [
    ("note lost-stack 3", "the stack was lost and found again 3 times"),
    ("note untraced-exec 1", "--trace-children=yes"),
    ("mark 5 1 2 ready -", "the program set 1 marker;"),
])
def test_notes(record, statement):
    sketch = shop()
    sketch.records.append(record)
    assert statement in show(sketch.write())


def test_states_folding_sleep_and_emptiness():
    text = Sketch().add("main:1", 750).add("main:2;cold:3", 0).text()
    text = text.replace("750\nfn=all\n0 750", "1000\nfn=all\n0 1000")
    Path("folded.out").write_text(text.replace("totals: 750", "#ct folded 1 5 250\n#ct folded-edge 2 5 250 250 250\n"
                                               "#ct set 0 2 250\ntotals: 1000"))
    assert "25.0% of the cost is in cold paths that were folded" in show("folded.out")
    assert "looks new or gone" in show("--diff", "folded.out", "folded.out", width=400)
    asleep = Sketch(library=["<asleep>"]).add("main:1", 700).add("main:0;<asleep>:0;spin:5", 300).write()
    assert "30.0% was spent by threads that had declared themselves asleep" in show(asleep)
    assert "the profile is empty" in show(Sketch().add("main:1", 0).write())


def test_top_down(profile):
    text = show(profile, "--view=top-down", "--threshold=90", width=80)
    assert [re.sub(r" +shop.c:\d+$", "", line[25:]) for line in text.splitlines()[5:-1]] == [
        "_start", "main", "|- rank", "|  qsort", "|  compare", "`- load", "   malloc"]
    assert "16.0% 16.0% 10 malloc shop.c:32" in rows(text)
    assert "Paths under 10% are left out" in text


def test_bottom_up(profile):
    text = show(profile, "--view=bottom-up", "--focus=malloc", "--show-percs=no")
    assert section(text, "Self cost by caller") == ["2,000 14 malloc", "1,600 10 |- load shop.c:32",
                                                    "1,600 10 | main shop.c:4", "400 4 `- rank shop.c:12",
                                                    "400 4 main shop.c:3"]
    text = show(profile, "--view=bottom-up", "--depth=2", "--limit=1", "--show-percs=no")
    assert section(text, "Self cost by caller")[:2] == ["5,000 1 qsort", "5,000 1 rank shop.c:11"]
    assert "main" not in text


def test_callers_and_callees(profile):
    assert section(show(profile, "--function=malloc"), "Callers and callees of malloc") == [
        "1,600 16.0% 10 160 from load shop.c:32", "400 4.0% 4 100 from rank shop.c:12",
        "2,000 20.0% 14 143 * malloc libsketch.so", "2,000 20.0% 14 143 self"]
    assert "1,000 10.0% 250 4.00 to compare" in rows(show(profile, "--function=qs*"))


def test_objects_files_and_threads(profile):
    assert section(show(profile, "--view=objects"), "Objects") == [
        "9,500 95.0% 7,000 70.0% /usr/lib/libsketch.so", "10,000 100% 3,000 30.0% /build/shop"]
    assert "10,000 100% 3,000 30.0% shop.c" in rows(show(profile, "--view=files"))
    assert section(show(profile, "--view=threads"), "Threads") == ["9,500 95.0% 1 worker-1 main",
                                                                   "500 5.0% 2 worker-2 poll"]


def test_a_thread_runs_the_first_function_of_the_user():
    sketch = Sketch(library=["_start", "link", "clone", "start_thread", "trampoline"])
    sketch.add("_start:0;link:0", 900).add("_start:0;main:1", 10)
    sketch.add("clone:0;start_thread:0;trampoline:0;work:5", 90, thread=2)
    assert section(show(sketch.write(), "--view=threads"), "Threads") == ["910 91.0% 1 worker-1 main",
                                                                          "90 9.0% 2 worker-2 work"]
    assert section(show("sketch.out", "--view=bottom-up", "--thread=2"), "Self cost by caller") == [
        "90 100% 1 work", "90 100% 1 trampoline"]


def test_a_limit_of_zero_lists_all():
    sketch = Sketch()
    for index in range(30):
        sketch.add(f"f{index}:1", 1)
    assert len(section(show(sketch.write(), "--limit=0"), "Top functions")) == 30


def test_a_narrow_table_keeps_its_shares():
    sketch = Sketch(source="a_rather_long_file_name.c").add(f"main:1;{'n' * 60}:12", 10 ** 12, calls=10 ** 9)
    assert section(show(sketch.write(), "--function=main", width=80), "Callers")[2].startswith("100% 1,000,000,000 ")
    assert rows(show("sketch.out", "--function=main", width=80))[4].startswith("inclusive calls")
    assert section(show("sketch.out", "--view=functions", width=90), "Functions")[0].startswith(
        "1,000,000,000,000 100% 1,000,000,000,000 100% ")
    assert re.search(r" a_rather\S*\.\.\.:12\n", show("sketch.out", width=80))


def test_the_title_says_that_there_are_other_profiles():
    shop().write("ctrace.out.1")
    assert "newest" not in show()
    os.utime(shop().write("ctrace.out.2"), (1, 1))
    assert rows(show())[0] == "./shop (2 threads in ctrace.out.1, the newest of 2 here)"


@pytest.mark.parametrize("option, marked", [("--view=lines", "~ring.c:2"), ("--function=ping", "to ~pong"),
                                            ("--source=ring.c", "~2")])
def test_an_upper_bound_is_marked_wherever_it_shows(option, marked):
    Path("ring.c").write_text("main\nping\npong\n")
    Path("ring.out").write_text("events: Ir\nfl=ring.c\nfn=main\n1 1\ncfn=ping\ncalls=1 2\n1 30\n"
                                "fn=ping\n2 20\ncfn=pong\ncalls=2 3\n2 35\nfn=pong\n3 10\ncfn=ping\ncalls=1 2\n3 15\n")
    text = show("ring.out", option)
    assert marked in text and text.count("is an upper bound") == 1


@pytest.mark.parametrize("view", ["summary", "lines", "source"])
def test_cost_that_a_filter_leaves_without_lines_is_stated(view):
    """The two paths to `work` share one counter."""
    text = Sketch().add("main:1;one:3", 600).add("main:1;one:3;work:9", 200).add("main:2;two:5;work:9", 100).text()
    Path("shared.out").write_text(text.replace("#ct set 3 2 200\n", "").replace("set 5 3 100", "set 0 2 300"))
    assert "25.0% of the cost shows on no line" in show("shared.out", f"--view={view}", "--focus=one")
    assert "on no line" not in show("shared.out", f"--view={view}")


def test_parts():
    second = Sketch().add("main:4;load:31", 2500).text(part=2, trigger="later").split("creator: ctrace-1.0.0\n")[1]
    Path("parts.out").write_text(shop().text(trigger="first") + second)
    assert section(show("parts.out", "--view=parts"), "Parts") == ["10,000 80.0% 1 first", "2,500 20.0% 2 later"]
    assert section(show("parts.out", "--view=parts", "--focus=rank"), "Parts") == ["6,400 100% 1 first", "0 2 later"]


def test_spread():
    ranks = [Sketch().add("main:1;solve:5", cost).add("main:2;wait:7", 100) for cost in (100, 200, 600)]
    ranks[2].add("main:3;save:9", 30)
    paths = [sketch.write(f"rank.{index}") for index, sketch in enumerate(ranks)]
    assert section(show(*paths, "--view=spread"), "Self cost across 3") == [
        "100% 200 410 730 1.78 (total)", "73.2% 100 300 600 2.00 solve shop.c:5",
        "24.4% 100 100 100 1.00 wait shop.c:7", "2.4% 0 10 30 3.00 save shop.c:9"]
    assert "100% 200 410 730 1.78 main shop.c:1" in rows(show(*paths, "--view=spread", "--inclusive=yes"))
    assert "75.6% 100 310 630 2.03 main shop.c:1" in rows(show(*paths, "--view=spread", "--hide=s*"))
    assert "100% 0 10 30 3.00 save shop.c:9" in rows(show(*paths, "--view=spread", "--focus=save"))
    assert section(show(*paths, "--view=spread", "--only=save"), "Self cost across 3") == [
        "100% 200 410 730 1.78 (total)", "97.6% 200 400 700 1.75 <hidden>", "2.4% 0 10 30 3.00 save shop.c:9"]


def test_spread_of_my_code():
    paths = [Sketch(library=["copy"]).add("main:1;copy:5", cost).write(f"rank.{cost}") for cost in (100, 300)]
    assert section(show(*paths, "--view=spread", "--mine"), "Self cost across 2")[1:] == [
        "100% 100 200 300 1.50 main shop.c:1"]


def test_marks():
    sketch = shop()
    sketch.records += ["mark 1000 1 3 begin batch 7", "mark 7500 1 2 end -"]
    assert section(show(sketch.write(), "--view=marks"), "Markers") == ["1,000 1 begin batch 7 rank",
                                                                        "7,500 6,500 1 end main"]
    assert section(show("sketch.out", "--view=marks", "--focus=rank"), "Markers") == ["1,000 1 begin batch 7 rank"]


def test_marks_of_different_processes_have_their_own_clocks():
    for pid, clock in ((1, 100), (2, 900)):
        sketch = Sketch().add("main:1", 1000)
        sketch.records.append(f"mark {clock} 1 1 ready -")
        Path(f"p{pid}").write_text(sketch.text().replace("pid: 1", f"pid: {pid}"))
    assert section(show("p1", "p2", "--view=marks"), "Markers") == ["100 p1 1 ready main", "900 p2 1 ready main"]


def test_source(profile):
    assert section(show(profile, "--source=rank", "--context=1", "--show-percs=no"), "shop.c") == [
        "10 statement_10();", "6,000 0 11 statement_11();", "6,000 => qsort (1x)", "400 0 12 statement_12();",
        "400 => malloc (4x)", "13 statement_13();"]
    assert show(profile, "shop.c") == show(profile, "--source=shop.c") == show(profile, "--view=source")


def test_source_that_moved_or_changed(profile):
    Path("elsewhere").mkdir()
    Path("shop.c").rename("elsewhere/shop.c")
    assert "Not found" in show(profile, "--view=source")
    assert "statement_11" in show(profile, "--view=source", "-I", "elsewhere")
    assert "newer than the profile" not in show(profile, "-Ielsewhere")
    os.utime("elsewhere/shop.c", (0, Path(profile).stat().st_mtime + 10))
    for view in ("summary", "source"):
        assert "elsewhere/shop.c is newer than the profile" in show(profile, f"--view={view}", "-Ielsewhere")


def test_source_that_is_a_pipe_is_not_opened():
    os.mkfifo("shop.c")
    assert "Not found" in show(shop().write(), "--view=source", timeout=20)


@pytest.mark.parametrize("view", sorted(set(VIEWS) - {"marks", "parts", "threads"}))
def test_filters_apply(profile, view):
    def text(*options):
        return show(profile, f"--view={view}", "--show-percs=no", *options)
    assert "1,400" in text("--focus=load") and "5,000" not in text("--focus=load")
    assert ("5,000" if view != "objects" and view != "files" else "8,000") in text("--hide=qsort")
    assert "qsort" not in text("--hide=qsort")
    assert text("--depth=2") != text()


def test_rates_and_cycle_estimate():
    sketch = Sketch(events="Ir Dr Dw I1mr D1mr D1mw ILmr DLmr DLmw")
    sketch.add("main:1;stride:5", 1000, 300, 100, 0, 150, 50, 0, 20, 0)
    sketch.add("main:2;add:7", 3000, 100, 0, 0, 1, 0, 0, 0, 0)
    text = show(sketch.write(), "--show=CEst,D1rate", "--sort=CEst", "--show-percs=no")
    assert section(text, "Functions")[:2] == ["5,000 50.0% 1 stride shop.c:5", "3,010 1.0% 1 add shop.c:7"]
    assert max(map(len, show("sketch.out", width=60).splitlines())) <= 60
    assert "LLrate=0.44%" in show("sketch.out")
    assert "CEst=8,010" in show("sketch.out") and "D1rate=40.2%" in show("sketch.out")


@pytest.mark.parametrize("options, message", [
    (["--view=nothing"], "there is no view 'nothing'; the views are summary,"),
    (["--view=top-down", "--tree=both"], "--tree has no effect on the top-down view"),
    (["--threshold=101"], "from 0 to 100"),
    (["--sort=Ir:many"], "from 0 to 100"),
    (["--sort=Xy"], "no event 'Xy'"),
    (["--tree=up"], "--tree takes none, caller, calling or both"),
    (["--function=absent"], "no function matches 'absent'"),
    (["--source=absent.c"], "matches 'absent.c'"),
    (["--view=spread"], "there is only one"),
    (["--fail-above=1%"], "--fail-above needs --diff"),
    (["--format=markdown"], "needs --diff"),
    (["--disassemble=rank"], "/build/shop"),
])
def test_errors(profile, options, message):
    result = annotate("--inlines=no", profile, *options, status=2)
    assert message in result.stderr and not result.stdout


@pytest.mark.parametrize("name, short", [
    ("void std::sort<int*, less<int> >(int*, int*) [clone .isra.0]", "std::sort"),
    ("std::__cxx11::list<int>::size[abi:cxx11]() const", "std::list::size"),
    ("(anonymous namespace)::Parser::operator()(char const*) &&", "Parser::operator()"),
    ("bool operator< <int>(Box<int> const&, Box<int> const&)", "operator<"),
    ("std::ostream& operator<<(std::ostream&, Box<(1>2)>)", "operator<<"),
    ("operator new[](unsigned long)", "operator new[]"),
    ("run(int)::{lambda(Order const&)#2}::operator()(Order const&) const", "run::{lambda#2}"),
    ("<alloc::vec::Vec<fn() -> u8> as core::ops::Drop>::drop", "alloc::vec::Vec::drop"),
    ("core::ptr::drop_in_place::<app::Big>::h0123456789abcdef", "core::ptr::drop_in_place"),
    ("main.(*Server).Run", "main.(*Server).Run"),
    ("broken<name(", "broken<name("),
    ("<signal SIGUSR1>", "<signal SIGUSR1>"),
])
def test_names(name, short):
    profile = Sketch().add([(name, 1)], 7).write()
    assert section(show(profile, "--view=functions"), "Functions") == [f"7 100% 7 100% 1 {short} shop.c:1"]
    assert name in show(profile, "--view=functions", "--full-names", width=40)


@pytest.mark.parametrize("width", [80, 120])
def test_every_view_fits_the_width(width):
    source = "folder/" * 30 + "a_long_file_name_" * 4 + ".cc"
    Path(source).parent.mkdir(parents=True)
    Path(source).write_text(("call(); " * 50 + "\n") * 60)
    frames = [(f"space::{'long_name_' * 20}{level}", level) for level in range(1, 40)]
    sketch = Sketch(source=source, program="/" + "p" * 300, command="run " * 100)
    for level in range(1, 39):
        sketch.add(frames[:level] + [("side", 50)], 10 ** 10, calls=10 ** 8)
    sketch.records.append(f"mark 1 1 1 {'m' * 200} {'p' * 200}")
    for option in [f"--view={view}" for view in VIEWS] + ["--function=side", "--tree=both"]:
        lines = show(sketch.write(), option, width=width).splitlines()
        assert max(map(len, lines)) <= width, option
    assert len(show("sketch.out", width=width).splitlines()) <= 40


@pytest.mark.heavy
def test_deep_tree():
    profile = Sketch().add([(f"f{level % 2}", 1) for level in range(30000)], 5).write()
    assert show(profile, "--view=top-down").count("f1") == 15000
    assert "Paths are cut at 200 frames" in show(profile, "--view=bottom-up")
    assert re.findall(r"\bf\d", " ".join(section(show(profile), "Hot path"))) == ["f0", "f1"]


def on_terminal(*arguments, **environment):
    master, slave = pty.openpty()
    run("stty", "cols", "60", stdin=slave)
    kept = {name: value for name, value in os.environ.items() if name not in ("COLUMNS", "NO_COLOR")}
    subprocess.run([ANNOTATE, "--inlines=no", "--limit=2", *arguments], stdout=slave, check=True,
                   env={**kept, "TERM": "xterm", **environment})
    os.write(slave, b"\0")
    output = b""
    while not output.endswith(b"\0"):
        output += os.read(master, 1 << 16)
    os.close(master)
    os.close(slave)
    return output[:-1].decode()


def test_colour_and_width_of_a_terminal(profile):
    coloured, plain = on_terminal(profile), on_terminal(profile, NO_COLOR="1")
    assert "\033[" in coloured and "\033" not in plain + show(profile)
    assert re.sub("\033\\[[0-9;]*m", "", coloured) == plain
    assert plain.splitlines() == show(profile, "--limit=2", width=60).splitlines()


LOOPS = """
volatile int sink;
#define LOOP(name, count) __attribute__((noinline)) void name(void) { for (int i = 0; i < count; i++) sink += i; }
LOOP(first, 900000) LOOP(second, 500000) LOOP(third, 300000)
__attribute__((noinline)) void both(void) { second(); third(); second(); }
int main(void) { first(); both(); }
"""


def test_flags_choose_the_rows_that_callgrind_annotate_does():
    profile = callgrind("--branch-sim=yes", compile_text(LOOPS)).profile
    names = r"\b(first|second|third|both|main)\b(?!\))"
    for options in (["--threshold=40"], ["--threshold=80"], ["--threshold=95"], ["--sort=Bc:50,Ir:90"],
                    ["--threshold=40", "--tree=caller"], ["--threshold=75", "--tree=both"]):
        theirs = run("callgrind_annotate", "--auto=no", "--show=Ir", *options, profile).stdout
        ours = annotate("--auto=no", "--show=Ir", *options, profile).stdout
        assert re.findall(names, ours) == re.findall(names, theirs) != [], options
    ours = annotate("--inclusive=yes", "--show=Ir", profile).stdout
    theirs = run("callgrind_annotate", "--inclusive=yes", "--auto=no", "--show=Ir", profile).stdout
    assert re.findall(names, ours) == ["main", "both", "second", "first", "third"]
    assert re.search(r"([\d,]+) .*\bboth", ours)[1] == re.search(r"([\d,]+) .*:both", theirs)[1]
    assert "LOOP(first" in annotate("--auto=yes", profile).stdout
    assert "call paths are unavailable" in annotate(profile).stdout
    assert "needs call paths" in annotate("--view=top-down", profile, status=2).stderr


def test_disassembly():
    program = compile_text(LOOPS)
    profile = ctrace(program).profile
    listing = run("objdump", "--disassemble=third", "--no-show-raw-insn", program).stdout
    expected = [(offset, text.split()[0]) for offset, text in re.findall(r"^ +(\w+):\t(.*)", listing, re.MULTILINE)]
    text = annotate("--disassemble=third", "--show-percs=no", profile).stdout
    found = re.findall(r"^ *[\d,]+ +([\d,]+) +(\w+) {4}(\S+)", text, re.MULTILINE)
    assert [(offset, mnemonic) for _, offset, mnemonic in found] == expected
    assert {count for count, _, _ in found} == {"1", "300,000"}
    assert "program.c:4  LOOP(first" in text
    compile_text(LOOPS + "int added = 1;")
    assert not annotate("--disassemble=third", profile, status=2).stdout


def test_a_moved_binary_is_found_by_every_view():
    program = compile_text("""
        volatile int sink;
        static inline __attribute__((always_inline)) void spin(void) { for (int i = 0; i < 9000; i++) sink += i; }
        int main(void) { spin(); }""")
    profile = ctrace(program).profile
    views = [["--view=parts", "--focus=spin"], ["--view=spread", "--focus=spin", profile], ["--disassemble=main"]]
    before = [annotate(profile, *view).stdout for view in views]
    Path("moved").mkdir()
    program.rename("moved/program")
    after = [annotate(profile, *view, "--debug-dir=moved").stdout for view in views]
    assert after == [text.replace(f"in {program}", "in moved/program") for text in before]
    assert " 100% " in section(after[0], "Parts")[0] and section(after[1], "Self cost")[0].startswith("100% ")
