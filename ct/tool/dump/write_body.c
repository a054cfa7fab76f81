/* Each node's counters and arcs become rows, one per position and event. Sorted, the rows of one position
 * follow each other and make one line.
 *
 * With --skip-plt=no, a call through a stub is split in two around a node NAME@plt that is made up here. */
#include "tool/dump/write_body.h"

#include "tool/code/objects.h"
#include "tool/run/options.h"
#include "tool/run/state.h"
#include "tool/simulate/simulation.h"

#include "pub_tool_libcfile.h"

#include "model/fold.h"

typedef struct {
    uintptr_t offset;
    SourceLine line;
} Position;

typedef struct {
    Position position;
    Node *callee; /* NULL for self cost */
    uint32_t event;
    uint64_t calls, cost;
} Row;

typedef ARRAY(Row) Rows;

typedef struct {
    Node node;
    Function function;
    Rows rows;
} StubNode;

typedef struct {
    Output *out;
    uint32_t serial;
    Rows rows;
    ARRAY(StubNode *) stubs; /* those that have rows */
    bool *needs_object; /* by the id of a node that was there before the part: it is a root with a namesake */
    uint32_t node_end;
    const Object *object;
    uint32_t function_file, file;
    Position last;
    bool has_object, has_file, has_last;
    DumpId unknown_object, unknown_file;
} Body;

static Position position_of(uintptr_t offset, SourceLine line)
{
    return (Position){options.dump_instr ? offset : 0, {line.file, options.dump_line ? line.line : 0}};
}

static Position entry_of(const Function *function)
{
    return position_of(function->offset.value, function->line);
}

static Position site_of(const Edge *edge)
{
    return edge->site.value ? position_of(edge->site.value, edge->line) : entry_of(edge->caller);
}

static Int compare_places(const Row *a, const Row *b)
{
#define COMPARE(left, right)                                                                                 \
    if ((left) != (right))                                                                                   \
    return (left) < (right) ? -1 : 1
    COMPARE(a->position.offset, b->position.offset);
    COMPARE(a->position.line.file, b->position.line.file);
    COMPARE(a->position.line.line, b->position.line.line);
    COMPARE(a->callee ? a->callee->id : 0, b->callee ? b->callee->id : 0);
#undef COMPARE
    return 0;
}

static Int compare_rows(const void *a, const void *b)
{
    return compare_places(a, b);
}

static inline void add_row(Rows *rows, Row row)
{
    Row *last = rows->count ? &rows->items[rows->count - 1] : NULL;
    if (last && last->event == row.event && compare_places(last, &row) == 0) {
        last->calls += row.calls;
        last->cost += row.cost;
    } else if (row.calls || row.cost) {
        array_push(rows, row);
    }
}

/* Whether the name must be written, after the number that stands for it if names are compressed. */
static bool write_key(Body *body, const char *key, uint32_t number, DumpId *defined)
{
    output_string(body->out, key);
    if (!options.compress_strings)
        return true;
    output_number(body->out, '(', number);
    output_char(body->out, ')');
    if (defined->part == body->serial)
        return false;
    defined->part = body->serial;
    output_char(body->out, ' ');
    return true;
}

static void write_object(Body *body, const char *key, Object *object)
{
    if (write_key(body, key, object ? object->id + 1 : 1, object ? &object->dump : &body->unknown_object))
        output_name(body->out, object ? object->path : "???");
    output_char(body->out, '\n');
}

static void write_file(Body *body, const char *key, uint32_t number)
{
    SourceFile *file = number ? objects_source_file(number) : NULL;
    if (write_key(body, key, number + 1, file ? &file->dump : &body->unknown_file))
        output_name(body->out, file ? file->path : "???");
    output_char(body->out, '\n');
}

static void write_node_name(Body *body, const char *key, Node *node)
{
    if (write_key(body, key, node->id, &node->dump)) {
        output_name(body->out, node->function->name);
        if (node->id < body->node_end && body->needs_object[node->id]) {
            output_char(body->out, '@');
            output_name(body->out, VG_(basename)(node->function->object->path));
        }
        if (node->level > 1)
            output_number(body->out, '\'', node->level);
        for (const CallerChain *chain = node->callers; chain; chain = chain->rest) {
            output_char(body->out, '\'');
            output_name(body->out, chain->function->name);
        }
    }
    output_char(body->out, '\n');
}

static void write_subposition(Output *out, uint64_t value, uint64_t last, bool relative, bool hexadecimal)
{
    enum { FARTHEST = 100 };
    if (relative && value == last) {
        output_char(out, '*');
    } else if (relative && value - last + FARTHEST < 2 * FARTHEST) {
        output_number(out, value > last ? '+' : '-', value > last ? value - last : last - value);
    } else if (hexadecimal) {
        output_char(out, '0');
        output_hex(out, 'x', value);
    } else {
        output_number(out, 0, value);
    }
}

static void write_position(Body *body, Position position, bool relative)
{
    if (options.dump_instr)
        write_subposition(body->out, position.offset, body->last.offset, relative, true);
    if (options.dump_instr && options.dump_line)
        output_char(body->out, ' ');
    if (options.dump_line)
        write_subposition(body->out, position.line.line, body->last.line.line, relative, false);
}

static void switch_file(Body *body, uint32_t file)
{
    if (file != body->file)
        write_file(body, file == body->function_file ? "fe=" : "fi=", file);
    body->file = file;
}

/* Conditional jumps are written as Callgrind writes them, `taken/executed`, which is what viewers read. */
static void write_jump(Body *body, const Jump *jump)
{
    Position from = position_of(jump->probe->offset.value, jump->line);
    Position to = position_of(jump->target.value, jump->target_line);
    if (jump->target_function != jump->probe->function || !jump->taken)
        return;
    switch_file(body, from.line.file);
    if (to.line.file != body->file)
        write_file(body, "jfi=", to.line.file);
    bool conditional = jump->probe->kind == PROBE_JUMP_IF;
    output_string(body->out, conditional ? "jcnd" : "jump");
    output_number(body->out, '=', jump->taken);
    if (conditional)
        output_number(body->out, '/', jump->executed);
    output_char(body->out, ' ');
    write_position(body, to, false);
    output_char(body->out, '\n');
    write_position(body, from, false);
    output_char(body->out, '\n');
}

static void write_line(Body *body, const Row *row, uint64_t calls, const uint64_t *costs)
{
    switch_file(body, row->position.line.file);
    if (row->callee) {
        Function *callee = row->callee->function;
        if (callee->object != body->object)
            write_object(body, "cob=", callee->object);
        if (callee->line.file != body->file || callee->line.file != body->function_file)
            write_file(body, "cfi=", callee->line.file);
        write_node_name(body, "cfn=", row->callee);
        output_string(body->out, "calls");
        /* A call that was open before the part began. With a count of 0, readers take it for self cost. */
        output_number(body->out, '=', calls ? calls : 1);
        output_char(body->out, ' ');
        write_position(body, entry_of(callee), false);
        output_char(body->out, '\n');
    }
    write_position(body, row->position, options.compress_positions && body->has_last);
    body->last = row->position;
    body->has_last = true;
    output_costs(body->out, costs, recorder.tree.event_count);
    output_char(body->out, '\n');
}

static void write_node(Body *body, Node *node, Rows *rows)
{
    if (!rows->count)
        return;
    Function *function = node->function;
    output_char(body->out, '\n');
    if (!body->has_object || function->object != body->object)
        write_object(body, "ob=", function->object);
    if (!body->has_file || function->line.file != body->function_file || function->line.file != body->file)
        write_file(body, "fl=", function->line.file);
    write_node_name(body, "fn=", node);
    body->object = function->object;
    body->function_file = body->file = function->line.file;
    body->has_object = body->has_file = true;
    body->has_last = false;

    VG_(ssort)(rows->items, rows->count, sizeof(Row), compare_rows);
    for (const Row *row = rows->items, *end = row + rows->count; row < end;) {
        uint64_t calls = 0, costs[MAX_EVENTS];
        for (uint32_t event = 0; event < recorder.tree.event_count; event++)
            costs[event] = 0;
        const Row *first = row;
        for (; row < end && compare_places(first, row) == 0; row++) {
            calls += row->calls;
            costs[row->event] += row->cost;
        }
        write_line(body, first, calls, costs);
    }
    rows->count = 0;
    for (const Jump *jump = simulation_jumps(node); jump; jump = jump->next)
        write_jump(body, jump);
}

static StubNode *stub_node(Body *body, const Edge *edge)
{
    static Table all;
    Object *object = edge->caller->object;
    StubNode *stub = table_get(&all, object->id, edge->callee->id);
    if (!stub) {
        stub = memory_keep(sizeof *stub);
        bool reached_callee = edge->callee->kind != FUNCTION_STUB;
        stub->function =
            (Function){.name = reached_callee ? core_format("%s@plt", edge->callee->name) : ".plt",
                       .object = object,
                       .offset = (object->stubs ? object->stubs : edge->caller)->offset};
        stub->node = (Node){.id = shape_new_id(&recorder.shape), .function = &stub->function, .level = 1};
        table_put(&all, object->id, edge->callee->id, stub);
    }
    if (!stub->rows.count)
        array_push(&body->stubs, stub);
    return stub;
}

static void add_counter_rows(Body *body, const Counter *counter, uint64_t count)
{
    for (const Term *term = counter->terms; term < counter->terms + counter->term_count; term++) {
        Row row = {position_of(counter->start.value + term->distance, term->line), NULL, term->event, 0,
                   count};
        if (counter->stub_edge && !options.skip_plt) {
            StubNode *stub = stub_node(body, counter->stub_edge);
            add_row(&stub->rows, (Row){entry_of(&stub->function), NULL, term->event, 0, count});
            if (counter->stub_edge->callee->kind == FUNCTION_STUB)
                continue;
            row.callee = &stub->node;
        }
        add_row(&body->rows, row);
    }
}

static uint64_t arc_sum(const Arc *arc, SumKind kind, uint32_t event)
{
    size_t at = kind * recorder.tree.event_count + event;
    return (arc->total ? arc->total->costs[at] : 0) + (arc->folded ? arc->folded->costs[at] : 0);
}

static uint64_t arc_calls(const Arc *arc)
{
    return (arc->total ? arc->total->calls : 0) + (arc->folded ? arc->folded->calls : 0);
}

static void add_arc_rows(Body *body, const Arc *arc)
{
    bool hidden = arc->callee->hidden;
    if (!arc->caller || (arc_is_label(arc) && !hidden))
        return;
    for (uint32_t event = 0; event < recorder.tree.event_count; event++) {
        Row row = {site_of(arc->site), .event = event,
                   .cost = arc_sum(arc, hidden ? SUM_SELF : SUM_OUTER_NODE, event)};
        if (!hidden) {
            row.callee = arc->callee;
            row.calls = event ? 0 : arc_calls(arc);
        }
        if (!hidden && !options.skip_plt && arc->edge->through_stub && arc->edge == arc->site &&
            (row.calls || row.cost)) {
            StubNode *stub = stub_node(body, arc->edge);
            add_row(&stub->rows, (Row){entry_of(&stub->function), row.callee, event, row.calls, row.cost});
            row.callee = &stub->node;
        }
        add_row(&body->rows, row);
    }
}

static void gather_rows(Body *body, Node *node)
{
    for (size_t i = 0; !node->hidden && i < node->function->counters.count; i++) {
        uint64_t count = 0;
        for (const CounterSet *set = &node->shared; set; set = set->next)
            count += counter_set_count(set, i);
        if (count)
            add_counter_rows(body, node->function->counters.items[i], count);
    }
    for (size_t i = 0; !node->hidden && i < node->single_counts.count; i++)
        add_counter_rows(body, node->single_counts.items[i].counter, node->single_counts.items[i].count);
    for (Arc *arc = node->arcs; arc; arc = arc->next) {
        if (arc->total || arc->folded)
            add_arc_rows(body, arc);
        host_release(arc->total);
        arc->total = NULL;
    }
}

static bool has_namesake(const NodeGroup *group, const Node *node)
{
    for (size_t i = 0; i < group->nodes.count; i++) {
        const Node *other = group->nodes.items[i];
        if (other != node && other->level == node->level && other->callers == node->callers &&
            other->function->line.file == node->function->line.file &&
            VG_STREQ(other->function->name, node->function->name))
            return true;
    }
    return false;
}

/* Makes sure that viewers find the roots: see FORMAT_ROOT_CALLER. */
static void write_roots(Body *body, const NodeGroup *group)
{
    static Function function = {.name = FORMAT_ROOT_CALLER};
    static Node caller = {.function = &function, .level = 1};
    ARRAY(const Arc *) roots = {0};
    bool *is_called = host_allocate(body->node_end);
    for (size_t i = 0; i < group->nodes.count; i++)
        for (const Arc *arc = group->nodes.items[i]->arcs; arc; arc = arc->next) {
            if ((!arc->total && !arc->folded) || arc_is_label(arc) || arc->callee->hidden)
                continue;
            if (arc->caller)
                is_called[arc->callee->id] = true;
            else
                array_push(&roots, arc);
        }
    for (size_t i = 0; i < roots.count; i++) {
        const Arc *arc = roots.items[i];
        Node *root = arc->callee;
        body->needs_object[root->id] = root->function->object && has_namesake(group, root);
        for (uint32_t event = 0; is_called[root->id] && event < recorder.tree.event_count; event++)
            add_row(&body->rows, (Row){entry_of(&function), root, event, event ? 0 : arc_calls(arc),
                                       arc_sum(arc, SUM_OUTER_NODE, event)});
    }
    if (!caller.id)
        caller.id = shape_new_id(&recorder.shape);
    write_node(body, &caller, &body->rows);
    host_release(is_called);
    array_release(&roots);
}

void write_body(const Part *part)
{
    const Tree *tree = &recorder.tree;
    for (size_t i = 0; i < part->context_count; i++)
        fold_add_to_sums(tree, part->contexts[i],
                         &part->inclusive[(size_t)part->contexts[i] * tree->event_count],
                         &tree_arc(tree, part->contexts[i])->total);

    /* Objects and files are numbered afresh by the records, which use the part's own serial. */
    Body body = {.out = part->out, .serial = ~part->serial, .node_end = recorder.shape.node_count + 1};
    body.needs_object = host_allocate(body.node_end);
    write_roots(&body, part->nodes);
    for (size_t i = 0; i < part->nodes->nodes.count; i++) {
        gather_rows(&body, part->nodes->nodes.items[i]);
        write_node(&body, part->nodes->nodes.items[i], &body.rows);
    }
    for (size_t i = 0; i < body.stubs.count; i++)
        write_node(&body, &body.stubs.items[i]->node, &body.stubs.items[i]->rows);
    host_release(body.needs_object);
    array_release(&body.rows);
    array_release(&body.stubs);
}
