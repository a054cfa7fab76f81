"""Inlined frames of real programs, against addr2line, and with the binaries moved, split or rebuilt."""

import re
import shutil
from pathlib import Path

import pytest

from support import CTRACE, annotate, compile_program, ctrace, folded, function, report, run

HERE = Path(__file__).parent
INLINED_PATH = "main;shop::Till::outer(int);shop::inner(long);shop::real_leaf(long)"


class Name(str):
    """A function's name. Where that is not what c++filt prints, as in Rust, an alias is."""

    aliases = ()


def resolved_chains(profile, program, *options):
    """Maps each executed offset of the program to its frames, innermost first, as (inlined name, file, line)."""
    objects, files, functions, scopes, runs, offsets = [None], ["??"], [None], [None], {}, {}
    for line in annotate("--format=ctrace", *options, profile).stdout.splitlines():
        if not line.startswith("#ct "):
            continue
        _, kind, rest = line.split(" ", 2)
        words = rest.split(" ")
        if kind == "object":
            objects.append(rest.split(" ", 3)[3])
        elif kind == "file":
            files.append(rest)
        elif kind == "function":
            functions.append((objects[int(words[1])], Name(rest.split(" ", 5)[5])))
        elif kind == "aliases":
            functions[int(words[0])][1].aliases = [word.replace("\\x20", " ") for word in words[1:]]
        elif kind == "scope":
            scopes += [[int(word) for word in record.split()] for record in rest.split(";")]
        elif kind in ("lines", "scopes"):
            size = 3 if kind == "lines" else 2
            runs.setdefault((kind, words[0]), []).extend(
                (int(words[at], 16), *map(int, words[at + 1:at + size])) for at in range(1, len(words), size))
        elif kind == "counter" and functions[int(words[0])][0] == str(program):
            for first, *steps in (group.split(":")[1].split(",") for group in words[1:]):
                offset = int(first, 16)
                for step in ["0", *steps]:
                    offset += int(step)
                    offsets[offset] = words[0]

    chains = {}
    for offset, owner in offsets.items():
        _, file, line = max((run for run in runs.get(("lines", owner), []) if run[0] <= offset), default=(0, 0, 0))
        _, scope = max((run for run in runs.get(("scopes", owner), []) if run[0] <= offset), default=(0, 0))
        chain = chains[offset] = []
        while scope:
            chain.append((functions[scopes[scope][1]][1], Path(files[file]).name, line))
            scope, _, file, line = scopes[scope]
        chain.append((None, Path(files[file]).name, line))
    return chains


def reference_chains(tool, program, offsets):
    text = run(tool, "-aif", "-e", program, input="".join(f"{offset:#x}\n" for offset in offsets)).stdout
    text = run("c++filt", "--no-verbose", input=text).stdout
    chains = {}
    for block in re.split(r"^0x", text, flags=re.MULTILINE)[1:]:
        offset, *lines = block.splitlines()
        chain = chains[int(offset, 16)] = []
        for name, place in zip(lines[::2], lines[1::2]):
            file, line = re.match(r"(.*):(\d*)", place).groups()
            chain.append((name, Path(file).name, int(line)) if line not in ("", "0") else (name, "??", 0))
        chain[-1] = (None, *chain[-1][1:])
    return chains


def without_scopes(found, reference):
    """addr2line gives a function that has no linkage name without its namespaces and classes."""
    for offset, chain in found.items():
        for index, ((name, *place), (bare, *_)) in enumerate(zip(chain, reference[offset])):
            if name and (name.endswith(f"::{bare}") or bare in name.aliases):
                chain[index] = (bare, *place)
    return found


def profiled_chains(built):
    """Profiles a stripped copy, so that all lines and frames come from the report."""
    copy = Path("stripped", built.name).absolute()
    copy.parent.mkdir()
    run("objcopy", "--strip-debug", built, copy)
    found = resolved_chains(ctrace(copy).profile, copy, f"--debug-dir={built.parent}")
    assert sum(len(chain) > 3 for chain in found.values()) > 100
    return found


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return compile_program(HERE / "inlined.cc", "-O2", output=tmp_path_factory.mktemp("built") / "inlined")


@pytest.mark.heavy
def test_inlined_frames_agree_with_gnu_addr2line():
    program = compile_program(HERE / "inlined.cc", "-O2", "-gdwarf-4")
    found = profiled_chains(program)
    reference = reference_chains("addr2line", program, found)
    found = without_scopes(found, reference)
    # For an innermost inlined function without a linkage name, GNU addr2line gives the symbol around it.
    symbols = {line.split(" ", 2)[2] for line in run("nm", "-C", "--defined-only", program).stdout.splitlines()}
    renamed = [offset for offset, chain in reference.items() if chain[0][0] in symbols and chain != found[offset]]
    assert len(renamed) < len(found) / 4
    for offset in renamed:
        reference[offset][0] = (found[offset][0][0], *reference[offset][0][1:])
    assert found == reference


@pytest.mark.heavy
@pytest.mark.parametrize("command", [
    "g++ -gdwarf-5 -gz -no-pie", "g++ -flto -ffunction-sections -Wl,--gc-sections", "g++ -gsplit-dwarf",
    "clang++ -gdwarf-5", "rustc"])
def test_inlined_frames_agree_with_llvm_addr2line(command):
    compiler, *flags = command.split()
    if compiler == "rustc":
        run(compiler, "-O", "-g", HERE / "inlined.rs", "-o", "inlined")
    else:
        compile_program(HERE / "inlined.cc", "-O2", *flags, compiler=compiler)
    program = Path("inlined").absolute()
    found = profiled_chains(program)
    reference = reference_chains("llvm-addr2line", program, found)
    assert without_scopes(found, reference) == reference


@pytest.mark.parametrize("flags", ["-gdwarf-5", "-gdwarf-4 -fdebug-types-section"])
def test_a_function_without_a_linkage_name_has_its_scopes(flags):
    profile = ctrace(compile_program(HERE / "local_names.cc", "-O2", *flags.split())).profile
    below = {path.partition(";shop::run(int);")[2]: cost for path, cost in folded(profile).items()}
    till = "shop::(anonymous namespace)::Till"
    first, second = (f"shop::run(int)::{{lambda(...)#{number}}}::operator()" for number in (1, 2))
    assert set(below) == {"", "shop::count", f"{till}::open", f"{till}::open;{till}::Drawer::open", "plain",
                          first, second}
    assert (below[first], below[second]) == (1, 2)


def has_inlined_path(*arguments):
    result = annotate("--format=folded", *arguments)
    assert "main;" in result.stdout
    return INLINED_PATH in result.stdout, result.stderr


def test_a_missing_or_rebuilt_binary_gives_real_frames(built):
    shutil.copy(built, "inlined")
    profile = ctrace("./inlined").profile
    assert has_inlined_path(profile) == (True, "")
    assert has_inlined_path("--inlines=no", profile) == (False, "")
    assert [count for path, count in folded(profile, show="calls").items()
            if path.endswith("main;shop::real_leaf(long)")] == [1000]
    assert function(report(profile), "shop::inner(long)")["kind"] == "inlined"
    annotate("--format=ctrace", "-o", "resolved.out", profile)

    Path("inlined").unlink()
    is_shown, warning = has_inlined_path(profile)
    assert not is_shown and "warning: cannot read" in warning
    assert has_inlined_path("resolved.out") == (True, "")
    assert has_inlined_path(f"--debug-dir={built.parent}", profile) == (True, "")
    assert has_inlined_path("--inlines=no", "resolved.out") == (False, "")

    Path("other.c").write_text("int main(void) { return 0; }")
    compile_program("other.c", output="inlined")
    is_shown, warning = has_inlined_path(profile)
    assert not is_shown and "has changed since it was profiled" in warning


@pytest.mark.parametrize("keeps_build_id", [True, False])
def test_separate_debug_files(built, keeps_build_id):
    removal = [] if keeps_build_id else ["--remove-section=.note.gnu.build-id"]
    run("objcopy", "--only-keep-debug", built, "inlined.dbg")
    run("objcopy", "--strip-debug", "--add-gnu-debuglink=inlined.dbg", *removal, built, "inlined")
    profile = ctrace("./inlined").profile
    assert has_inlined_path(profile) == (True, "")

    if keeps_build_id:
        build_id = re.search(r"Build ID: (\w+)", run("readelf", "-n", built).stdout)[1]
        Path(f"store/.build-id/{build_id[:2]}").mkdir(parents=True)
        Path("inlined.dbg").rename(f"store/.build-id/{build_id[:2]}/{build_id[2:]}.debug")
        assert has_inlined_path("--debug-dir=store", profile) == (True, "")
    else:
        with open("inlined.dbg", "ab") as debug_file:
            debug_file.write(b"\0")
    assert not has_inlined_path(profile)[0]


def test_a_stripped_binary_gets_its_names_from_a_debug_file(built):
    run("objcopy", "--strip-all", built, "inlined")
    profile = ctrace("./inlined").profile
    assert "real_leaf" not in annotate("--format=folded", profile).stdout
    annotate("--format=ctrace", f"--debug-dir={built.parent}", "-o", "resolved.out", profile)
    assert has_inlined_path("resolved.out") == (True, "")
    for inputs in ((profile, "resolved.out"), ("resolved.out", profile)):
        assert function(report(*inputs), "shop::real_leaf(long)")["calls"] == 2000


@pytest.mark.heavy
def test_four_mpi_ranks():
    run("mpicc.mpich", "-O1", "-g", HERE / "rank.c", "-o", "rank")
    run("mpirun.mpich", "-launcher", "fork", "-hosts", "127.0.0.1", "-iface", "lo", "-n", "4", CTRACE, "-q",
        "--ctrace-out-file=rank.%q{PMI_RANK}.out", "./rank", env={"UCX_TLS": "self,sm"})
    ranks = [f"rank.{rank}.out" for rank in range(4)]
    annotate("--format=ctrace", "-o", "job.out", *ranks)
    annotate("--check", "job.out", *ranks)

    def length(name):
        listing = run("objdump", f"--disassemble={name}", "--no-show-raw-insn", "rank").stdout
        return len(re.findall(r"^ +[0-9a-f]+:\t", listing, re.MULTILINE))

    result = report("job.out")
    assert function(result, "step")["calls"] == 10000
    assert function(result, "step")["self_per_input"]["Ir"] == {
        "minimum": 1000 * length("step"), "mean": 2500 * length("step"), "maximum": 4000 * length("step")}
    assert function(result, "lead")["self_per_input"]["Ir"] == {
        "minimum": 0, "mean": length("lead") / 4, "maximum": length("lead")}
