"""Counts that are known by construction, in C, C++ and Rust, with each allocator and on each architecture."""

from pathlib import Path

import pytest

from support import compile_program, compile_text, ctrace, annotate, report, run, totals
from tool.heap.heap_support import HERE, Heap, assert_heap, by_function, heap_of, record
from tool.platforms.toolchains import ARM64, prepare_arm64

MIB = 1 << 20
heavy = pytest.mark.heavy

FAMILY = {
    "temporaries": Heap(100, 2400, 100),
    "nested_pair": Heap(2, 31, 1),
    "through_pointer": Heap(1, 11, 1),
    "tail_caller": Heap(1, 9, 0, 9, 9),
    "highest": Heap(4, 4 * MIB, 1, 4 * MIB),
    "aligned": Heap(4, 1163, 1, 0, 158),
    "resized": Heap(4, 300062, 3, 0, 40),
    "failures": Heap(1, 7, 0, 0, 7),
    "through_library": Heap(1, 13, 0, 0, 13),
}
OPERATORS = {
    "plain_forms": Heap(5, 7 * 40, 5),
    "aligned_forms": Heap(5, 7 * 256 + 5, 4, 0, 3 * 256),
    "placement": Heap(),
    "refused": Heap(),
    "after_exceptions": Heap(1, 40, 0, 0, 40),
}
RUST = {"boxes": Heap(50, 400, 50), "raw": Heap(6, 1800, 2, 0, 1400), "grown": Heap(2, 1000 + MIB, 2, MIB)}

# Debian has no static mimalloc.
LINKS = {
    "glibc": [],
    "glibc-static": ["-static"],
    "jemalloc": ["-ljemalloc"],
    "jemalloc-static": ["-static", "-ljemalloc", "-lm"],
    "mimalloc": ["-lmimalloc"],
    "tcmalloc": ["-ltcmalloc_minimal"],
    "tcmalloc-static": ["-static", "-ltcmalloc_minimal", "-lstdc++", "-lm"],
}
EACH_LINK = [pytest.param(name, marks=[] if name == "glibc" else [heavy]) for name in LINKS]


def assert_runs(profile, link):
    """The allocator that was linked is the one that ran."""
    entries = report(profile, "--inlines=no")["functions"]
    clue = {"jemalloc": ("jemalloc", "je_"), "mimalloc": ("mimalloc",), "tcmalloc": ("tcmalloc",), "glibc": ("_int_",)}
    assert any(word in entry["object"] + entry["name"] for entry in entries for word in clue[link.split("-")[0]])


@pytest.mark.parametrize("link", EACH_LINK)
def test_malloc_family(link):
    result = record(compile_program(HERE / "family.c", "-O2", "-fno-builtin", *LINKS[link]))
    assert_heap(result.files, FAMILY)
    assert_runs(result.profile, link)
    assert "no allocator" not in result.stderr


@heavy
@pytest.mark.parametrize("compiler, flags", [("musl-gcc", []), ("musl-gcc", ["-static"]), ("gcc", ["-m32"]),
                                             ("gcc", ["-fno-plt", "-s", "-rdynamic"]), ("clang", ["-gdwarf-4"])])
def test_other_builds(compiler, flags):
    program = compile_program(HERE / "family.c", "-O2", "-fno-builtin", *flags, compiler=compiler)
    assert_heap(record(program).files, FAMILY)


@heavy
def test_preloaded_allocator():
    program = compile_program(HERE / "family.c", "-O2", "-fno-builtin")
    result = record(program, env={"LD_PRELOAD": "libjemalloc.so.2"})
    assert_heap(result.files, FAMILY)
    assert_runs(result.profile, "jemalloc")


@heavy
def test_arm64():
    prepare_arm64()
    run(*ARM64.cc.split(), "-fno-builtin", HERE / "family.c", "-o", "family")
    run(*ARM64.profiler, "--collect-heap=yes", "--ctrace-out-file=out", "./family", env=dict(ARM64.environment))
    annotate("--check", "out")
    assert_heap(["out"], FAMILY)


def check_operators(*flags):
    files = record(compile_program(HERE / "operators.cc", "-std=c++17", *flags)).files
    assert_heap(files, OPERATORS)
    found = by_function(files)
    # The exception is allocated too, in a size that is the runtime's business, and freed in main.
    exception = found["thrower"].bytes
    assert found["thrower"] == Heap(1, exception, 1, exception)
    assert found["holder"] == Heap(2, 2 * MIB + exception, 1, 2 * MIB + exception)


@pytest.mark.parametrize("link", EACH_LINK)
def test_new_and_delete(link):
    # When mimalloc is built as C, as Debian's is, a `new` that fails ends the program.
    check_operators("-O0", *LINKS[link], *(["-DNEVER_THROWS"] if link == "mimalloc" else []))


@heavy
@pytest.mark.parametrize("flags", [["-O2", "-DREPLACED"], ["-O0", "-DREPLACED"], ["-O2", "-m32"]], ids=" ".join)
def test_other_operators(flags):
    check_operators(*flags)


@heavy
@pytest.mark.parametrize("flags", [[], ["-O"], ["-O", "-Clto"], ["--cfg=bump"], ["-O", "-Clink-arg=-ljemalloc"],
                                   ["-O", "-Ctarget-feature=+crt-static"]], ids=" ".join)
def test_rust(flags):
    run("rustc", "--edition=2021", *flags, HERE / "global.rs", "-o", "global")
    assert_heap(record("./global").files, RUST)


@heavy
@pytest.mark.parametrize("flags, expected", [(["-DJEMALLOC", "-ljemalloc"], Heap(5, 5234, 4, 5000, 104)),
                                             (["-lmimalloc"], Heap(6, 5239, 5, 5000, 104))])
def test_own_names(flags, expected):
    program = compile_program(HERE / "own_names.c", *flags)
    assert_heap(record("--collect-in=scene", program).files, {"scene": expected})


def test_instructions_do_not_change():
    program = compile_program(HERE / "family.c", "-O2", "-fno-builtin", "-static")
    plain = totals(ctrace("-q", "--collect-heap=no", program, output="plain").profile)
    assert list(plain) == ["Ir"]
    assert totals(record(program).profile)["Ir"] == plain["Ir"]


def test_no_allocator():
    result = record(compile_text("#include <stdlib.h>\nint main() { return !malloc(5); }", "-O0", "-static", "-s"))
    assert "found no allocator" in result.stderr
    assert "no allocator was found" in annotate(result.profile).stdout
    assert heap_of(totals(result.profile)) == Heap()


def test_a_block_with_a_header_that_delete_keeps_is_no_leak():
    Path("keeps.cc").write_text("""
        #include <cstdlib>
        static void *spare;
        void *operator new(std::size_t size)
        {
            void *block = spare ? spare : static_cast<char *>(std::malloc(size + 16)) + 16;
            spare = nullptr;
            return block;
        }
        void operator delete(void *block, std::size_t) noexcept { spare = block; }
        void reuse() { for (int i = 0; i < 5; i++) delete new long; }
        int main() { reuse(); }""")
    assert_heap(record(compile_program("keeps.cc", "-O0", "-w")).files, {"reuse": Heap(5, 40, 5, 8, 0)})
