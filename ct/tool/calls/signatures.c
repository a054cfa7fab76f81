#include "tool/calls/signatures.h"

#include "tool/calls/peek.h"
#include "tool/code/objects.h"
#include "tool/code/symbolizer.h"
#include "tool/run/options.h"
#include "tool/valgrind/arch.h"
#include "pub_tool_machine.h"
#include "pub_tool_threadstate.h"

enum { NAME_SIZE = 8 };

/* Where integer arguments come: a register by DWARF's number, or with an offset, the stack. */
static const struct {
    char name[NAME_SIZE];
    uint8_t number, offset;
} untyped[] = {
#if defined(VGA_amd64)
    {"rdi", 5, 0}, {"rsi", 4, 0}, {"rdx", 1, 0}, {"rcx", 2, 0}, {"r8", 8, 0}, {"r9", 9, 0},
#elif defined(VGA_x86)
    {"esp+4", 4, 4},
    {"esp+8", 4, 8},
    {"esp+12", 4, 12},
    {"esp+16", 4, 16},
#elif defined(VGA_arm64)
    {"x0", 0, 0}, {"x1", 1, 0}, {"x2", 2, 0}, {"x3", 3, 0},
    {"x4", 4, 0}, {"x5", 5, 0}, {"x6", 6, 0}, {"x7", 7, 0},
#endif
};

static struct signature_value word_at(uint8_t number, uint8_t offset)
{
    struct value_source source = {number, 0, {offset}, SOURCE_REGISTER, offset != 0, sizeof(UWord)};
    return (struct signature_value){source, .kind = VALUE_POINTER, .size = sizeof(UWord)};
}

static struct signature *make_untyped(void)
{
    size_t count = options.keep_private ? 0 : sizeof untyped / sizeof *untyped;
    struct signature *signature =
        memory_keep(sizeof *signature + (count + 1) * (sizeof *signature->values + NAME_SIZE));
    signature->argument_count = count;
    for (size_t i = 0; i < count; i++) {
        signature->values[i] = word_at(untyped[i].number, untyped[i].offset);
        signature->values[i].name = i * NAME_SIZE;
        VG_(strcpy)((char *)signature_name(signature, i * NAME_SIZE), untyped[i].name);
    }
    if (!options.keep_private)
        signature->values[count] = word_at(0, 0);
    return signature;
}

/* NULL if there is no DWARF for the function. */
static struct signature *ask_symbolizer(const Function *function)
{
    symbolizer_begin(MESSAGE_SIGNATURE, function->object->id);
    symbolizer_number(function->offset.value);
    struct fields answer = symbolizer_ask();
    size_t size;
    const char *bytes = fields_bytes(&answer, &size);
    return size ? VG_(memcpy)(memory_keep(size), bytes, size) : NULL;
}

struct signature *signatures_get(const Function *function)
{
    static struct signature *shared;
    struct signature *signature =
        function->kind == FUNCTION_CODE && !options.keep_private ? ask_symbolizer(function) : NULL;
    if (!signature)
        return shared ? shared : (shared = make_untyped());
    Address bias;
    if (objects_bias(function->object, VG_(get_IP)(VG_(get_running_tid)()), &bias))
        peek_follow_prologue(function->offset.value + bias, signature);
    return signature;
}
