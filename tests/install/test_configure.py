"""configure explains in one sentence why it cannot go on, and copes with how other distributions differ."""

import re
from pathlib import Path

import pytest

from support import ROOT, run

pytestmark = pytest.mark.heavy


def refusal(*arguments, **environment):
    errors = run(ROOT / "configure", *arguments, status=1, env=environment).stderr.splitlines()
    assert len(errors) == 1
    return errors[0].removeprefix("configure: error: ")


def pretend_valgrind(version="3.19.0", arch="amd64", os="linux"):
    Path("valgrind.pc").write_text(f"prefix={Path.cwd()}\nlibdir=${{prefix}}/lib\nincludedir=${{prefix}}/include\n"
                                   f"arch={arch}\nplatform={arch}-{os}\n"
                                   f"Name: Valgrind\nDescription: none\nVersion: {version}\n")
    return Path.cwd()


def test_no_valgrind():
    assert refusal(PKG_CONFIG_LIBDIR=Path.cwd(), PKG_CONFIG_PATH="").startswith("pkg-config finds no Valgrind")


def test_old_valgrind():
    assert refusal(PKG_CONFIG_PATH=pretend_valgrind(version="3.9.0")).endswith("or later, but this is 3.9.0.")


@pytest.mark.parametrize("arch, os", [("s390x", "linux"), ("amd64", "freebsd")])
def test_unsupported_platform(arch, os):
    assert refusal(PKG_CONFIG_PATH=pretend_valgrind(arch=arch, os=os)).endswith(f"this Valgrind is for {arch}-{os}.")


def test_valgrind_without_its_libraries():
    Path("libexec/valgrind").mkdir(parents=True)
    Path("libexec/valgrind/vgpreload_core-amd64-linux.so").touch()
    assert "cannot link with Valgrind's static libraries" in refusal(PKG_CONFIG_PATH=pretend_valgrind())


def test_valgrind_without_a_private_symbol():
    Path("libexec/valgrind").mkdir(parents=True)
    Path("libexec/valgrind/vgpreload_core-amd64-linux.so").touch()
    Path("lib/valgrind").mkdir(parents=True)
    folder = Path(run("pkg-config", "--variable=libdir", "valgrind").stdout.strip()) / "valgrind"
    for library in "libcoregrind-amd64-linux.a", "libvex-amd64-linux.a":
        run("objcopy", "--redefine-sym=vgPlain_signame=renamed", "--redefine-sym=vgPlain_pread=also_renamed",
            folder / library, f"lib/valgrind/{library}")
    assert refusal(PKG_CONFIG_PATH=pretend_valgrind()).endswith("libraries lack: vgPlain_pread vgPlain_signame.")


def test_source_tree_that_is_none():
    assert "is not a Valgrind source tree" in refusal("--with-valgrind-source=.")


def architectures(*arguments):
    run(ROOT / "configure", *arguments)
    return re.search(r"^TOOL_ARCHES = (.*)", Path("Makefile").read_text(), re.MULTILINE)[1]


def test_x86_can_be_turned_off():
    assert architectures("--enable-x86") == "amd64 x86"
    assert architectures("--disable-x86") == "amd64"


def test_32_bit_libraries_without_the_32_bit_headers_as_on_arch():
    Path("headers/gnu").mkdir(parents=True)
    Path("headers/gnu/stubs-32.h").write_text("#error this file is not installed\n")
    compiler = f"CC=gcc -I{Path.cwd()}/headers"
    assert architectures(compiler) == "amd64"
    assert refusal(compiler, "--enable-x86").startswith("--enable-x86 needs")


def test_layout_of_fedora():
    """demangle.h is in no folder of its own, and Valgrind comes without vgdb."""
    run("cp", "-rs", "/usr/include", "headers")
    Path("headers/libiberty").rename("elsewhere")
    folders = [run("gcc", "-print-file-name=include").stdout.strip(), Path("headers").absolute(),
               Path("headers/x86_64-linux-gnu").absolute()]
    flags = "CPPFLAGS=-nostdinc " + " ".join(f"-isystem {folder}" for folder in folders)
    assert "needs libiberty's demangle.h" in refusal(flags)

    run("cp", "-r", "elsewhere/.", "headers")
    for name, variable, below in (("libexec", "prefix", "libexec"), ("lib", "libdir", "")):
        Path(name).symlink_to(Path(run("pkg-config", f"--variable={variable}", "valgrind").stdout.strip()) / below)
    assert "no vgdb (Fedora: valgrind-gdb)" in run(ROOT / "configure", flags,
                                                   env={"PKG_CONFIG_PATH": pretend_valgrind()}).stderr
    [source] = (path for path in ROOT.glob("ct/**/*.c") if "<demangle.h>" in path.read_text())
    run("make", source.relative_to(ROOT).with_suffix(".o"))
