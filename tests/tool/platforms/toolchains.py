"""The other architectures: x86 beside amd64, and arm64 cross-built and run under qemu-user."""

import functools

from cases.known_tree import Toolchain
from support import BUILD, PREFIX, ROOT, run

X86 = Toolchain("x86", "gcc -m32 -O1 -g", "g++ -m32 -O1 -g", ("gcc", "O1", "x86"))

SYSROOT = BUILD / "arm64/root"
TOOL = BUILD / "obj/ctrace-arm64-linux"
# Debian's cross gcc conflicts with gcc-multilib, and clang does not. Valgrind 3.19 cannot read clang's DWARF 5.
CROSS = f"--target=aarch64-linux-gnu --sysroot={SYSROOT} -fuse-ld=lld -gdwarf-4 -Qunused-arguments"
EMULATOR = ("qemu-aarch64-static", "-L", SYSROOT)
ARM64 = Toolchain("arm64", f"clang {CROSS} -O2", f"clang++ {CROSS} -O2", ("clang", "O2", "arm64"),
                  profiler=(*EMULATOR, TOOL, "--tool=ctrace"), strip="aarch64-linux-gnu-strip",
                  environment=(("VALGRIND_LIB", SYSROOT / "usr/libexec/valgrind"),
                               ("VALGRIND_LAUNCHER", SYSROOT / "usr/bin/valgrind.bin")))


@functools.cache
def prepare_arm64():
    assert PREFIX == BUILD / "prefix", "the cross build uses the checkout's own build folder"
    run("flock", BUILD / "arm64.lock", ROOT / "setup/fetch-arm64", SYSROOT)
    run("flock", BUILD / "arm64.lock", "make", "-C", BUILD / "obj", "tool-arm64", f"TOOL_CC=clang {CROSS}",
        "TOOL_CFLAGS=-O2", f"VALGRIND_CPPFLAGS=-isystem {SYSROOT}/usr/include/valgrind",
        f"VALGRIND_LDFLAGS=-L{SYSROOT}/usr/lib/aarch64-linux-gnu/valgrind")
