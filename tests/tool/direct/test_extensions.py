"""Instructions that VEX lacks run where the CPU has them, and --cpu=host tells the program of them."""

import re
import signal
from pathlib import Path

import pytest

from support import annotate, compile_program, compile_text, ctrace, function, report, run, valgrind
from tool.direct.direct_support import facts, on_engine

pytestmark = pytest.mark.every_valgrind
needs_cpu = pytest.mark.needs_cpu

EXTENSIONS = [
    pytest.param("sha", "the SHA instruction sha1msg1", marks=needs_cpu("sha_ni")),
    pytest.param("vaes", "the VAES instruction vaesenclast", marks=needs_cpu("vaes")),
    pytest.param("vpclmulqdq", "the VPCLMULQDQ instruction vpclmulqdq", marks=needs_cpu("vpclmulqdq")),
    pytest.param("sse4a", "the SSE4a instruction extrq or insertq", marks=needs_cpu("sse4a")),
    pytest.param("gfni", "the GFNI instruction gf2p8mulb", marks=needs_cpu("gfni")),
    pytest.param("avx512", "an AVX-512 instruction", marks=needs_cpu("avx512bw"))]
# ctrace cannot run their instructions, or keep their state.
NEVER_SHOWN = {"fsgsbase", "pku", "amx_tile"}


@pytest.fixture(scope="module")
def program():
    return compile_program(Path(__file__).with_name("extensions.c"))


def instructions_in(program, name):
    listing = run("objdump", "-d", "--no-show-raw-insn", f"--disassemble={name}", program).stdout
    return len(re.findall(r"^ +\w+:\t", listing, re.MULTILINE))


@pytest.mark.parametrize("name, _description", EXTENSIONS)
def test_it_runs_and_is_counted(program, name, _description):
    result = ctrace("-q", program, name)
    assert result.stdout == run(program, name).stdout != "0" * 128 and result.stderr == ""
    assert function(report(result.profile, "--inlines=no"), name)["self"]["Ir"] == 10 * instructions_in(program, name)


@pytest.mark.parametrize("name, description", EXTENSIONS)
def test_the_message_where_only_vex_could_run_it(program, name, description):
    option = "--engine=vex" if name == "vaes" else "--cache-sim"
    log = ctrace(option + "=yes" * ("=" not in option), program, name, status=-signal.SIGILL).stderr
    assert re.search(rf"{name} has {description} \([0-9a-f ]+\), which only the direct engine can run; "
                     rf"run it without {option}\n", log), log


@needs_cpu("sha_ni")
def test_it_runs_before_a_simulated_region(program):
    assert ctrace("--cache-sim=yes", "--instr-atstart=no", program, "sha").stdout == run(program, "sha").stdout


@needs_cpu("sha_ni")
def test_it_runs_in_the_first_block_of_a_wrapper():
    """VEX runs the rest of that block."""
    program = compile_text("""
        #include <valgrind/valgrind.h>
        __attribute__((noipa)) int answer(void) { return 1; }
        int I_WRAP_SONAME_FNNAME_ZU(NONE, answer)(void) {
            int result = 42;
            __asm__("movd %0, %%xmm0; pxor %%xmm1, %%xmm1; sha1msg1 %%xmm1, %%xmm0; movd %%xmm0, %0"
                    : "+r"(result) : : "xmm0", "xmm1");
            return result;
        }
        int main(void) { return answer(); }""")
    on_engine("direct", program, status=42)


@needs_cpu("avx512f")
def test_wide_arguments_pass_the_lazy_resolver():
    """The resolver saves only the registers that CPUID tells of."""
    Path("last.c").write_text("#include <immintrin.h>\nlong last(__m512i values) { return values[7]; }")
    compile_program("last.c", "-mavx512f", "-shared", "-fPIC", output="liblast.so")
    program = compile_text("#include <immintrin.h>\nlong last(__m512i);\n"
                           "int main(void) { return last(_mm512_set1_epi64(42)); }",
                           "-mavx512f", "-L.", "-llast", "-Wl,-rpath,$ORIGIN,-z,lazy")
    for cpu in "valgrind", "host":
        on_engine("direct", f"--cpu={cpu}", program, status=42)


def features(*command, runner=ctrace):
    return set(runner(*command, "cpuid").stdout.split())


def test_what_the_program_is_told(program):
    real, of_valgrind = features(program, runner=run), features("none", program, runner=valgrind)
    assert features(program) == of_valgrind
    assert "host" not in " ".join(facts("ctrace.out", "cpu"))

    assert features("--cpu=host", program) == real - NEVER_SHOWN
    stated = set(" ".join(facts("ctrace.out", "cpu")).split())
    assert stated >= {"host", *real - NEVER_SHOWN} and not stated & NEVER_SHOWN

    # A library would pick code that the simulator cannot run.
    assert features("--cpu=host", "--cache-sim=yes", program) == of_valgrind


def test_the_gate_notes_another_cpu(program):
    old, new = (ctrace(f"--cpu={cpu}", program, "nothing", output=cpu).profile for cpu in ("valgrind", "host"))
    assert "CPU's features differ (only new: host " in " ".join(annotate("--diff", old, new).stdout.split())
