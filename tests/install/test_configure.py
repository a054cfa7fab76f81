"""configure explains in one sentence why it cannot go on."""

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
        run("objcopy", "--redefine-sym=vgPlain_signame=renamed", "--redefine-sym=sanityCheckIRSB=also_renamed",
            folder / library, f"lib/valgrind/{library}")
    assert refusal(PKG_CONFIG_PATH=pretend_valgrind()).endswith("libraries lack: sanityCheckIRSB vgPlain_signame.")


def test_source_tree_that_is_none():
    assert "is not a Valgrind source tree" in refusal("--with-valgrind-source=.")
