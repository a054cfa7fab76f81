/* The tree's rules: folding loses nothing, cycles and deep recursion stay bounded, hot contexts get planes.
 */
#include "machine.h"

#include "model/fold.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    uint64_t calls, self, inclusive;
} Totals;

static Totals recorded(const Machine *machine, int function)
{
    const Tree *tree = &machine->recorder.tree;
    uint64_t *inclusive = fold_inclusive_costs(tree);
    ArcSums *live = NULL;
    for (uint32_t id = 1; id < tree->count; id++)
        if (tree->details[id].parent && tree_arc(tree, id)->edge->callee == machine->functions[function])
            fold_add_to_sums(tree, id, &inclusive[id], &live);
    fold_release_costs(tree, inclusive);

    Totals totals = {0};
    for (size_t id = 0; id < tree->code->edges.count; id++) {
        const Edge *edge = tree->code->edges.items[id];
        const ArcSums *sums = !edge                                          ? live
                              : edge->callee == machine->functions[function] ? edge->arc->folded
                                                                             : NULL;
        if (sums)
            totals = (Totals){totals.calls + sums->calls, totals.self + sums->costs[SUM_SELF],
                              totals.inclusive + sums->costs[SUM_OUTER_FUNCTION]};
    }
    return totals;
}

static uint64_t counted(const Machine *machine, int function)
{
    uint64_t count = 0;
    for (const CounterSet *set = &machine->functions[function]->node->shared; set; set = set->next)
        count += counter_set_count(set, 0);
    return count;
}

/* A random walk, with the true totals kept by brute force. */
static void test_totals_stay_exact(uint32_t limit, int deepest, int functions)
{
    Machine *machine = machine_start(limit, 8);
    Totals expected[MACHINE_FUNCTIONS] = {0};
    int path[1024] = {0}, depth = 0, open[MACHINE_FUNCTIONS] = {1};
    for (int step = 0; step < 100000; step++) {
        if (depth < deepest && (depth == 0 || rand() % 100 < 52)) {
            path[++depth] = rand() % functions;
            open[path[depth]]++;
            expected[path[depth]].calls++;
            machine_call(machine, path[depth], 1 + rand() % 2);
        } else {
            open[path[depth--]]--;
            machine_return(machine);
        }
        uint64_t cost = rand() % 50 ? 1 + rand() % 20 : 1 << 16;
        machine_run(machine, cost);
        expected[path[depth]].self += cost;
        for (int i = 0; i < functions; i++)
            expected[i].inclusive += open[i] ? cost : 0;
        assert(machine->recorder.tree.count <= limit || deepest > 100);
    }
    assert(machine->recorder.tree.folds > 3);
    for (int i = 0; i < functions; i++) {
        Totals got = recorded(machine, i);
        assert(memcmp(&got, &expected[i], sizeof got) == 0);
        assert(counted(machine, i) == expected[i].self);
    }
}

static void visit_cold_contexts(Machine *machine, int first_site, int count)
{
    for (int site = first_site; site < first_site + count; site++) {
        machine_call(machine, 1, site);
        machine_run(machine, 10);
        machine_return(machine);
    }
}

static void test_late_hot_context_stays(void)
{
    Machine *machine = machine_start(200, 8);
    visit_cold_contexts(machine, 10, 5000);
    for (int round = 0; round < 100; round++) {
        machine_call(machine, 2, 1);
        machine_run(machine, 100);
        machine_return(machine);
        visit_cold_contexts(machine, 10000 + 20 * round, 20);
    }
    machine_call(machine, 2, 1);
    assert(machine->recorder.top->context->self == 100 * 100);
}

static void test_tail_cycles_are_bounded(void)
{
    Machine *machine = machine_start(100000, 8);
    uint64_t calls[MACHINE_FUNCTIONS] = {[1] = 1};
    machine_call(machine, 1, 1);
    for (int step = 0; step < 200000; step++) {
        int next = 1 + rand() % (MACHINE_FUNCTIONS - 1);
        calls[next]++;
        machine_tail_call(machine, next);
        assert(machine->recorder.top - machine->recorder.stack->frames <= 2 * MACHINE_FUNCTIONS);
    }
    assert(machine->recorder.tree.count <= 2 * MACHINE_FUNCTIONS * MACHINE_FUNCTIONS);
    for (int i = 1; i < MACHINE_FUNCTIONS; i++)
        assert(recorded(machine, i).calls == calls[i]);
    machine_return(machine);
    assert(strcmp(machine_path(machine), "a") == 0);
}

static void test_recursion_shows_128_levels(void)
{
    Machine *machine = machine_start(100000, 8);
    for (size_t level = 1; level <= 10000; level++) {
        machine_call(machine, 1, 1);
        assert(strlen(machine_path(machine)) == 1 + 2 * (level < 128 ? level : 128));
    }
    assert(recorded(machine, 1).calls == 10000);
}

/* More hot contexts than planes: the unused ones give theirs up, and keep what they had counted. */
static void test_hot_contexts_get_planes(void)
{
    enum { CONTEXTS = 200, WARM_UP = 1 << 20, WORK = 1000 };
    Machine *machine = machine_start(100000, 8);
    const Tree *tree = &machine->recorder.tree;
    uint32_t ids[CONTEXTS];
    for (int i = 0; i < CONTEXTS; i++) {
        machine_call(machine, 1, 1 + i);
        machine_run(machine, WARM_UP);
        machine_run(machine, WORK);
        ids[i] = tree_id(tree, machine->recorder.top->context);
        machine_return(machine);
    }
    for (int i = 0; i < CONTEXTS; i++)
        assert(counter_set_count(table_get(&tree->sets, ids[i], 0), 0) == (i < 4 ? WARM_UP + WORK : WORK));
    assert(counted(machine, 1) == (uint64_t)CONTEXTS * (WARM_UP + WORK));
}

int main(void)
{
    test_totals_stay_exact(500, 12, MACHINE_FUNCTIONS);
    test_totals_stay_exact(3000, 1000, 3);
    test_late_hot_context_stays();
    test_tail_cycles_are_bounded();
    test_recursion_shows_128_levels();
    test_hot_contexts_get_planes();
    return 0;
}
