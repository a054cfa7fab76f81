"""However its debug information is built or packed, work.c gives `work`, its lines, and `inner` inlined in it."""

import re
import shutil
from pathlib import Path

import pytest
from tool.code.code_support import (HERE, STEPS, WORK, assert_complete, build_id, build_work, hottest_path, record,
                                    recorded_lines, split_off_debug_file, warnings)
from support import annotate, compile_program, compile_text, ctrace, folded, function, report, run

pytestmark = pytest.mark.every_valgrind


def heavy(*values):
    return pytest.param(*values, marks=pytest.mark.heavy)


@pytest.mark.parametrize("command", [
    "gcc -Wl,--compress-debug-sections=zstd", "gcc -gdwarf64", heavy("gcc -gz=zlib"), heavy("gcc -gz=zlib-gnu"),
    heavy("gcc -gsplit-dwarf"), heavy("gcc -gdwarf-4 -gsplit-dwarf"), heavy("gcc -gdwarf-2 -static"),
    heavy("gcc -m32 -gz"), heavy("clang -gdwarf-5 -fuse-ld=lld -Dnoipa=noinline")])
def test_formats(command):
    compiler, *flags = command.split()
    assert_complete(record(build_work(*flags, compiler=compiler)))


def test_dwarf_package():
    run("gcc", "-O2", "-gdwarf-4", "-gsplit-dwarf", "-c", WORK)
    run("gcc", "work.o", "-o", "work")
    run("dwp", "-e", "work")
    Path("work.dwo").unlink()
    profile = record("./work")
    assert recorded_lines(profile)[5] >= STEPS
    path, said = hottest_path(profile)
    if run("pkg-config", "--atleast-version=0.191", "libdw", status=None).returncode == 0:
        assert (path, said) == (["work", "inner"], [])
    else:
        assert path == ["main", "work"] and "DWARF package" in said[0] and "work.dwp" in said[0]


def test_mini_debug_info():
    program = build_work()
    split_off_debug_file(program, "symbols")
    run("strip", "--strip-debug", "symbols")
    run("xz", "symbols")
    run("objcopy", "--add-section", ".gnu_debugdata=symbols.xz", program)
    assert hottest_path(record(program)) == (["main", "work"], [])


def test_a_separate_debug_file_names_the_first_function_too():
    program = build_work("-static", "-nostdlib", "-Wl,-e,first", "-Wl,--unresolved-symbols=ignore-all",
                         HERE / "first.c")
    split_off_debug_file(program, "work.debug")
    run("objcopy", "--add-gnu-debuglink=work.debug", program)
    profile = record(program)
    assert_complete(profile)
    assert set(folded(profile, "--inlines=no")) == {"first", "first;work"}


def test_the_cores_option_names_a_folder_of_debug_files():
    program = build_work()
    split_off_debug_file(program, f"elsewhere/{program}.debug")
    run("objcopy", f"--add-gnu-debuglink=elsewhere/{program}.debug", program)
    assert_complete(record("--extra-debuginfo-path=elsewhere", program), "--debug-dir=elsewhere")


def test_a_debug_file_of_another_build_is_named():
    program = build_work()
    split_off_debug_file(program, "work.debug")
    run("objcopy", "--add-gnu-debuglink=work.debug", program)
    build_work("-O1", output="work.debug")
    [said] = warnings(ctrace("-q", program))
    assert "work.debug is not used, since it is for another build" in said


@pytest.mark.heavy
@pytest.mark.parametrize("folder", ["package", "package/usr/lib/debug"])
def test_what_dwz_shares_is_found_in_an_unpacked_package(folder):
    programs = [build_work(f"-DUNUSED={name}", f"-Wl,--defsym={name}=1", output=name) for name in ("one", "two")]
    link = "/usr/lib/debug/.dwz/x86_64-linux-gnu/work.debug"
    shared = Path("package" + link)
    shared.parent.mkdir(parents=True)
    run("dwz", "-m", shared, "-M", link, *programs)
    assert "inner" not in run("strings", programs[0]).stdout.split()
    name = build_id(programs[0])
    split_off_debug_file(programs[0], f"package/usr/lib/debug/.build-id/{name[:2]}/{name[2:]}.debug")
    profile = record(programs[0])
    assert hottest_path(profile, f"--debug-dir={folder}") == (["work", "inner"], [])
    shared.unlink()
    assert link in hottest_path(profile, f"--debug-dir={folder}")[1][0]


@pytest.mark.parametrize("how", ["memfd", heavy("unlink")])
def test_a_library_without_a_file(how):
    library = build_work("-shared", "-fPIC", output="plugin.so")
    profile = record(compile_program(HERE / "load_library.c"), how, library)
    library.unlink(missing_ok=True)
    annotate("--check", profile)
    assert_complete(profile)
    assert "plugin" in function(report(profile), "work")["object"]


def test_a_library_that_is_unloaded_and_overwritten_keeps_its_lines():
    library = build_work("-shared", "-fPIC", output="plugin.so")
    other = compile_text("\n" * 40 + "void other(long n) {}", "-shared", "-fPIC")
    profile = record(compile_program(HERE / "load_library.c"), "overwrite", library, other)
    assert recorded_lines(profile)[5] >= STEPS
    assert list(recorded_lines(profile, "other")) == [41]


@pytest.mark.heavy
def test_lines_that_valgrinds_own_reader_gets_wrong():
    """The dropped function's lines are left at address 0, and reach past the start of the code."""
    program = compile_text("\n".join([
        "volatile int sink;", "void dropped(void) {", *["sink++;"] * 1000, "}", "int main(void) {",
        '__asm__(".rept 5000; nop; .endr");', "#line 2000000", "return 0; }"]),
        "-ffunction-sections", "-Wl,--gc-sections")
    lines = recorded_lines(record(program), "main")
    assert lines[1005] == 5000 and set(lines) - {1004} == {1005, 2000000}


def test_sources_that_were_built_as_a_distribution_does():
    shutil.copy(WORK, ".")
    program = compile_program("work.c", "-O2", f"-ffile-prefix-map={Path.cwd()}=/usr/src/debug/app")
    text = annotate("-I", ".", record(program)).stdout
    assert re.search(r"work\.c:5 +static inline", text) and "with -g" not in text


@pytest.mark.parametrize("section, flags", [(".debug_line", []), heavy(".debug_info", []),
                                            heavy(".debug_abbrev", []), heavy(".debug_info", ["-gz"])])
def test_damage_is_named_and_ends_no_run(section, flags):
    program = build_work(*flags)
    offset = int(re.search(rf"{section} +\w+ +\w+ (\w+)", run("readelf", "-SW", program).stdout)[1], 16)
    with open(program, "r+b") as file:
        file.seek(offset + (32 if flags else 0))
        file.write(b"\x7f" * 24)
    result = ctrace("-q", program)
    path, said = hottest_path(result.profile)
    assert "work" in path
    # Of DWARF 5, the recorder reads only the lines.
    for lines in [said, warnings(result)] if section == ".debug_line" else [said]:
        assert len(lines) == 1 and re.search(f"cannot read (all of )?the debug information of {program}", lines[0])


def test_advice_for_a_stripped_system_library():
    library = Path(run("gcc", "-print-file-name=libz.so").stdout.strip()).resolve()
    program = compile_text("""#include <zlib.h>
        unsigned char data[1 << 20];
        int main(void) { return adler32(1, data, sizeof data) == 0; }""", "-lz")
    profile = record(program)
    for result in annotate(profile), annotate("--source=adler32*", profile, status=2):
        text = " ".join((result.stdout + result.stderr).split())
        assert f"{library.name}, install its debug package" in text and build_id(library) in text
        assert "with -g" not in text


def test_advice_for_a_program_without_debug_information():
    assert "For the lines of work, build with -g." in annotate(record(build_work("-g0"))).stdout


def test_a_library_without_a_build_id_is_replaced_within_a_second():
    for number, name in enumerate(["older", "newer"]):
        Path(f"{name}.c").write_text("\n" * number + f"""__attribute__((noipa)) static void {name}(void) {{}}
            void entry(void) {{ {name}(); }}""")
        compile_program(f"{name}.c", "-shared", "-fPIC", "-Wl,--build-id=none", output=f"{name}.so")
    assert Path("older.so").stat().st_size == Path("newer.so").stat().st_size
    program = compile_text("""#include <dlfcn.h>
        #include <stdlib.h>
        void load(const char *command) {
            void *library = system(command) ? NULL : dlopen("./plugin.so", RTLD_NOW);
            ((void (*)(void))dlsym(library, "entry"))();
            dlclose(library);
        }
        int main(void) {
            load("cp older.so plugin.so; touch -d @1000.1 plugin.so");
            load("cp newer.so plugin.so; touch -d @1000.2 plugin.so");
        }""")
    profile = record(program)
    assert (recorded_lines(profile, "older"), recorded_lines(profile, "newer")) == ({1: 1}, {2: 1})
    assert "plugin.so has changed" in annotate(profile).stderr
