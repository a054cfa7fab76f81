#include "tool/code/named_ranges.h"

#include "tool/code/objects.h"
#include "tool/code/patterns.h"
#include "tool/run/state.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_oset.h"

typedef struct {
    NamedRange range;
    char name[];
} Element;

static OSet *elements;
static Table functions; /* (start, hash of the name) -> Function */

static Word compare(const void *key, const void *element)
{
    Address address = *(const Address *)key;
    const NamedRange *range = element;
    return address < range->start ? -1 : address >= range->end;
}

void named_ranges_name_function(Function *function, const char *name)
{
    function->name = memory_keep_text(name, VG_(strlen)(name));
    table_put(&functions, function->offset.value, table_hash_text(name), function);
    patterns_apply(function);
}

static Function *function_named(Address start, const char *name)
{
    Function *function = table_get(&functions, start, table_hash_text(name));
    if (!function || !VG_STREQ(function->name, name)) {
        function = code_add_function(&recorder.code, FUNCTION_GENERATED, NULL);
        function->object = objects_generated();
        function->offset.value = start;
        named_ranges_name_function(function, name);
    }
    return function;
}

const NamedRange *named_ranges_find(Address address)
{
    Element *element = elements ? VG_(OSetGen_Lookup)(elements, &address) : NULL;
    if (!element)
        return NULL;
    if (!element->range.function)
        element->range.function = function_named(element->range.start, element->name);
    return &element->range;
}

void named_ranges_add(Address start, Address end, const char *name)
{
    if (!elements)
        elements =
            VG_(OSetGen_Create)(offsetof(Element, range.start), compare, VG_(malloc), "ctrace", VG_(free));
    Element *element = VG_(OSetGen_AllocNode)(elements, sizeof *element + VG_(strlen)(name) + 1);
    element->range = (NamedRange){start, end, NULL};
    VG_(strcpy)(element->name, name);
    VG_(OSetGen_Insert)(elements, element);
}

bool named_ranges_remove_one(Address start, Address end, NamedRange *removed)
{
    if (!elements)
        return false;
    VG_(OSetGen_ResetIterAt)(elements, &start);
    const Element *element = VG_(OSetGen_Next)(elements);
    if (!element || element->range.start >= end)
        return false;
    *removed = element->range;
    VG_(OSetGen_FreeNode)(elements, VG_(OSetGen_Remove)(elements, &removed->start));
    return true;
}
