#include "model/code.h"

Function *code_add_function(Code *code, FunctionKind kind, const char *name)
{
    Function *function = memory_keep(sizeof *function);
    function->id = code->functions.count;
    function->kind = kind;
    function->name = name;
    function->recursions = 1;
    array_push(&code->functions, function);
    return function;
}

static uint32_t *pair_count(Code *code, uint64_t pair)
{
    uint32_t *count = table_get(&code->pairs, pair, 0);
    if (!count) {
        count = memory_keep(sizeof *count);
        table_put(&code->pairs, pair, 0, count);
    }
    return count;
}

Edge *code_edge(Code *code, Function *caller, ObjectOffset site, Function *callee, uint32_t flags)
{
    uint64_t pair = (uint64_t)(caller ? caller->id + 1 : 0) << 32 | callee->id;
    uint64_t place = (uint64_t)site.value << 2 | flags;
    Edge *edge = table_get(&code->edge_index, pair, place);
    if (edge)
        return edge;

    REQUIRE(!caller || caller->kind != FUNCTION_LABEL);
    if (code->edges.count == 0)
        array_push(&code->edges, NULL);
    if (code->edges.count == MAX_EDGES)
        host_fail("the program has more than 16,777,215 distinct pairs of call site and callee");
    edge = memory_keep(sizeof *edge);
    *edge = (Edge){.id = code->edges.count,
                   .pair_on_path = pair_count(code, pair),
                   .caller = caller,
                   .callee = callee,
                   .site = site,
                   .flags = flags};
    array_push(&code->edges, edge);
    table_put(&code->edge_index, pair, place, edge);
    return edge;
}
