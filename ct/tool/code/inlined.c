#include "tool/code/inlined.h"

#include "tool/code/symbolizer.h"
#include "pub_tool_libcassert.h"

static SourceLine take_line(struct fields *answer)
{
    const char *path = fields_text(answer);
    uint32_t file = *path ? objects_intern_file(path) : 0;
    return (SourceLine){file, fields_number(answer)};
}

/* Takes a number that is at most `highest`. */
static size_t take_number(struct fields *answer, size_t highest)
{
    uint64_t number = fields_number(answer);
    tl_assert(number <= highest);
    return number;
}

bool inlined_find(const Object *object, const uintptr_t *offsets, size_t count, const InlinedCall **innermost)
{
    symbolizer_begin(MESSAGE_SCOPES, object->id);
    for (size_t i = 0; i < count; i++)
        symbolizer_number(offsets[i]);
    struct fields answer = symbolizer_ask();
    size_t size = answer.end - answer.next;

    /* Both are numbered from 1. */
    size_t function_count = take_number(&answer, size);
    InlinedFunction *functions = memory_keep((function_count + 1) * sizeof *functions);
    for (size_t i = 1; i <= function_count; i++) {
        const char *name = fields_text(&answer);
        functions[i].name = memory_keep_text(name, VG_(strlen)(name));
        functions[i].key = fields_number(&answer);
        functions[i].definition = take_line(&answer);
    }
    size_t call_count = take_number(&answer, size);
    InlinedCall *calls = memory_keep((call_count + 1) * sizeof *calls);
    for (size_t i = 1; i <= call_count; i++) {
        size_t parent = take_number(&answer, i - 1);
        calls[i].parent = parent ? &calls[parent] : NULL;
        calls[i].function = &functions[take_number(&answer, function_count)];
        calls[i].site = take_line(&answer);
    }
    for (size_t i = 0; i < count; i++) {
        size_t call = take_number(&answer, call_count);
        innermost[i] = call ? &calls[call] : NULL;
    }
    return size;
}

const InlinedCall *inlined_at(Address address)
{
    static Table asked; /* (object, offset) -> the place of the pointer to its innermost call */
    const Mapping *mapping = objects_mapping(address);
    uintptr_t offset = address - mapping->bias;
    const InlinedCall **innermost = table_get(&asked, mapping->object->id, offset);
    if (!innermost) {
        innermost = memory_keep(sizeof *innermost);
        table_put(&asked, mapping->object->id, offset, innermost);
        inlined_find(mapping->object, &offset, 1, innermost);
    }
    return *innermost;
}
