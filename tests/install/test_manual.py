"""--help, the manual pages, the Markdown manual and bash completion stay in step."""

import re
from pathlib import Path

import pytest

from support import PREFIX, ROOT, VALGRIND, run

COMMANDS = ["ctrace", "ctrace_annotate", "ctrace_bench", "ctrace_control"]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("docs/man/*.in")])
OPTION = r"(?<![\w-])--[A-Za-z][A-Za-z0-9]*(?:-[A-Za-z0-9]+)*"


def help_of(command):
    return run(PREFIX / "bin" / command, "--help").stdout


def declared_options(text):
    return set(re.findall(rf"^ {{1,8}}(?:-\S+(?: [A-Z]+)?,? )?({OPTION})", text, re.MULTILINE))


def mentioned_options(page):
    """Those in a command line of ours, and those that stand alone in backquotes."""
    text = page.read_text().replace("\\\n", " ").replace("\\-", "-")
    ours = r"(?:\bctrace(?:_annotate|_bench|_control)?|ct-in-place|valgrind) +(?=-)((?:(?! \| |&&|#)[^`\n])*)"
    phrases = re.findall(ours, text) + re.findall(r"(?:^|[\s(])`(--[^`]*)`", text)
    return {option for phrase in phrases for option in re.findall(OPTION + r"(?![\w*-])", phrase)}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_manual_names_only_real_options(page, real_options):
    assert {option for option in mentioned_options(page) if option.rstrip("0123456789") not in real_options
            and option not in real_options} == set()


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    links = [(page, *link) for page in PAGES for link in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", page.read_text())]
    assert len(links) > 20
    for page, path, anchor in links:
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{page.name}: {path}#{anchor}"


@pytest.fixture(scope="module")
def real_options():
    texts = [*map(help_of, COMMANDS), run(VALGRIND, "--tool=none", "--help-debug").stdout,
             *(run(ROOT / script, "--help").stdout for script in ("configure", "ct-in-place", "tests/run", "perf/run"))]
    return set(re.findall(OPTION, "\n".join(texts)))


@pytest.mark.heavy
@pytest.mark.parametrize("command", COMMANDS)
def test_manual_page_has_every_option_and_its_text(command):
    page = run("man", "--warnings", "--nh", "--nj", "-l", PREFIX / f"share/man/man1/{command}.1",
               env={"MANWIDTH": 2000, "LC_ALL": "C"})
    assert page.stderr == ""
    options = declared_options(help_of(command))
    assert len(options) > 5 and declared_options(page.stdout) >= options
    for line in help_of(command).splitlines():
        if line.lstrip().startswith("-"):
            assert " ".join(line.split()) in " ".join(page.stdout.split())


def complete(line):
    """What bash offers at the end of this line."""
    script = f"""
        source /usr/share/bash-completion/bash_completion
        source "{PREFIX}/share/bash-completion/completions/$1"
        compopt() {{ :; }}
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMP_POINT=${{#COMP_LINE}}
        "$(complete -p "$1" | cut -d' ' -f3)" "$1"
        printf '%s\\n' "${{COMPREPLY[@]}}"
    """
    words = re.findall(r"=|[^ =]+|(?<= )$", line)
    return set(run("bash", "-c", script, "-", *words,
                   env={"COMP_LINE": line, "PATH": f"{PREFIX}/bin:/usr/bin:/bin"}).stdout.split())


@pytest.mark.heavy
@pytest.mark.parametrize("command", COMMANDS)
def test_completion_offers_every_option(command):
    assert {word.rstrip("=") for word in complete(f"{command} --")} == declared_options(help_of(command))


@pytest.mark.heavy
@pytest.mark.parametrize("line, offers", [
    ("ctrace --cache-s", {"--cache-sim="}),
    ("ctrace --cache-sim=", {"no", "yes"}),
    ("ctrace --cache-sim=yes ctrace_c", {"ctrace_control"}),
    ("ctrace --cache-sim=yes ctrace_annotate --chec", {"--check"}),
    ("ctrace_annotate --format=fol", {"folded"}),
    ("ctrace_annotate --view=t", {"top-down", "threads"}),
    ("ctrace_annotate my", {"my.profile"}),
    ("ctrace_bench --crit", {"--criterion="}),
    ("ctrace_bench --format=", {"text", "markdown", "json"}),
    ("ctrace_control --instr=o", {"on", "off"}),
])
def test_completion(line, offers):
    Path("my.profile").touch()
    assert complete(line) == offers
