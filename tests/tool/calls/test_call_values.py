"""The arguments and results that --trace-calls shows are those that the programs pass, and those that gdb sees."""

import json
import re
from pathlib import Path

import pytest

from annotate.samples import page_data
from support import annotate, compile_program, ctrace, run

HERE = Path(__file__).resolve().parent
ENVIRONMENT = {"NAME": "till"}
POINTER = re.compile("0x[0-9a-f]{5,}")
RECORD = "{...}"

# Each function's arguments, in order, and then its result.
C = {
    "v_integers": {"tiny": "-3", "small": "-300", "usual": "-70000", "large": str(2 ** 64 - 1), "flag": "true",
                   "letter": "97 'a'", "result": "-70001"},
    "v_enums": {"named": "GREEN", "negative": "BLUE", "other": "7", "result": "GREEN"},
    "v_floats": {"single": "0.1", "between": "4", "twice": "-2.5", "huge": "1e+300", "result": "-5"},
    "v_strings": {"plain": '"till"', "escaped": r'"a\"b\\\n\t\x01 ;"', "cut": f'"{"x" * 79}"...', "none": "0x0",
                  "data": "0x40", "result": '"ill"'},
    "v_bad_pointers": {"wild": "0x10 <unreadable>", "at_edge": '"end"...', "number": "0x20", "result": None},
    "v_many": {**dict(zip("abcdefg", "1234567")), "h": '"eighth"', "x": "0.5", "i": "-9", "result": "19"},
    "v_many_floats": {**dict(zip("abcdefgh", "12345678")), "i": "9.5", "n": "10", "j": "0.25", "result": "55.75"},
    "v_records": {"pair": RECORD, "after_pair": "3", "mixed": RECORD, "after_mixed": "6.5", "large": RECORD,
                  "after_large": "8", "result": RECORD},
    "v_changes": {"n": "1", "buffer": '"abc"', "result": "33"},
    "v_local": {"n": "2", "name": '"Xbc"', "result": "4"},
    "v_tail": {"n": "6", "result": "49"},
    "v_wide": {"wide": str(-2 ** 100), "extended": "1.5", "last": "1", "result": str(1 - 2 ** 100)},
}

CXX = {
    "v_method": {"this": POINTER, "count": "3", "price": "7", "mode": "fast", "result": "true"},
    "v_strings": {"shorter": r'"a\x00b"', "longer": f'"{"y" * 80}"...', "view": '"til"', "last": "2",
                  "result": r'"a\x00byytil"'},
    "v_hidden": {"#1": RECORD, "first": "1", "owner": RECORD, "plain": RECORD, "list": POINTER, "last": "4",
                 "result": RECORD},
    "v_pack": {"#1": "1", "#2": "2", "result": "3"},
    "v_Derived": {"this": POINTER, "size": "9", "result": None},
    "v_throws": {"n": "1", "result": None},
}

RUST = {
    "v_scalars": {"count": "-4", "ratio": "0.25", "flag": "true", "mode": "Fast", "size": "6",
                  "letter": "121 'y'", "result": "-10"},
    "v_strings": {"slice": '"héllo"', "borrowed": '"lent"', "owned": '"given"', "last": "9", "result": "24"},
    "v_records": {"bytes": RECORD, "pair": RECORD, "last": "6", "result": RECORD},
}

CLONES = {
    "v_unused": {"unused": "101", "used": "2", "result": "6"},
    "v_constant": {"always_seven": "7", "varies": "3", "result": "21"},
    "v_field": {"box": POINTER, "after": "4", "result": "25"},
    "v_stored": {"always_nine": "9", "varies": "7", "result": "16"},
    "v_ignored_result": {"n": "5", "result": "25"},
    "v_exported": {"unused": "201", "used": "6", "result": "7"},
}

AFTER_RECORD = {"record": RECORD, "whole": "11"}
HIDDEN_RULES = {
    "v_padded": {**AFTER_RECORD, "real": "2.5", "result": None},
    "v_straddling": {**AFTER_RECORD, "result": None},
    "v_flexible": {**AFTER_RECORD, "result": None},
    "v_with_nothing": {**AFTER_RECORD, "real": "2.5", "result": None},
    "v_tight": {**dict(zip("abcdefg", "1234567")), **AFTER_RECORD, "result": None},
    "v_windows": {"letter": "97 'a'", "whole": "11", "result": None},
    "v_old_style": {"real": "2.5", "whole": "11", "result": None},
}


def first_calls(program):
    """Maps each traced function's bare name to its earliest call."""
    profile = ctrace("--trace-calls=v_*", "--trace-calls=*::v_*", program, env=ENVIRONMENT).profile
    functions = json.loads(annotate("--format=json", "--inlines=no", profile).stdout)["functions"]
    return {re.search(r"v_\w+", entry["name"])[0]: min(entry["slowest"], key=lambda call: call["clock"])
            for entry in functions if "slowest" in entry and "~" not in entry["name"]}


def unknown_values(calls, expected):
    """Asserts that each value is the expected one or `?`, and lists the latter."""
    assert calls.keys() == expected.keys()
    unknown = set()
    for function, wanted in expected.items():
        # Only clang names the parameters of a pack.
        values = {name.removeprefix("rest"): value for name, value in calls[function]["arguments"].items()}
        values["result"] = calls[function]["result"]
        assert list(values) == list(wanted), function
        for name, value in values.items():
            if value == "?":
                unknown.add(f"{function}.{name}")
            elif wanted[name] is POINTER:
                assert POINTER.fullmatch(value), f"{function}.{name}"
            else:
                assert value == wanted[name], f"{function}.{name}"
    return unknown


def heavy(*values):
    return pytest.param(*values, marks=pytest.mark.heavy)


BUILDS = [heavy("gcc", "-O0"), ("gcc", "-O2"), heavy("clang", "-O0"), heavy("clang", "-O2")]


@pytest.mark.parametrize("compiler, flags", BUILDS + [
    heavy("gcc", "-O2 -gdwarf-4 -gsplit-dwarf"), heavy("gcc", "-O2 -gsplit-dwarf"),
    heavy("clang", "-O2 -gdwarf-4 -no-pie")])
def test_c(compiler, flags):
    program = compile_program(HERE / "values.c", *flags.split(), compiler=compiler)
    assert unknown_values(first_calls(program), C) == set()


@pytest.mark.heavy
@pytest.mark.parametrize("compiler, flags", [
    ("g++", "-O0"), ("g++", "-O2 -fdebug-types-section"), ("g++", "-O1 -D_GLIBCXX_USE_CXX11_ABI=0"),
    ("clang++", "-O0"), ("clang++", "-O2")])
def test_cxx(compiler, flags):
    calls = first_calls(compile_program(HERE / "values.cc", "-std=c++17", *flags.split(), compiler=compiler))
    assert unknown_values(calls, CXX) == set()
    assert calls["v_throws"]["ending"] == "unwound"


@pytest.mark.parametrize("compiler, level", BUILDS)
def test_rules_that_dwarf_does_not_show(compiler, level):
    program = compile_program(HERE / "hidden_rules.c", level, "-w", compiler=compiler)
    unknown = unknown_values(first_calls(program), HIDDEN_RULES)
    assert not unknown & {"v_tight.whole", "v_padded.real", "v_old_style.whole"}
    if level == "-O0":
        # gcc keeps these two in the caller's frame, where the entry does not have them yet.
        spilled = {"v_windows.letter", "v_windows.whole"} if compiler == "gcc" else set()
        assert unknown == {"v_old_style.real"} | spilled


@pytest.mark.heavy
@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_classes_that_are_not_what_they_seem(compiler):
    """A move assignment deletes the copy constructor, which gcc's DWARF does not say."""
    Path("classes.cc").write_text("""
        #include <memory_resource>
        #include <string>
        struct Moved { double a; Moved(double a) : a(a) {} Moved &operator=(Moved &&) { return *this; } };
        struct Hollow { struct {} parts[24]; };
        template <class T> struct Own : std::allocator<T> {
            long state = 1;
            template <class U> struct rebind { using other = Own<U>; };
        };
        using Custom = std::basic_string<char, std::char_traits<char>, Own<char>>;
        double v_moved(Moved record, int whole) { return record.a + whole; }
        Hollow v_hollow(int whole) { return {}; }
        long v_strings(const std::pmr::string &pooled, Custom custom) { return pooled.size() + custom.size(); }
        int main() { v_moved(1, 11); v_hollow(11); v_strings("pooled", "custom"); }""")
    calls = first_calls(compile_program("classes.cc", "-std=c++17", "-O0", "-w", compiler=compiler))
    assert unknown_values(calls, {
        "v_moved": {**AFTER_RECORD, "result": "12"}, "v_hollow": {"whole": "11", "result": RECORD},
        "v_strings": {"pooled": '"pooled"', "custom": RECORD, "result": "12"}}) == set()


@pytest.mark.heavy
def test_a_parameter_that_clang_does_not_list():
    Path("unlisted.cc").write_text("struct Big { Big() {} Big(const Big &) {} };\n"
                                   "int v_skips(Big unused, int after) { return after; }\n"
                                   "int main() { return v_skips(Big(), 7) - 7; }\n")
    calls = first_calls(compile_program("unlisted.cc", "-O0", compiler="clang++"))
    assert calls["v_skips"]["arguments"]["after"] == "7"


@pytest.mark.heavy
@pytest.mark.parametrize("level", [0, 2])
def test_rust(level):
    run("rustc", "-g", f"-Copt-level={level}", HERE / "values.rs")
    assert unknown_values(first_calls("./values"), RUST) == set()


@pytest.mark.heavy
def test_locations_that_gcc_did_not_track_are_not_believed():
    program = compile_program(HERE / "values.c", "-O2", "-fno-var-tracking")
    assert "v_many.g" not in unknown_values(first_calls(program), C)


@pytest.mark.parametrize("compiler, level", BUILDS)
def test_what_an_optimiser_took_away_is_unknown(compiler, level):
    program = compile_program(HERE / "clones.c", level, compiler=compiler)
    unknown = unknown_values(first_calls(program), CLONES)
    if level == "-O0":
        assert unknown == set()
    else:
        assert {"v_unused.unused", "v_ignored_result.result"} <= unknown
        assert not unknown & {"v_unused.used", "v_constant.varies", "v_field.after", "v_ignored_result.n",
                              "v_exported.used", "v_exported.result"}


@pytest.mark.heavy
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_x86(level):
    """Its floating-point results are in the x87, whose registers are not read."""
    expected = {name: dict(values) for name, values in C.items() if name != "v_wide"}
    expected["v_integers"]["large"] = str(2 ** 32 - 1)
    calls = first_calls(compile_program(HERE / "values.c", "-m32", level))
    assert unknown_values(calls, expected) == {"v_floats.result", "v_many_floats.result"}


@pytest.mark.parametrize("flag", ["-g0", heavy("-g1")])
def test_without_types_the_registers_are_shown(flag):
    call = first_calls(compile_program(HERE / "values.c", "-g0", flag))["v_many"]
    assert call["arguments"] == {"rdi": "0x1", "rsi": "0x2", "rdx": "0x3", "rcx": "0x4", "r8": "0x5", "r9": "0x6"}
    assert call["result"] == hex(19)


def test_values_stay_text_in_every_output():
    program = compile_program(HERE / "values.c")
    name = {"NAME": "</script>\x1b[31m\udcff"}
    profile = ctrace("--trace-calls=v_strings", "--timeline=yes", program, env=name).profile
    shown = r'plain="</script>\x1b[31m\xff", escaped="a\"b\\\n\t\x01 ;"'
    annotate("--format=ctrace", "--inlines=no", "-o", "copy.out", profile)
    assert shown in annotate("--view=calls", "copy.out").stdout
    assert f"v_strings({shown}" in annotate("--replay", "copy.out").stdout
    data = page_data("copy.out")
    [track] = data["timeline"]["tracks"]
    [(index, values)] = [(index, remark["values"]) for index, remark in track["remarks"].items() if remark["values"]]
    assert data["functions"][track["spans"]["id"][int(index)]]["name"] == "v_strings" and shown in values

    private = ctrace("--trace-calls=v_strings", "--timeline=yes", "--private=yes", program, env={"NAME": "secret"})
    assert "secret" not in private.profile.read_text()


# Stops at each function's entry to count its instructions in one run, and after its prologue to read its values in
# another.
GDB = """
import gdb, json
found = {}
gdb.execute("set print repeats unlimited")
for name in NAMES:
    gdb.execute("tbreak *" + name)
gdb.execute("run")
while gdb.selected_inferior().pid:
    name, outer, steps = gdb.selected_frame().name(), int(gdb.parse_and_eval("$sp")), 0
    while int(gdb.parse_and_eval("$sp")) <= outer:
        gdb.execute("stepi", to_string=True)
        steps += 1
    found[name] = {"cost": steps}
    gdb.execute("continue")
for name in NAMES:
    gdb.execute("tbreak " + name)
gdb.execute("run")
while gdb.selected_inferior().pid:
    frame = gdb.selected_frame()
    values = {symbol.name: str(symbol.value(frame)) for symbol in frame.block() if symbol.is_argument}
    found[frame.name()]["values"] = values
    gdb.execute("finish")
    values["result"] = str(gdb.history(0))
    gdb.execute("continue")
json.dump(found, open("gdb.json", "w"))
"""


def same_value(ours, gdbs):
    """gdb adds a string's address, a small integer's character and more digits, and has octal escapes."""
    if ours.startswith('"'):
        return gdbs.split(" ", 1)[1].replace(r"\001", r"\x01").startswith(ours.removesuffix('"...'))
    if re.fullmatch(r"-?[\d.]+e\+\d+|-?\d+\.\d+", ours):
        return float(ours) == pytest.approx(float(gdbs), rel=1e-7)
    return ours in (gdbs, gdbs.split(" ")[0]) or (ours == RECORD and gdbs.startswith("{"))


@pytest.mark.heavy
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_costs_and_values_equal_gdbs(compiler, level):
    names = ["v_integers", "v_enums", "v_floats", "v_strings", "v_many", "v_many_floats", "v_records", "v_local"]
    program = compile_program(HERE / "values.c", level, compiler=compiler)
    Path("script.py").write_text(f"NAMES = {names}{GDB}")
    run("gdb", "-batch", "-nx", "-x", "script.py", program, env=ENVIRONMENT)
    seen, calls = json.loads(Path("gdb.json").read_text()), first_calls(program)
    assert list(seen) == names
    for function, call in ((name, calls[name]) for name in names):
        assert call["cost"] == seen[function]["cost"], function
        for name, value in {**call["arguments"], "result": call["result"]}.items():
            assert same_value(value, seen[function]["values"][name]), f"{function}.{name}"
