/* The cache and branch models: against a plain list-based cache on random accesses, and on cases worked out
 * by hand from their definitions. */
#include "model/simulate/line_use.h"
#include "model/simulate/predictor.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

/* The reference: every resident line of the cache in one list, the most recent last. */
typedef struct {
    Geometry geometry;
    struct {
        uint64_t line;
        bool dirty;
    } items[4096];
    size_t count;
} Reference;

static Outcome reference_line(Reference *cache, uint64_t line, bool writes)
{
    uint32_t sets = geometry_ways(cache->geometry) / cache->geometry.associativity, in_set = 0;
    size_t leaving = cache->count;
    bool found = false;
    for (size_t i = cache->count; i-- > 0 && !found;) {
        found = cache->items[i].line == line;
        if (cache->items[i].line % sets == line % sets &&
            (++in_set == cache->geometry.associativity || found))
            leaving = i;
    }
    bool was_dirty = leaving < cache->count && cache->items[leaving].dirty;
    if (leaving < cache->count)
        memmove(&cache->items[leaving], &cache->items[leaving + 1],
                (--cache->count - leaving) * sizeof *cache->items);
    cache->items[cache->count].line = line;
    cache->items[cache->count++].dirty = writes || (found && was_dirty);
    return found ? OUTCOME_HIT : was_dirty ? OUTCOME_DIRTY_MISS : OUTCOME_LAST_MISS;
}

static Outcome reference_access(Reference *cache, uint64_t address, uint32_t size, bool writes)
{
    Outcome worst = OUTCOME_HIT;
    uint32_t line_size = cache->geometry.line_size;
    for (uint64_t line = address / line_size; line <= (address + size - 1) / line_size; line++) {
        Outcome outcome = reference_line(cache, line, writes);
        worst = outcome > worst ? outcome : worst;
    }
    return worst;
}

static Hierarchy hierarchy;
static size_t guessed;

/* As the tape does it: by the hint if that is right. */
static Outcome simulate(AccessKind kind, uint64_t address, uint32_t size)
{
    uint64_t key = hierarchy_key(kind, address);
    uint32_t way;
    if (hierarchy_guess(&hierarchy, hierarchy.data.lines, hierarchy.data.line_shift, key,
                        hierarchy_reach(&hierarchy, kind, size), &way)) {
        hierarchy.data.stamps[way] = ++hierarchy.clock;
        guessed++;
        return OUTCOME_HIT;
    }
    return hierarchy_finish(&hierarchy, kind, address, size,
                            hierarchy_misses_first(&hierarchy, kind == ACCESS_FETCH, key, size));
}

static void compare_with_reference(HierarchyOptions options, bool expect_guesses)
{
    static Reference instructions, data, last;
    size_t seen[OUTCOME_DIRTY_MISS + 1] = {0};
    hierarchy_init(&hierarchy, &options);
    guessed = 0;
    for (int i = 0; i < 40000; i++) {
        if (i % 20000 == 0) {
            hierarchy_clear(&hierarchy);
            instructions = (Reference){.geometry = options.instructions};
            data = (Reference){.geometry = options.data};
            last = (Reference){.geometry = options.last};
        }
        /* Code and data overlap, and the places are far enough apart to share hints. */
        AccessKind kind = rand() % 3;
        uint64_t address =
            (1 + rand() % 3) * (uint64_t)HINT_COUNT * 128 + rand() % (rand() % 4 ? 600 : 12000);
        address += rand() % 16 ? 0 : (uint64_t)1 << 40;
        uint32_t size = 1 + rand() % 32;
        bool dirties = kind == ACCESS_WRITE && options.write_back;

        bool missed = reference_access(kind == ACCESS_FETCH ? &instructions : &data, address, size, false);
        Outcome below = missed || dirties ? reference_access(&last, address, size, dirties) : OUTCOME_HIT;
        Outcome expected = !missed ? OUTCOME_HIT : below ? below : OUTCOME_FIRST_MISS;
        assert(simulate(kind, address, size) == expected);
        seen[expected]++;
    }
    assert(seen[OUTCOME_HIT] && seen[OUTCOME_FIRST_MISS] && seen[OUTCOME_LAST_MISS]);
    assert(!!seen[OUTCOME_DIRTY_MISS] == options.write_back && !!guessed == expect_guesses);
}

static void test_geometry(void)
{
    assert(!geometry_fault((Geometry){49152, 12, 64}));
    assert(geometry_fault((Geometry){49152, 8, 64}) && geometry_fault((Geometry){128, 4, 64}));
    assert(geometry_fault((Geometry){64, 1, 64}) && geometry_fault((Geometry){1024, 1, 8}));
    assert(geometry_fault((Geometry){1024, 0, 64}) && geometry_fault((Geometry){1024, 1U << 26, 64}));

    /* 12,288 sets become 8,192 of 16 * 1.5 ways; 81,920 become 65,536 of 11 * 1.25, rounded. */
    Geometry same_size = geometry_rounded((Geometry){12 << 20, 16, 64});
    assert(same_size.size == 12 << 20 && same_size.associativity == 24);
    Geometry larger = geometry_rounded((Geometry){55 << 20, 11, 64});
    assert(larger.size == 56 << 20 && larger.associativity == 14);
}

static const HierarchyOptions usual = {{32768, 8, 64}, {32768, 8, 64}, {1 << 20, 8, 64}, false, false};

static size_t last_misses(uint64_t start, int64_t step, size_t count)
{
    size_t misses = 0;
    for (size_t i = 0; i < count; i++)
        misses += simulate(ACCESS_READ, start + i * step, 1) == OUTCOME_LAST_MISS;
    return misses;
}

static void test_prefetch(void)
{
    HierarchyOptions options = usual;
    options.prefetch = true;
    hierarchy_init(&hierarchy, &options);
    assert(last_misses(0x100000, 64, 64) == 7);
    assert(last_misses(0x200000 + 63 * 64, -64, 64) == 7);
    assert(last_misses(0x300000, 128, 32) == 32);
    /* On a new page the stream starts again: five lines are there, and two more miss. */
    assert(last_misses(0x400000, 64, 128) == 7 + 2);
}

static uint64_t judged[3][LEVELS][2];

static void judge(void *owner, const Loader *loader, int level, uint32_t access_cost, uint32_t spatial_loss)
{
    (void)owner;
    judged[loader->context][level][0] += access_cost;
    judged[loader->context][level][1] += spatial_loss;
}

static void test_line_use(void)
{
    hierarchy_init(&hierarchy, &(HierarchyOptions){{128, 1, 64}, {128, 1, 64}, {4096, 4, 64}, false, false});
    static LineUse use = {.judge = judge};
    line_use_init(&use, &hierarchy);
    const Loader first = {.context = 1}, second = {.context = 2};
    assert(line_use_access(&use, ACCESS_READ, 0x1000, 8, &first) == OUTCOME_LAST_MISS);
    assert(line_use_access(&use, ACCESS_WRITE, 0x1020, 3, &second) == OUTCOME_HIT);
    assert(line_use_access(&use, ACCESS_READ, 0x1080, 64, &second) == OUTCOME_LAST_MISS);
    /* Two accesses, and 8 + 4 bytes since use is marked in pairs. */
    assert(judged[1][LEVEL_FIRST][0] == 500 && judged[1][LEVEL_FIRST][1] == 52 && !judged[1][LEVEL_LAST][0]);

    assert(line_use_access(&use, ACCESS_READ, 0x1010, 2, &second) == OUTCOME_FIRST_MISS);
    for (int twice = 0; twice < 2; twice++) {
        line_use_settle(&use);
        assert(judged[1][LEVEL_LAST][0] == 333 && judged[1][LEVEL_LAST][1] == 50);
        assert(judged[2][LEVEL_FIRST][0] == 2000 && judged[2][LEVEL_FIRST][1] == 62);
        assert(judged[2][LEVEL_LAST][0] == 1000 && judged[2][LEVEL_LAST][1] == 0);
    }
}

static void test_predictor(void)
{
    static Predictor predictor;
    int wrong = 0;
    /* Seven counters while the history fills, then two steps for the one that it settles on. */
    for (int i = 0; i < 100; i++)
        wrong += predictor_misses_direction(&predictor, 1, true);
    assert(wrong == 7 + 2);
    for (int i = 0; i < 1000; i++)
        assert(!predictor_misses_direction(&predictor, 2, i % 5) || i < 50);

    assert(predictor_misses_target(&predictor, 3, 0x100) && !predictor_misses_target(&predictor, 3, 0x100));
    assert(predictor_misses_target(&predictor, 4, 0x200) && !predictor_misses_target(&predictor, 3, 0x100));
    assert(predictor_misses_target(&predictor, 3 + 512, 0x200) &&
           predictor_misses_target(&predictor, 3, 0x100));
}

int main(void)
{
    for (int write_back = 0; write_back < 2; write_back++) {
        compare_with_reference(
            (HierarchyOptions){{2048, 8, 64}, {4096, 8, 64}, {16384, 16, 64}, write_back, false}, true);
        compare_with_reference(
            (HierarchyOptions){{1024, 1, 32}, {1536, 3, 128}, {8192, 1, 64}, write_back, false}, true);
        compare_with_reference(
            (HierarchyOptions){{512, 8, 64}, {1024, 2, 64}, {12288, 12, 32}, write_back, false}, true);
        compare_with_reference(
            (HierarchyOptions){{1024, 2, 64}, {512, 8, 64}, {8192, 2, 256}, write_back, false}, false);
    }
    test_geometry();
    test_prefetch();
    test_line_use();
    test_predictor();
    return 0;
}
