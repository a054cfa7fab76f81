"""The heap among threads, stacks, processes, regions, dumps, pools and folding. All counts are by construction."""

import shutil

import pytest

from support import annotate, compile_program, ctrace, folded, report, totals
from tool.heap.heap_support import HERE, Heap, assert_heap, by_function, heap_of, record


@pytest.fixture(scope="module")
def scenes():
    return compile_program(HERE / "scenes.c", "-fno-builtin", "-static")


def merged_totals(*files):
    return heap_of(report(files[-1], "--inlines=no", *files[:-1])["totals"])


@pytest.mark.parametrize("options", [[], ["--separate-threads=yes"]], ids=["together", "separate"])
def test_threads(scenes, options):
    files = [file for file in record(*options, scenes, "threads").files if file.stat().st_size]
    assert len(files) == (5 if options else 1)
    # A block that outlives its thread is not temporary.
    assert_heap(files, {"first": Heap(4, 4000000, 4, 4000000), "second": Heap(8000, 128000, 8000),
                        "third": Heap(4, 20, 0, 0, 5)})
    assert by_function(files, cost="self")["worker"] == Heap(8000, 384000, 8000)
    if options:
        assert merged_totals(files[1], *files)[3:] == merged_totals(*files, *files)[3:] == merged_totals(*files)[3:]


def test_coroutines_and_handlers(scenes):
    result = record(scenes, "stacks")
    assert_heap(result.files, {"<coroutine>": Heap(2, 320, 0, 300, 20), "second": Heap(1, 4000, 1, 4000),
                               "<signal SIGUSR1>": Heap(1, 10, 0, 0, 10)})


def test_fork(scenes):
    parent, child = record("--collect-in=main", scenes, "forks").files
    assert heap_of(totals(parent)) == Heap(1, 1000, 0, 1000, 1000)
    assert heap_of(totals(child)) == Heap(2, 5070, 1, 5000, 70)
    for files in (parent, child), (child, parent):
        assert_heap(files, {"first": Heap(1, 1000, 0, 0, 1000), "second": Heap(1, 5000, 1, 5000), "third": Heap(1, 70)})
    assert "do not add up across processes" in annotate(parent, child).stdout


def test_late_start(scenes):
    result = record("--instr-atstart=no", scenes, "late_start")
    assert heap_of(totals(result.profile)) == Heap(2, 94, 0, 94, 94)
    assert "switched off while blocks were live" in annotate(result.profile).stdout


def test_regions(scenes):
    result = record("--toggle-collect=region", scenes, "regions")
    assert heap_of(totals(result.profile)) == Heap(6, 1046, 2, 500, 23)


def test_zero_forgets_earlier_blocks(scenes):
    assert heap_of(totals(record(scenes, "zeroes").profile)) == Heap(1, 40, 0, 40, 40)


def test_parts(scenes):
    result = ctrace("--collect-heap=yes", "--collect-in=main", scenes, "dumps")
    one, two, last = "ctrace.out.1", "ctrace.out.2", "ctrace.out"
    assert [heap_of(totals(file)) for file in (one, two, last)] == [
        Heap(1, 1000, 0, 1000, 1000), Heap(2, 5200, 1, 6000, 1200), Heap(1, 30, 0, 1200, 230)]
    assert " 4 6230 1 6000 230\n" in result.stderr

    shutil.copy(last, "again")
    annotate("--format=ctrace", "-o", "early", two, one)
    annotate("--format=ctrace", "-o", "all", one, last, two)
    annotate("--check", "early", "all")
    combined = record("--collect-in=main", "--combine-dumps=yes", scenes, "dumps", output="combined").files
    for files in [one, two, last], [last, two, one], [two, last, one], ["early", last], ["all"], combined:
        assert_heap(files, {"first": Heap(1, 1000, 0, 1000), "second": Heap(1, 5000, 1, 5000),
                            "third": Heap(2, 230, 0, 0, 230)})
        assert "PeakBytes are those of part 2" in " ".join(annotate(*files).stdout.split())
    assert heap_of(report(combined[0])["inputs"][0]["totals"]) == Heap(4, 6230, 1, 6000, 230)
    assert merged_totals("early") == Heap(3, 6200, 1, 6000, 1200)
    assert merged_totals(last, "again") == Heap(2, 60, 0, 1200, 230)


def test_pools(scenes):
    result = record("--collect-in=main", scenes, "pools")
    assert_heap(result.files, {"first": Heap(1, 100000), "from_pool": Heap(5, 178, 2, 151, 7)})
    assert "no block has" in result.stderr
    source = (HERE / "scenes.c").read_text().splitlines()
    lines = [source[line["line"] - 1].strip() for line in report(result.profile)["lines"] if line["self"]["PeakBytes"]]
    assert lines == ["CTRACE_POOL_ALLOC(&chunk, block, size);"]
    assert "Allocs" not in totals(ctrace(scenes, "pools").profile)


def test_misuse():
    result = record(compile_program(HERE / "misuse.c", "-O0", "-fno-builtin", "-w"))
    assert_heap(result.files, {"to_nothing": Heap(1, 40, 1), "jumped_out": Heap(2, 6, 0, 1, 1),
                               "bad_frees": Heap(3, 213, 0, 203, 203), "interrupted": Heap(1, 77, 0, 77, 77),
                               "handler": Heap(1, 9, 0, 9, 9)})


@pytest.mark.parametrize("options, arguments", [([], []), ([], ["dump"]), (["--separate-callers=2"], [])])
def test_folding(options, arguments):
    program = compile_program(HERE / "many_paths.c", "-O0", "-fno-builtin", "-static")
    result = record("--max-contexts=1000", *options, program, *arguments)
    assert report(result.profile)["folded"]["LeakBytes"] > 0

    def leaves(evens, odds, leaked_evens, leaked_odds, temporary):
        return Heap(evens + 2 * odds, 10 * evens + 101 * odds, odds + temporary, 10 * evens + 100 * odds,
                    10 * leaked_evens + 100 * leaked_odds)

    # Only the path of all lefts has no `right` on it, and only that of all rights, which is last, no `left`.
    assert_heap(result.files, {"even_leaf": leaves(2048, 0, 512, 0, 0), "odd_leaf": leaves(0, 2048, 0, 512, 1),
                               "descend": leaves(2048, 2048, 512, 512, 1), "right": leaves(2047, 2048, 511, 512, 1),
                               "left": leaves(2048, 2047, 512, 512, 0)})
    paths = folded(result.profile, show="LeakBytes")
    assert [count for path, count in paths.items() if path.endswith(";main;cheap;hoard")] == [1 << 20]
