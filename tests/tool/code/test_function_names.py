"""Readable names in each language, and the patterns that match them."""

import json
import re
import shutil
from pathlib import Path

import pytest
from tool.code.code_support import HERE, record, recorded_lines, warnings
from support import annotate, compile_program, compile_text, ctrace, folded, function, report, run, totals


def names(profile, *arguments):
    return {entry["name"] for entry in report(profile, *arguments)["functions"]}


def entered(profile, *arguments):
    """The functions that were called."""
    return {path.rsplit(";", 1)[-1] for path in folded(profile, *arguments, show="calls")}


def assert_matches(program, name, *patterns, notes=()):
    """Each pattern picks the function, while recording and in a report. The tool says nothing but the notes."""
    dumped = ctrace("-q", *(f"--dump-before={pattern}" for pattern in patterns), program, output="parts")
    assert [re.sub(r"^==\d+== (ctrace: )?", "", line) for line in warnings(dumped)] == list(notes)
    assert f"--dump-before={name}\n" in Path("parts.1").read_text()
    for pattern in patterns:
        result = annotate("--format=json", f"--focus={pattern}", "ctrace.out")
        assert name in {entry["name"] for entry in json.loads(result.stdout)["functions"]} and not result.stderr


@pytest.mark.every_valgrind
def test_a_pattern_matches_any_alias():
    program = compile_text("""
        volatile int sink;
        __attribute__((noipa)) void f(void) { sink = 1; }
        void weak_name(void) __attribute__((weak, alias("f")));
        static void local_name(void) __attribute__((used, alias("f")));
        __asm__(".globl sizeless_name; sizeless_name = f + 0; .size sizeless_name, 0");
        int main(void) { f(); }""")
    whole = function(report(record(program)), "f")["self"]["Ir"]
    others = {"weak_name": "f, local_name, sizeless_name", "local_*": "f, weak_name, sizeless_name",
              "sizeless_name": "f, local_name, weak_name"}
    assert_matches(program, "f", *others, notes=[
        f"--dump-before={pattern} also matches {names}: the code is the same, so calls by each name count"
        for pattern, names in others.items()])
    assert totals(ctrace("--toggle-collect=weak_name", program, output="inside").profile)["Ir"] == whole
    annotate("--format=ctrace", "-o", "merged", "ctrace.out")
    assert "f" not in names("merged", "--hide=weak_name")


@pytest.mark.every_valgrind
def test_a_pattern_matches_a_name_as_a_report_prints_it():
    program = compile_text("""
        namespace shop { template <class T> [[gnu::noipa]] T total(T a, T b) { return a + b; } }
        int main() { return shop::total(0, 0); }""", name="program.cc")
    assert "shop::total " in annotate("--view=functions", "--threshold=100", record(program)).stdout
    assert_matches(program, "int shop::total<int>(int, int)", "shop::total", "shop::total<int>", "*total<int>(*")


@pytest.mark.every_valgrind
def test_symbols_of_compilers_that_need_not_be_installed():
    """The C++ and Rust names are those that c++filt gives."""
    expected = {
        "_Z5scaleIDF128_EvT_": "void scale<_Float128>(_Float128)",
        "_RNvCs1234_3app6handle": "app::handle",
        "__heat_MOD_step._omp_fn.0": "heat::step::{OpenMP region#0}",
        "_QMheatPcool": "heat::cool",
        "_Z4spinl._omp_fn.12": "spin(long)::{OpenMP region#12}",
        "main.omp_outlined.3": "main::{OpenMP region#3}",
        ".omp_outlined..1": "{OpenMP region#1}",
        "only__c": "only__c",
    }
    lines = [f'void f{index}(void) __asm__("{symbol}"); void f{index}(void) {{}}'
             for index, symbol in enumerate(expected)]
    calls = "".join(f"f{index}();" for index in range(len(expected)))
    program = compile_text("\n".join([*lines, f"int main(void) {{ {calls} }}"]), "-O0", "-g0")
    profile = record(program)
    assert set(expected.values()) <= entered(profile)
    assert set(expected.values()) <= set(re.findall(r"^c?fn=\(\d+\) (.*)", profile.read_text(), re.MULTILINE))
    assert_matches(program, "void scale<_Float128>(_Float128)", "scale", "scale<_Float128>")
    assert set(expected) <= entered(record("--demangle=no", program))


@pytest.mark.heavy
def test_fortran_with_openmp(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    program = compile_program(HERE / "heat.f90", "-O0", "-fopenmp", compiler="gfortran")
    assert {"heat::step", "heat::step::{OpenMP region#0}"} <= entered(record(program))
    assert_matches(program, "heat::step", "heat::step", "__heat_MOD_step")
    assert_matches(program, "heat::step::{OpenMP region#0}", "*OpenMP*", "*._omp_fn.*")


@pytest.mark.heavy
def test_an_inlined_fortran_procedure():
    program = compile_program(HERE / "heat.f90", "-O2", "-fwhole-program", compiler="gfortran")
    assert function(report(record(program)), "heat::step")["kind"] == "inlined"


@pytest.mark.heavy
def test_ada():
    shutil.copy(HERE / "simulate.adb", ".")
    compile_text("void written__in_c(void) {}", "-c", name="plain.c").rename("plain.o")
    run("gnatmake", "-g", "simulate.adb", "-largs", "plain.o")
    assert {"simulate", "simulate.heat.step", "written__in_c"} <= {
        re.sub(r"\.\d+$", "", name) for name in entered(record("./simulate"))}
    [name] = [name for name in entered("ctrace.out") if "heat" in name]
    assert_matches("./simulate", name, "simulate.heat.step*", "simulate__heat__step*")


@pytest.mark.heavy
def test_rusts_two_manglings_give_one_name():
    profiles = {}
    for mangling in "legacy", "v0":
        Path(mangling).mkdir()
        run("rustc", "-g", "--crate-name=app", "-Zunstable-options", f"-Csymbol-mangling-version={mangling}",
            HERE / "manglings.rs", "-o", f"{mangling}/app", env={"RUSTC_BOOTSTRAP": "1"})
        profiles[mangling] = record(f"{mangling}/app", output=f"{mangling}/out")
        assert {name for name in names(profiles[mangling]) if "app::" in name} == {
            "app::main", "app::main::{{closure}}", "app::apply", "app::halve", "app::shapes::Grid::first",
            "app::shapes::Point::norm", "app::shapes::Point::far", "app::shapes::Area::twice",
            "<app::shapes::Point as app::shapes::Area>::area", "<[_] as app::shapes::Area>::area",
            "<app::shapes::Point as core::fmt::Display>::fmt", "core::ptr::drop_in_place<app::shapes::Grid>"}
    changes = annotate("--diff", "--limit=1000", "--full-names", profiles["legacy"], profiles["v0"]).stdout
    assert not re.search(r"app::.*\[(new|gone)\]", changes)
    for mangling, earlier_name in ("legacy", "app::shapes::Grid<T>::first"), ("v0", "<app::shapes::Grid<u32>>::first"):
        shutil.copy(profiles[mangling], "ctrace.out")
        assert_matches(f"{mangling}/app", "app::shapes::Grid::first", "app::shapes::Grid::first", earlier_name)


def test_a_diff_matches_an_earlier_releases_name():
    """An earlier release wrote what --demangle=no does for Fortran, and no aliases."""
    program = compile_text("""volatile int sink;
        void f(void) __asm__("__heat_MOD_step");
        void f(void) { sink = 1; }
        int main(void) { f(); }""", "-O0")
    old, new = record("--demangle=no", program, output="old"), record(program, output="new")
    assert not re.search(r"heat.*\[(new|gone)\]", annotate("--diff", "--limit=1000", old, new).stdout)
    new.write_text(re.sub(r"#ct aliases.*\n", "", new.read_text()))
    assert re.search(r"heat.*\[gone\]", annotate("--diff", "--limit=1000", old, new).stdout)


def test_a_symbol_with_a_size_and_no_type():
    program = compile_text("""
        __asm__(".text; .globl untyped; untyped: nop; nop; ret; .size untyped, . - untyped");
        void untyped(void);
        int main(void) { untyped(); }""")
    assert function(report(record(program)), "untyped")["self"]["Ir"] == 3


@pytest.mark.heavy
def test_the_parts_that_clang_splits_off_are_their_functions():
    Path("parts.cc").write_text("""
        volatile int sink;
        extern "C" __attribute__((noinline)) void leaf(int n) { if (n == 5) throw n; sink = n; }
        extern "C" __attribute__((noinline)) void split(void) {
            for (int n = 0; n < 9 + !!sink; n++)
                try { if (n & 1) leaf(n); else sink = 0; } catch (int) { leaf(0); } catch (...) { sink = 2; }
            try { leaf(5); } catch (int) { sink = 1; }
        }
        int main() { split(); }""")
    program = compile_program("parts.cc", "-fbasic-block-sections=all", compiler="clang++")
    assert {"split.__part.1", "split.eh"} <= set(run("nm", program).stdout.split())
    calls = folded(record(program), show="calls")
    own = {path.split(";main;")[1]: count for path, count in calls.items() if re.search(";main;.*(split|leaf)$", path)}
    assert own == {"split": 1, "split;leaf": 4 + 1 + 1}  # the odd numbers, the catch, and the last


@pytest.mark.heavy
@pytest.mark.parametrize("in_library", [False, True])
def test_two_segments_of_code_in_one_page_of_the_file(in_library):
    Path("two.c").write_text("""volatile int sink;
        __attribute__((noipa, section(".far"))) static void far(void) { sink = 1; }
        __attribute__((noipa)) static void near(void) { far(); sink = 2; }
        int main(void) { near(); }""")
    flags = ["-fuse-ld=lld", "-Wl,--section-start=.far=0x100900", *["-shared", "-fPIC"] * in_library]
    binary = compile_program("two.c", *flags)
    pages = re.findall(r"LOAD +(0x\w+)\w{3} .* R E", run("readelf", "-lW", binary).stdout)
    assert len(pages) == 2 and pages[0] == pages[1]
    profile = record(compile_text("", binary) if in_library else binary)
    assert any(path.endswith(";main;near;far") for path in folded(profile))
    assert (list(recorded_lines(profile, "far")), list(recorded_lines(profile, "near"))) == ([2], [3])
