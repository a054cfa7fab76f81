"""Installs from the tarball as an ordinary user, and from the Debian package, and runs what was installed.

Nothing here writes to the system. in-fresh-debian does that, in a root of its own.
"""

import os
import shutil
import tempfile
from pathlib import Path

import pytest

from support import BUILD, ROOT, TOOL_DIR, run, totals

pytestmark = pytest.mark.heavy

AS_USER = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"] if os.geteuid() == 0 else []


@pytest.fixture(scope="module")
def home():
    """A folder that the ordinary user can write to, with the tarball built in `source tree`."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o777)
        run("flock", BUILD / "lock", "make", "-C", BUILD / "obj", "dist")
        shutil.move(next(BUILD.glob("obj/ctrace-*.tar.gz")), folder / "release.tar.gz")
        as_user(folder, "mkdir", "source tree")
        as_user(folder / "source tree", "tar", "xf", "../release.tar.gz", "--strip-components=1")
        as_user(folder / "source tree", "./configure", "CFLAGS=-O0")
        make(folder, "-j2", "TOOL_CFLAGS=-O1")
        yield folder


def as_user(folder, *command, **options):
    return run(*AS_USER, *command, cwd=folder, env={"HOME": folder, "PATH": "/usr/bin:/bin"}, **options)


def make(home, *arguments):
    as_user(home / "source tree", "make", *arguments)


def files_under(folder):
    return {path for path in Path(folder).rglob("*") if path.is_symlink() or path.is_file()}


@pytest.mark.parametrize("name", ["plain", "with a space", "with&sign"])
def test_own_prefix(home, name):
    prefix = home / name
    make(home, "install", f"prefix={prefix}")
    # The child is traced too, so Valgrind must find the tool a second time.
    result = as_user(home, prefix / "bin/ctrace", "-q", "--trace-children=yes", f"--ctrace-out-file={name}.%p",
                     "sh", "-c", "/bin/echo hello; :")
    assert (result.stdout, result.stderr) == ("hello\n", "")
    profiles = list(home.glob(f"{name}.*"))
    assert any("cmd:  /bin/echo hello" in profile.read_text() for profile in profiles)
    as_user(home, prefix / "bin/ctrace_annotate", "--check", *profiles)

    harness = as_user(home, prefix / "bin/ctrace", "--as-callgrind", "true", status=2 if " " in name else 0)
    assert ("Valgrind allows no space" in harness.stderr) == (" " in name)

    make(home, "uninstall", f"prefix={prefix}")
    assert not files_under(prefix)


def test_a_broken_tool_is_not_installed(home):
    """Callgrind stands in for it: that runs the program, but takes none of ctrace's own options."""
    tool = home / "source tree/ctrace-amd64-linux"
    working = tool.read_bytes()
    try:
        tool.write_bytes((TOOL_DIR / "callgrind-amd64-linux").read_bytes())
        result = as_user(tool.parent, "make", "install", f"prefix={home}/broken", status=2)
        assert "self-test: ctrace-amd64-linux failed" in result.stderr and not (home / "broken").exists()
    finally:
        tool.write_bytes(working)


def test_nothing_is_written_outside_a_chosen_prefix(home):
    stage = home / "chosen stage"
    make(home, "install", "prefix=/opt/chosen", f"DESTDIR={stage}")
    assert files_under(stage) == files_under(stage / "opt/chosen") != set()


def test_default_prefix_adds_the_tool_to_valgrind(home):
    stage = home / "default stage"
    make(home, "install", f"DESTDIR={stage}")
    links = files_under(stage) - files_under(stage / "usr/local")
    assert links
    for link in links:
        assert (Path("/", link.parent.relative_to(stage)) / link.name.replace("ctrace", "none")).exists()
        assert link.readlink() == Path("/usr/local/libexec/ctrace", link.name)
        assert os.access(f"{stage}{link.readlink()}", os.X_OK)
    assert str(stage) not in (stage / "usr/local/bin/ctrace").read_text()
    make(home, "uninstall", f"DESTDIR={stage}")
    assert not files_under(stage)


def test_tarball_has_every_tracked_file(home):
    tracked = run("git", "ls-files", cwd=ROOT).stdout.splitlines()
    assert {name for name in tracked if not (home / "source tree" / name).exists()} == {".gitignore"}


def test_debian_package():
    package = run(ROOT / "packaging/make-deb", ".").stdout.strip()
    depends = run("dpkg-deb", "--field", package, "Depends").stdout
    assert all(name in depends for name in ("valgrind (>=", "libglib2.0", "libdw1", "libjson-c"))
    run("apt-get", "--simulate", "install", package)

    run("dpkg-deb", "--extract", package, "root")
    usr = Path("root/usr").absolute()
    for name in ("bin/ctrace", "include/ctrace.h", "share/man/man1/ctrace.1.gz",
                 "share/bash-completion/completions/ctrace", "share/doc/ctrace/copyright",
                 "share/doc/ctrace/report.png"):
        assert (usr / name).is_file()
    assert list(usr.glob("lib*/**/valgrind/ctrace-*-linux"))
    run("valgrind", "--tool=ctrace", "--ctrace-out-file=out", "true", env={"VALGRIND_LIB": usr / "libexec/ctrace"})
    assert totals("out")["Ir"] > 0
    run(usr / "bin/ctrace_annotate", "--check", "out")
