#include "tool/code/lines.h"

#include "tool/code/names.h"
#include "tool/code/symbolizer.h"
#include "tool/run/features.h"
#include "tool/run/state.h"
#include "pub_tool_libcproc.h"

typedef struct {
    ObjectOffset offset;
    SourceLine *line;
} WantedLine;

/* What is known of the lines of one object. */
typedef struct {
    Object *object;
    ARRAY(WantedLine) wanted;
    ARRAY(Function *) functions;
    bool has_none;
} ObjectLines;

static struct {
    ARRAY(ObjectLines) objects;    /* by id */
    ARRAY(uint32_t) counters_done; /* by the id of a function whose own line is wanted or known */
    size_t edges_done;
    Table asked; /* (object, offset) -> SourceLine, for lines_at */
} lines;

/* NULL for code that can have no lines. Valid until the next call. */
static ObjectLines *lines_of(Object *object)
{
    if (!object || object->generated)
        return NULL;
    while (lines.objects.count <= object->id)
        array_push(&lines.objects, (ObjectLines){0});
    ObjectLines *own = &lines.objects.items[object->id];
    own->object = object;
    return own->has_none ? NULL : own;
}

void lines_want(Object *object, ObjectOffset offset, SourceLine *line)
{
    ObjectLines *own = lines_of(object);
    if (own)
        array_push(&own->wanted, (WantedLine){offset, line});
}

static void ask_for_wanted(ObjectLines *own)
{
    if (!own->wanted.count)
        return;
    symbolizer_begin(MESSAGE_LINES, own->object->id);
    for (size_t i = 0; i < own->wanted.count; i++)
        symbolizer_number(own->wanted.items[i].offset.value);
    struct fields answer = symbolizer_ask();
    own->has_none = !fields_remain(&answer);

    ARRAY(uint32_t) files = {0};
    array_push(&files, 0);
    for (uint64_t count = fields_number(&answer); count && fields_remain(&answer); count--)
        array_push(&files, objects_intern_file(fields_text(&answer)));
    for (size_t i = 0; i < own->wanted.count; i++) {
        uint64_t path = fields_number(&answer), line = fields_number(&answer);
        *own->wanted.items[i].line = (SourceLine){path < files.count ? files.items[path] : 0, line};
    }
    array_release(&files);
    array_release(&own->wanted);
}

static void want_new_functions_and_edges(void)
{
    const Code *code = &recorder.code;
    while (lines.counters_done.count < code->functions.count) {
        Function *function = code->functions.items[lines.counters_done.count];
        ObjectLines *own = function->kind == FUNCTION_CODE ? lines_of(function->object) : NULL;
        array_push(&lines.counters_done, 0);
        if (own) {
            array_push(&own->functions, function);
            lines_want(function->object, function->offset, &function->line);
        }
    }
    for (; lines.edges_done < code->edges.count; lines.edges_done++) {
        Edge *edge = code->edges.items[lines.edges_done];
        if (edge && edge->caller && edge->site.value)
            lines_want(edge->caller->object, edge->site, &edge->line);
    }
}

static void want_new_counters(ObjectLines *own, const Function *function)
{
    for (uint32_t *done = &lines.counters_done.items[function->id]; *done < function->counters.count;
         ++*done) {
        Counter *counter = function->counters.items[*done];
        for (Term *term = counter->terms; term < counter->terms + counter->term_count; term++)
            array_push(&own->wanted, (WantedLine){{counter->start.value + term->distance}, &term->line});
    }
}

/* The counters come second, since they are many, and the first answer may show that there are no lines. */
static void settle_object(ObjectLines *own)
{
    ask_for_wanted(own);
    for (size_t i = 0; i < own->functions.count && !own->has_none; i++)
        want_new_counters(own, own->functions.items[i]);
    ask_for_wanted(own);
}

void lines_settle(void)
{
    want_new_functions_and_edges();
    for (size_t id = 0; id < lines.objects.count; id++)
        settle_object(&lines.objects.items[id]);
}

SourceLine lines_at(Address address)
{
    const Mapping *mapping = objects_mapping(address);
    ObjectLines *own = lines_of(mapping->object);
    ObjectOffset offset = {address - mapping->bias};
    SourceLine *line = table_get(&lines.asked, mapping->object->id, offset.value);
    if (own && !line) {
        line = memory_keep(sizeof *line);
        table_put(&lines.asked, mapping->object->id, offset.value, line);
        lines_want(mapping->object, offset, line);
        ask_for_wanted(own);
    }
    return line ? *line : (SourceLine){0};
}

/* A program that unloads a library may go on to overwrite its file with the next version. */
static void code_forgotten(Address start, Address end)
{
    (void)start, (void)end;
    for (size_t i = 0; i < objects_count(); i++) {
        Object *object = objects_by_index(i);
        if (!object->was_unmapped)
            continue;
        object->was_unmapped = false;
        names_settle();
        want_new_functions_and_edges();
        ObjectLines *own = lines_of(object);
        if (own)
            settle_object(own);
    }
}

/* Otherwise each child would ask again for the lines of all that has run so far. */
static void before_fork(ThreadId tid)
{
    (void)tid;
    names_settle();
    lines_settle();
}

static void start(void)
{
    VG_(atfork)(before_fork, NULL, NULL);
}

const Feature lines_feature = {.start = start, .code_forgotten = code_forgotten};
