"""What the page is given, read without a browser."""

from pathlib import Path

import pytest

from annotate.samples import page_data
from page_samples import write_deep, write_heap, write_part, write_script, write_suites
from support import annotate, compile_program, compile_text, ctrace

HERE = Path(__file__).parent


def gaps(*arguments):
    return [note for note in page_data(*arguments)["notes"] if "inlined" not in note]


@pytest.fixture(scope="module")
def counted():
    return compile_program(HERE / "../counted.S", "-nostdlib", "-static")


# By the comments in counted.S, outer has 14 of the 21 instructions, and napper begins after 5.
@pytest.mark.parametrize("options, expected", [
    ([], []),
    (["--collect-in=outer"],
     ["The costs leave out 7 instructions that ran while collection was off, as it is outside --collect-in."]),
    (["--zero-before=napper"], ["The costs leave out 5 instructions that ran before they were zeroed."]),
    (["--instr-atstart=no"], ["The profile is empty: nothing ran while collection was on.",
                              "Instrumentation was off for some of the run, and nothing was counted then."]),
])
def test_notes_say_what_was_not_recorded(counted, options, expected):
    assert gaps(ctrace(*options, counted).profile) == expected


@pytest.mark.parametrize("numbers, expected", [
    (range(1, 8), []),
    ((7, 1, 3), ["Parts 2, 4 to 6 of the run are missing here."]),
    ((1, 2), ["The run went on after the last part that is here."]),
])
def test_notes_name_missing_parts(numbers, expected):
    assert gaps(*(write_part(number, last=7) for number in numbers)) == expected


def test_zeroing_between_parts_is_noted_on_its_side_of_a_diff():
    Path("zeroed").write_text(Path(write_part(1, last=2)).read_text() +
                              Path(write_part(2, last=2, begin=1300, cost=700)).read_text())
    assert "Old profile: The costs leave out 300 instructions that ran before they were zeroed." in gaps(
        "--diff", "zeroed", write_part(1, last=1))


def test_a_forked_child_and_separate_threads_lack_nothing():
    program = compile_text("""#include <pthread.h>
        #include <sys/wait.h>
        #include <unistd.h>
        void *run(void *unused) { return unused; }
        int main(void) { pthread_t t; pthread_create(&t, 0, run, 0); pthread_join(t, 0); if (fork()) wait(0); }""")
    ctrace("--separate-threads=yes", program, output="forked.%p")
    files = [path for path in Path().glob("forked.*") if path.stat().st_size]
    assert len(files) == 3 and gaps(*files) == []


THREADS = """#include <pthread.h>
#include <stdlib.h>
void *t_spin(void *count) { for (volatile long i = 0; i < (long)count; i++) {} return 0; }
int main(int count, char **arguments) {
    for (long left = atol(arguments[1]); left--;) {
        pthread_t thread;
        pthread_create(&thread, 0, t_spin, (void *)(left ? 1L : 2000000L));
        pthread_join(thread, 0);
    }
}"""


def test_the_last_of_70_threads_can_be_chosen():
    data = page_data(ctrace(compile_text(THREADS), "69").profile)
    whole, *threads = data["scopes"]
    assert len(threads) == 64 and threads[-1]["thread"] == 70
    assert threads[-1]["totals"][0] > 0.96 * whole["totals"][0]
    assert any(note.startswith("Only the 64 busiest threads") for note in data["notes"])


def test_threads_that_share_a_tree_are_noted():
    data = page_data(ctrace("--max-contexts=500", compile_text(THREADS), "69").profile)
    assert [scope["thread"] for scope in data["scopes"]] == list(range(65))
    assert any("--separate-threads=yes" in note for note in data["notes"])


def test_the_peaks_of_two_runs_are_not_added():
    data = page_data(write_heap("first.out"), write_heap("second.out"))
    totals = dict(zip((event["name"] for event in data["events"]), data["scopes"][0]["totals"]))
    assert (totals["Ir"], totals["PeakBytes"], data["heap"]["peak"]) == (2000, 3 << 20, 3 << 20)
    assert any("do not add up" in note for note in data["notes"])


def test_python_modules_keep_their_names():
    data = page_data(write_script("script.out", "py::<module>:/src/app.py", "py::<module>:/src/util.py"))
    assert [entry["short"] for entry in data["functions"] if entry["kind"] == "program"] == 2 * ["<module>"]


def test_the_switch_is_left_out_where_the_command_line_has_chosen():
    profile = write_deep("deep.out")
    assert page_data(profile)["mine"] and not page_data("--mine", profile)["mine"]


def test_a_suites_page_has_the_gates_status():
    old, new = write_suites()
    index = Path(new, "benchmarks.index")
    index.write_text(index.read_text().replace('failure = "timed out"', 'profile = "3.ctrace"'))
    for limit, status in ("1%", 1), ("10%", 0):
        assert annotate("--format=html", "--diff", old, new, f"--fail-above={limit}", status=status).stdout.count(
            '<script id="data-') == 5
