"""The decoder agrees with Zydis on all that it accepts, and accepts all that VEX could not run in its place."""

import re
import shutil
from pathlib import Path

import pytest

from support import ROOT, compile_program, run

pytestmark = pytest.mark.heavy
LIBRARIES = Path("/usr/lib/x86_64-linux-gnu")
# Zydis's names for the sets of instructions that compilers write, or that --cpu=host shows.
ORDINARY_SETS = re.compile("(AVX|SSE|SSSE|BMI|X87|FCMOV|CMOV|PENTIUMMMX|AES|VAES|GFNI|SHA|F16C|FXSAVE|V?PCLMULQDQ|ADOX|"
                           "MOVBE|POPCNT|LZCNT|LAHF|CMPXCHG16B|CLFLUSHOPT|CLWB|PREFETCH_NOP|FAT_NOP).*|FMA")


@pytest.fixture(scope="module")
def comparer():
    return compile_program(Path(__file__).with_name("against_zydis.c"), ROOT / "ct/tool/direct/decode.c", "-O2",
                           f"-I{ROOT}/ct", "-lZydis")


def compare(comparer, argument):
    """Gives the number of instructions compared."""
    *findings, last = (line.split() for line in run(comparer, argument).stdout.splitlines())
    assert not [" ".join(words) for words in findings if words[0] == "wrong" or ORDINARY_SETS.fullmatch(words[1])]
    return int(last[1])


def test_sweep_of_the_opcode_maps(comparer):
    assert compare(comparer, 30) > 2_500_000


# The two codecs and OpenSSL have hand-written code for every extension up to AVX-512.
@pytest.mark.parametrize("binary", ["libc.so.6", "libm.so.6", "libcrypto.so.3", "libdav1d.so.*", "libavcodec.so.*",
                                    "node"])
def test_every_instruction_of(comparer, binary):
    run("objcopy", "-O", "binary", "--only-section=.text", shutil.which(binary) or max(LIBRARIES.glob(binary)), "text")
    assert compare(comparer, "text") > Path("text").stat().st_size / 8
