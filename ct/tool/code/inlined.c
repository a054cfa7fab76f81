#include "tool/code/inlined.h"

#include "tool/code/symbolizer.h"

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
    REQUIRE(number <= highest);
    return number;
}

Inlined inlined_find(const Object *object, const uintptr_t *offsets, size_t count)
{
    symbolizer_begin(MESSAGE_SCOPES, object->id);
    for (size_t i = 0; i < count; i++)
        symbolizer_number(offsets[i]);
    struct fields answer = symbolizer_ask();
    size_t size = answer.end - answer.next;

    Inlined inlined = {.has_dwarf = size, .function_count = take_number(&answer, size)};
    inlined.functions = host_allocate((inlined.function_count + 1) * sizeof *inlined.functions);
    for (size_t i = 0; i < inlined.function_count; i++) {
        inlined.functions[i].name = core_format("%s", fields_text(&answer));
        inlined.functions[i].key = fields_number(&answer);
        inlined.functions[i].definition = take_line(&answer);
    }
    inlined.call_count = take_number(&answer, size);
    inlined.calls = host_allocate((inlined.call_count + 1) * sizeof *inlined.calls);
    for (size_t i = 0; i < inlined.call_count; i++) {
        size_t parent = take_number(&answer, i), function = take_number(&answer, inlined.function_count);
        REQUIRE(function);
        inlined.calls[i] = (InlinedCall){parent ? &inlined.calls[parent - 1] : NULL,
                                         &inlined.functions[function - 1], take_line(&answer)};
    }
    inlined.innermost = host_allocate((count + 1) * sizeof *inlined.innermost);
    for (size_t i = 0; i < count; i++) {
        size_t call = take_number(&answer, inlined.call_count);
        inlined.innermost[i] = call ? &inlined.calls[call - 1] : NULL;
    }
    return inlined;
}

void inlined_release(Inlined *inlined)
{
    for (size_t i = 0; i < inlined->function_count; i++)
        host_release(inlined->functions[i].name);
    host_release(inlined->functions);
    host_release(inlined->calls);
    host_release(inlined->innermost);
}

const InlinedCall *inlined_at(Address address)
{
    static Table asked; /* (object, offset) -> Inlined.innermost, which is never released */
    const Mapping *mapping = objects_mapping(address);
    uintptr_t offset = address - mapping->bias;
    const InlinedCall **innermost = table_get(&asked, mapping->object->id, offset);
    if (!innermost) {
        innermost = inlined_find(mapping->object, &offset, 1).innermost;
        table_put(&asked, mapping->object->id, offset, innermost);
    }
    return *innermost;
}
